"""Keeping the catalogue current through the YouTube Data API."""
