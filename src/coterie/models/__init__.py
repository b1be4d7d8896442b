"""The models that `detect` compares: a module for each kind of term, and the choice among them."""
