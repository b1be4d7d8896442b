"""Levels, local moves and aggregation: the machinery under every search."""
