"""The result of a Bayesian model: each node's memberships, and how sure they are."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from coterie.bayes.diagnostics import AGREEMENT
from coterie.bayes.draws import reordered, shares
from coterie.bayes.estimates import Estimates
from coterie.bayes.summary import summarize_posterior
from coterie.errors import CoterieError
from coterie.graph.graph import Graph
from coterie.graph.modes import node_columns
from coterie.phrases import counted
from coterie.results.notebook import html
from coterie.results.partition import Partition
from coterie.results.summary import count_communities
from coterie.runtime.options import check_number

if TYPE_CHECKING:
    import pandas as pd

OVERLAP_THRESHOLD = 0.25
# A node whose likeliest community has less than this is counted as unsure, or as mixed.
_SURE = 0.9


class Links(Protocol):
    """A model's chance of a link. It must pickle: use a class or a function of a module."""

    def __call__(self, posterior: "Posterior", source: np.ndarray, target: np.ndarray) -> Any:
        """The probability of each pair, given as positions in ``nodes``.

        `Posterior` renumbers the communities: what is read from it has the new numbers.
        """


class Posterior:
    """An immutable fit of a Bayesian model.

    Attributes
    ----------
    nodes, mean
        The names, and their memberships: n by k, each row summing to 1.
    partition
        Each node in its likeliest community. Community ``r`` is column ``r`` of ``mean``.
    r_hat, ess
        The worst split R-hat and effective sample size of any membership; `to_frame` has each.
        Both are ``None`` for a variational fit.
    parameters
        The means of the model's other parameters, such as ``"proportions"`` and ``"B"``.
    method, options, seed, version
        What made this result, and is enough to make it again.
    """

    graph: Graph
    partition: Partition
    estimates: Estimates
    remarks: tuple[str, ...]
    _links: Links

    def __init__(
        self,
        graph: Graph,
        estimates: Estimates,
        links: Links,
        method: str,
        options: Mapping[str, Any],
        seed: int,
        remarks: Sequence[str] = (),
    ) -> None:
        """``remarks`` are sentences for the summary, such as where k came from."""
        likeliest = estimates.mean.argmax(axis=1)
        partition = Partition(graph, likeliest, method, options, seed)
        order = np.empty(partition.n_communities, np.intp)
        order[partition.labels] = likeliest
        order = np.append(order, np.setdiff1d(np.arange(estimates.mean.shape[1]), order))
        self.__setstate__(
            {
                "graph": graph,
                "partition": partition,
                "estimates": _in_order(estimates, order),
                "remarks": tuple(remarks),
                "_links": links,
            }
        )

    @property
    def nodes(self) -> np.ndarray:
        return self.graph.nodes

    @property
    def mean(self) -> np.ndarray:
        return self.estimates.mean

    @property
    def k(self) -> int:
        """The number of communities."""
        return self.mean.shape[1]

    @property
    def labels(self) -> np.ndarray:
        """Each node's likeliest community."""
        return self.partition.labels

    @property
    def method(self) -> str:
        return self.partition.method

    @property
    def options(self) -> Mapping[str, Any]:
        return self.partition.options

    @property
    def seed(self) -> int | None:
        return self.partition.seed

    @property
    def version(self) -> str:
        return self.partition.version

    @property
    def inference(self) -> str:
        """``"mcmc"`` or ``"variational"``."""
        return "variational" if self.estimates.sd is None else "mcmc"

    @property
    def r_hat(self) -> float | None:
        return None if self.estimates.r_hat is None else self.estimates.r_hat.max()

    @property
    def ess(self) -> float | None:
        return None if self.estimates.ess is None else self.estimates.ess.min()

    @property
    def parameters(self) -> Mapping[str, np.ndarray]:
        return MappingProxyType(self.estimates.parameters)

    @property
    def traces(self) -> Mapping[str, np.ndarray]:
        """The draws of `parameters`, with (chains, draws) as the first axes."""
        return MappingProxyType(self.estimates.traces or {})

    def overlapping(self, threshold: float = OVERLAP_THRESHOLD) -> np.ndarray:
        """Whether each node is in each community, n by k. It is always in its likeliest one.

        Parameters
        ----------
        threshold
            The least mean membership that counts, from 0 to 1.

        Returns
        -------
        numpy.ndarray
            Booleans, with a row for each node.
        """
        inside = self.mean >= check_number("threshold", threshold, 0, 1)
        inside[np.arange(self.labels.size), self.labels] = True
        return inside

    def communities(self, threshold: float = OVERLAP_THRESHOLD) -> list[set[Any]]:
        """The nodes of each community, by `overlapping`: a node can be in several.

        Parameters
        ----------
        threshold
            The least mean membership that counts, from 0 to 1.

        Returns
        -------
        list of set
            The nodes' names, in the order of the columns of ``mean``.
        """
        return [set(self.nodes[inside].tolist()) for inside in self.overlapping(threshold).T]

    def link_probability(self, pairs: Iterable[Sequence[Any]]) -> np.ndarray:
        """The model's chance of a link for each pair of node names.

        Parameters
        ----------
        pairs
            Pairs of names, or a data frame with two columns of them.

        Returns
        -------
        numpy.ndarray
            A probability for each pair; 0 for a node with itself.
        """
        if hasattr(pairs, "to_numpy"):
            pairs = pairs.to_numpy()
        ends = [self._positions_of(pair) for pair in pairs]
        source, target = np.array(ends, np.intp).reshape(-1, 2).T
        return np.where(source == target, 0.0, self._links(self, source, target))

    def columns(self) -> dict[str, np.ndarray]:
        """The table of `to_frame`, as arrays.

        Returns
        -------
        dict
            From each column's name to its values.
        """
        fit = self.estimates
        figures = {"mean": fit.mean}
        if fit.sd is not None and fit.r_hat is not None and fit.ess is not None:
            figures |= {"sd": fit.sd, "mc_error": fit.sd / np.sqrt(fit.ess)}
            figures |= zip(("2.5%", "median", "97.5%"), fit.quantiles(), strict=True)
            figures |= {"r_hat": fit.r_hat, "ess": fit.ess}
        nodes = node_columns(self.nodes, self.graph.modes)
        return {
            **{name: np.repeat(values, self.k) for name, values in nodes.items()},
            "community": np.tile(np.arange(self.k), self.nodes.size),
            **{name: values.ravel() for name, values in figures.items()},
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row for each ``node`` and ``community``, with the membership's ``mean``.

        MCMC adds ``sd``, ``mc_error``, ``2.5%``, ``median``, ``97.5%``, ``r_hat`` and ``ess``.

        Returns
        -------
        pandas.DataFrame
            The table, with n times k rows.
        """
        import pandas as pd

        return pd.DataFrame(self.columns())

    def to_arviz(self) -> Any:
        """The draws, for ArviZ: of the parameters, and of ``membership`` where those were kept.

        Returns
        -------
        arviz.InferenceData or xarray.DataTree
            Whichever the installed ArviZ uses.
        """
        if self.inference != "mcmc":
            raise CoterieError('a variational fit has no draws to export: use inference="mcmc"')
        try:
            import arviz
        except ImportError:
            raise CoterieError("to_arviz needs ArviZ: pip install arviz") from None
        draws = {name: values.copy() for name, values in self.traces.items()}
        axes = ["community", "other_community"]
        dims = {name: axes[: values.ndim - 2] for name, values in draws.items()}
        coords = {axis: np.arange(self.k) for axis in axes}
        if self.estimates.kept is not None:
            draws["membership"] = shares(self.estimates.kept, self.k).astype(np.float64)
            dims["membership"] = ["node", "community"]
            coords["node"] = self.nodes
        if arviz.__version__.startswith("0."):  # The last line that installs on Python 3.11.
            return arviz.from_dict(posterior=draws, coords=coords, dims=dims)
        return arviz.from_dict({"posterior": draws}, coords=coords, dims=dims)

    def describe(self) -> dict[str, Any]:
        """What `summary` says, as plain values.

        Returns
        -------
        dict
            Numbers, text, lists and dicts, under their names.
        """
        fit = self.estimates
        apart = None if fit.r_hat is None else int((fit.r_hat > AGREEMENT).any(axis=1).sum())
        return self.partition.describe() | {
            "k": self.k,
            "inference": self.inference,
            "r_hat": None if self.r_hat is None else float(self.r_hat),
            "ess": None if self.ess is None else float(self.ess),
            "n_nodes_in_dispute": apart,
            "mixed": not fit.hard,
            "n_unsure_nodes": int(np.count_nonzero(self.mean.max(axis=1) < _SURE)),
            "sure_from": _SURE,
            "n_overlapping_nodes": int(np.count_nonzero(self.overlapping().sum(axis=1) > 1)),
            "threshold": OVERLAP_THRESHOLD,
            "draws_kept": fit.kept is not None,
            "parameters": {name: value.tolist() for name, value in self.parameters.items()},
            "remarks": list(self.remarks),
        }

    def summary(self) -> str:
        """The result in a screen of plain words.

        Returns
        -------
        str
            Lines to print.
        """
        return summarize_posterior(self.describe())

    def _repr_html_(self) -> str:
        return html(self.describe(), summarize_posterior)

    @cached_property
    def _position(self) -> dict[Any, int]:
        return {node: place for place, node in enumerate(self.nodes.tolist())}

    def _positions_of(self, pair: Any) -> tuple[int, int]:
        if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise CoterieError(f"give a list of pairs of nodes; {pair!r} is not a pair")
        try:
            return self._position[pair[0]], self._position[pair[1]]
        except KeyError as missing:
            raise CoterieError(f"the graph has no node {missing}") from None
        except TypeError:
            raise CoterieError(f"give each pair as a tuple of two nodes, not {pair!r}") from None

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        for values in (*self.estimates, *self.parameters.values(), *self.traces.values()):
            if isinstance(values, np.ndarray):
                values.flags.writeable = False

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Posterior is immutable")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("a Posterior is immutable")

    def __repr__(self) -> str:
        return f"<Posterior: {counted(self.nodes.size, 'node')} in {count_communities(self.k)}>"


def _in_order(fit: Estimates, order: np.ndarray) -> Estimates:
    def columns(values: np.ndarray | None) -> Any:
        return None if values is None else values.take(order, axis=-1)

    if fit.hard and fit.kept is not None:
        kept = np.argsort(order).astype(fit.kept.dtype)[fit.kept]
    else:
        kept = columns(fit.kept)
    return Estimates(
        columns(fit.mean),
        {name: reordered(np.array(value), order) for name, value in fit.parameters.items()},
        columns(fit.sd),
        columns(fit.r_hat),
        columns(fit.ess),
        {name: reordered(values, order, 2) for name, values in (fit.traces or {}).items()},
        kept,
        fit.hard,
    )
