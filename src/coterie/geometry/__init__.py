"""Graphs whose links come from closeness in some space: neighbours and correlations."""
