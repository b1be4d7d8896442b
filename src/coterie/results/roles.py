"""Which groups of a result are communities, and which only hold the nodes that are in none."""

# A piece is a component that `detect` did not weigh. Other methods have only communities.
COMMUNITY, BACKGROUND, PIECE = ROLES = "community", "background", "piece"
