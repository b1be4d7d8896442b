"""Sending tasks and their values to a Dask cluster."""

from collections.abc import Sequence
from typing import Any
from uuid import uuid4

import dask
import numpy as np
from distributed import Client, Future

from coterie.errors import CoterieError


def submit(client: Client, function: Any, *arguments: Any) -> Future:
    if client.status in ("closing", "closed"):
        raise CoterieError("the Dask cluster that held this graph's edges has been closed")
    # A key of our own spares Dask from hashing the arrays.
    return client.submit(function, *arguments, key=f"{function.__name__.strip('_')}-{uuid4().hex}")


def share(client: Client, values: Sequence[Any]) -> Future:
    """Send values once for many tasks. Unlike scattered data, they outlive any worker."""
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        return submit(client, _opened, _Sealed(tuple(values)))


def padded(indptr: np.ndarray, first: int, n_nodes: int) -> np.ndarray:
    """A shard's row starts at their global places. The rest is never read, and takes no memory."""
    whole = np.empty(n_nodes + 1, np.int64)
    whole[first : first + indptr.size] = indptr
    return whole


def writable(values: Any) -> Any:
    """Arrays arrive read-only, for which Numba would compile every kernel again."""
    if isinstance(values, np.ndarray):
        return np.require(values, requirements=("C", "W", "A"))
    if isinstance(values, tuple | list):
        items = map(writable, values)
        return type(values)(*items) if hasattr(values, "_fields") else tuple(items)
    return values


class Layout:
    """Where the shards begin, and each one's row starts."""

    def __init__(self, client: Client, cuts: np.ndarray, indptrs: list[Future]) -> None:
        self.client, self.cuts, self.indptrs = client, cuts, indptrs

    def whole_indptr(self) -> np.ndarray:
        lengths = [np.diff(future.result()) for future in self.indptrs]
        return np.append(0, np.cumsum(np.concatenate(lengths)))


def unzip(client: Client, futures: list[Future], count: int) -> list[list[Future]]:
    """For each place in the futures' tuples, its futures."""
    return [[submit(client, _item, future, place) for future in futures] for place in range(count)]


class _Sealed:
    """Keeps Dask from searching a value for tasks."""

    def __init__(self, values: tuple[Any, ...]) -> None:
        self.values = values


def _opened(sealed: _Sealed) -> tuple[Any, ...]:
    return writable(sealed.values)


def _item(values: Sequence[Any], place: int) -> Any:
    return values[place]
