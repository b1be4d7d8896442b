"""Work on a graph's rows, whether they lie in memory or are spread over a cluster.

A *row job* is a function of ``(first, stop, indptr, *entry_arrays, *shared)`` that reads the rows
``first`` to ``stop``. Node ids are global, and only those rows' part of ``indptr`` may be read.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

RowJob = Callable[..., Any]


class ShardedArray(ABC):
    """An array with a value for each entry of the rows, held in shards somewhere else.

    It stands where an array would, in a `Graph` or a `Level`. The steps that cannot be written as
    a row job are its methods; `coterie.distributed` implements them.
    """

    size: int
    dtype: np.dtype

    @abstractmethod
    def by_rows(self, job: RowJob, arrays: Sequence[Any], shared: Sequence[Any]) -> Iterator[Any]:
        """The job's result on each shard, in order."""

    @abstractmethod
    def by_entries(
        self, job: RowJob, arrays: Sequence[Any], shared: Sequence[Any], dtype: Any
    ) -> "ShardedArray":
        """The job's results, left where they are as a new array."""

    @abstractmethod
    def new_rows(
        self, job: RowJob, arrays: Sequence[Any], shared: Sequence[Any], count: int, merge: bool
    ) -> tuple[np.ndarray, Any, tuple[Any, ...], np.ndarray]:
        """Gather the `RowParts` that the job makes into ``count`` rows, merging repeats or not.

        Returns their indptr, indices and channels, in memory if they fit, and the inner sums.
        """

    @abstractmethod
    def sweeper(self, problem: Any, labels: np.ndarray, context: Any) -> Any:
        """What sweeps these rows for `Context.move`."""


def by_rows(job: RowJob, indptr: np.ndarray, arrays: Sequence[Any], *shared: Any) -> Iterator[Any]:
    """The job's results on consecutive runs of rows."""
    for array in arrays:
        if isinstance(array, ShardedArray):
            return array.by_rows(job, arrays, shared)
    return iter([job(0, indptr.size - 1, indptr, *arrays, *shared)])


def by_nodes(job: RowJob, indptr: np.ndarray, arrays: Sequence[Any], *shared: Any) -> np.ndarray:
    """The job's results joined along their last axis, which has a value for each node."""
    parts = list(by_rows(job, indptr, arrays, *shared))
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)


def by_entries(
    job: RowJob, indptr: np.ndarray, arrays: Sequence[Any], *shared: Any, dtype: Any = np.float32
) -> Any:
    """The job's value for each entry, kept beside the rows."""
    for array in arrays:
        if isinstance(array, ShardedArray):
            return array.by_entries(job, arrays, shared, dtype)
    return job(0, indptr.size - 1, indptr, *arrays, *shared)
