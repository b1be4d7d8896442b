"""The search for the partition with the most evidence, under any model. Start at search.py."""
