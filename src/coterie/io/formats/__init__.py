"""Readers of graph formats. Each has ``read(source, request)``, which returns ``Edges``."""
