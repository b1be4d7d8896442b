"""The one place that calls Coterie."""

import coterie as ct
import numpy as np
import pandas as pd


class Communities:
    """Finds the communities of a network of channels, and follows them as it changes."""

    def __init__(self) -> None:
        self._result: ct.Detection | None = None

    def find(self, edges: np.ndarray, stored: pd.Series) -> pd.Series:
        """Give each channel's community.

        Parameters
        ----------
        edges
            A row for each collector and owner, with the number of videos between them.
        stored
            The scenes so far, by channel. The search starts from them, so that few channels move.

        Returns
        -------
        pandas.Series
            Labels by channel. Channels in no community are left out, as all are in a network that
            shows no more structure than chance.
        """
        if not len(edges):
            return pd.Series([], dtype=np.int64)
        # A channel that both collects and uploads is one node, and the network then has no sides.
        two_mode = not np.isin(edges[:, 0], edges[:, 1]).any()
        table = pd.DataFrame(edges, columns=["source", "target", "weight"])
        graph = ct.Graph(table, two_mode=two_mode)
        if self._result is not None and self._result.graph.is_two_mode == two_mode:
            result = ct.update(self._result, graph)
        elif stored.index.isin(graph.node_ids).any():
            result = ct.update(stored.to_dict(), graph)
        else:
            result = ct.detect(graph)
        self._result = result
        if not result.has_structure:
            return pd.Series([], dtype=np.int64)
        # The finest communities are often parts of one scene.
        scenes = result.hierarchy.cut(result.hierarchy.most_modular)
        return pd.Series(scenes.labels, index=graph.node_ids)[~result.in_background]
