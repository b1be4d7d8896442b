"""Searches that the methods share."""
