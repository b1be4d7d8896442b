"""What is typical of each community, by the attributes of its nodes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from coterie.graph.crosstab import best_by_owner, crosstab
from coterie.io.output.cells import printable

# Whole numbers are codes, not amounts, if there are this few of them, or if this share of the
# nodes have the most common one of their community.
_FEW_CODES = 12
_SHARED_CODES = 0.5


def traits(attributes: Mapping[str, np.ndarray], codes: np.ndarray, k: int) -> list[dict[str, Any]]:
    """The most common value in each community or, of an amount, the median."""
    found = []
    for name, values in attributes.items():
        if name != "name" and (trait := _trait(pd.Series(values).infer_objects(), codes, k)):
            found.append({"name": printable(str(name)), **trait})
    return found


def with_gaps(values: np.ndarray) -> list[float | None]:
    """Numbers for JSON, which has no NaN."""
    return np.where(np.isfinite(values), values.astype(object), None).tolist()  # type: ignore[call-overload]


def _trait(values: pd.Series, codes: np.ndarray, k: int) -> dict[str, Any] | None:
    numeric = values.dtype.kind in "iuf"
    known = (np.isfinite(values) if numeric else values.notna()).to_numpy()
    sizes = np.bincount(codes, minlength=k)
    values, codes = values[known], codes[known]
    if values.empty:
        return None
    if not numeric or (values % 1 == 0).all():
        kinds, distinct = pd.factorize(values.map(int) if numeric else values.map(str), sort=True)
        modes, counts = _modes(kinds, codes, k)
        modes[counts < 2] = -1  # One node's value is typical of nothing.
        shared = counts[modes >= 0].sum() / values.size
        if not numeric or (shared and len(distinct) <= _FEW_CODES) or shared >= _SHARED_CODES:
            used, modes[modes >= 0] = np.unique(modes[modes >= 0], return_inverse=True)
            trait = {
                "values": [printable(str(value)) for value in distinct[used]],
                "overall": (np.bincount(kinds)[used] / sizes.sum()).tolist(),
                "modes": modes.tolist(),
                "shares": np.where(modes >= 0, counts / sizes, 0).round(4).tolist(),
            }
            return trait if used.size else None
    medians = values.groupby(codes).median().reindex(range(k)).to_numpy(float)
    medians = np.where(np.bincount(codes, minlength=k) > 1, medians, np.nan)
    return {"medians": with_gaps(medians), "overall": float(values.median())}


def _modes(kinds: np.ndarray, codes: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    owners, options, counts = crosstab(codes, kinds)
    most = best_by_owner(owners, counts, counts, k).clip(0)
    return best_by_owner(owners, options, counts, k), most
