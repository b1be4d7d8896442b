"""Tables of edges, nodes, events and points, from text, workbooks and Parquet."""
