"""The same searches, with the rows of the graph on a Dask cluster."""
