"""Readers of the files that `musicgalaxy import` takes."""
