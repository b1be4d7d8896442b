"""The one place that calls Coterie."""

import coterie as ct
import numpy as np
import pandas as pd


class Communities:
    """Finds the communities of a network of channels, and follows them as it changes."""

    def __init__(self) -> None:
        self._result: ct.Detection | None = None

    def find(self, edges: np.ndarray) -> pd.Series:
        """Give each channel's community.

        Parameters
        ----------
        edges
            A row for each collector and owner, with the number of videos between them.

        Returns
        -------
        pandas.Series
            Labels by channel. Channels in no community are left out, as all are in a network that
            shows no more structure than chance.
        """
        if not len(edges):
            return pd.Series([], dtype=np.int64)
        graph = ct.Graph(pd.DataFrame(edges, columns=["source", "target", "weight"]))
        result = ct.detect(graph)
        self._result = result
        labels = pd.Series(result.labels, index=result.nodes)
        return labels[labels != result.background] if result.has_structure else labels[:0]
