"""Rerun the tables and figures of the papers that Coterie builds on."""
