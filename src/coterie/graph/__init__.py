"""The graph, labels over its nodes, and sums over its rows."""
