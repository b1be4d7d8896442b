"""The evidence for a partition, and the search for the most of it."""
