"""One short driver for each method."""
