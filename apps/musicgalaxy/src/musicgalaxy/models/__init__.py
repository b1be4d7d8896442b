"""The classifier and the taggers. `musicgalaxy.training` fits them."""
