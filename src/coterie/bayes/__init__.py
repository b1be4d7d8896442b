"""The Bayesian models: how sure each assignment is, and who belongs to several communities."""
