"""Fitting the classifier and the taggers to public data."""
