"""Scenes: the communities that Coterie finds among collectors and the channels they collect."""
