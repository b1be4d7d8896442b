"""Eigenvectors, and the cuts and clusterings that are made from them."""
