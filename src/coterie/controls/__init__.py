"""Bending a partition to the user's k, sizes and fixed nodes."""
