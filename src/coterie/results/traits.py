"""What is typical of each community by the attributes of its nodes, and what sets it apart."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, rel_entr

from coterie.graph.crosstab import best_by_owner, crosstab
from coterie.io.output.cells import printable

# Fewer members than this are typical of nothing, and their value is a personal detail.
_FEWEST_MEMBERS = 3
_LEAST_SHARE = 1 / 3
# Whole numbers are codes, not amounts, if there are this few of them and they repeat, or if this
# share of the nodes have the typical one of their community.
_FEW_CODES = 12
_SHARED_CODES = 0.5
_MOST_WORDS_AMONG_AMOUNTS = 3
_NO_VALUE = ("", "-", "?", "n/a", "na", "nan", "null", "missing", "unknown")
_LEAST_CONTRAST = 0.2
_FALSE_ALARMS = 0.05


class Trait(NamedTuple):
    """One attribute. Each list or array has an entry for each community."""

    name: str
    values: list[str | None]  # the most common value, or the median; None if nothing is typical
    medians: np.ndarray | None  # of an amount
    shares: np.ndarray  # of the members with that value, or on the median's side of the overall one
    overall: list[str]  # the same figure in the whole network
    contrast: np.ndarray  # the share less that of the other nodes, or 0 if chance explains it

    def typical(self, code: int) -> str | None:
        """``Sales (80%)`` or ``median 41``."""
        if (value := self.values[code]) is None:
            return None
        return f"{value} ({self.shares[code]:.0%})" if self.medians is None else f"median {value}"


def traits(
    attributes: Mapping[str, np.ndarray], codes: np.ndarray, k: int, sides: np.ndarray | None = None
) -> list[Trait]:
    """The attributes of which some community has a typical value."""
    found = []
    for name, given in attributes.items():
        if name == "name":
            continue
        values = _known(given)
        # Films have no age, so a share is of the side that the attribute describes.
        described = codes if sides is None else codes[np.isin(sides, sides[values.index])]
        trait = _trait(printable(str(name)), values, codes, np.bincount(described, minlength=k))
        if trait is not None and any(trait.values):
            found.append(trait)
    return found


def _known(given: np.ndarray) -> pd.Series:
    """The values that are there, by the node's position."""
    values = pd.Series(given).infer_objects()
    if values.dtype.kind in "iuf":
        return values[np.isfinite(values)]
    values = values.dropna().map(str).astype(object)
    return values[~values.isin([v for v in values.unique() if v.strip().lower() in _NO_VALUE])]


def _trait(name: str, values: pd.Series, codes: np.ndarray, sizes: np.ndarray) -> Trait | None:
    if values.empty:
        return None
    numbers = _numbers(values)
    if numbers is not None and (numbers % 1 != 0).any():
        return _median(name, numbers, codes, sizes.size)
    kinds, distinct = pd.factorize(values, sort=True)
    texts = distinct if values.dtype == object else [str(int(number)) for number in distinct]
    trait = _mode(name, kinds, list(texts), codes[values.index], sizes)
    few = len(distinct) <= min(_FEW_CODES, values.size / _FEWEST_MEMBERS)
    if numbers is None or few or trait.shares @ sizes >= _SHARED_CODES * values.size:
        return trait
    return _median(name, numbers, codes, sizes.size)


def _numbers(values: pd.Series) -> pd.Series | None:
    """The numbers of a column, if all else in it is a word or two for a gap, such as "refused"."""
    if values.dtype != object:
        return values
    kinds, distinct = pd.factorize(values)
    numbers = pd.to_numeric(distinct, errors="coerce").to_numpy(float)
    words = np.count_nonzero(~np.isfinite(numbers))
    if words > min(_MOST_WORDS_AMONG_AMOUNTS, (numbers.size - 1) / 2):
        return None
    if distinct.str.match(r"0\d").any():  # Postal codes and the like.
        return None
    return pd.Series(numbers[kinds], values.index)[np.isfinite(numbers[kinds])]


def _mode(
    name: str, kinds: np.ndarray, texts: list[str], codes: np.ndarray, sizes: np.ndarray
) -> Trait:
    owners, options, counts = crosstab(codes, kinds)
    modes = best_by_owner(owners, options, counts, sizes.size)
    hits = best_by_owner(owners, counts, counts, sizes.size)
    is_typical = hits >= np.maximum(_FEWEST_MEMBERS, _LEAST_SHARE * sizes)
    hits, all_hits = np.where(is_typical, hits, 0), np.bincount(kinds)[modes]
    return Trait(
        name,
        [printable(texts[m]) if hit else None for m, hit in zip(modes, hits, strict=True)],
        None,
        hits / np.maximum(sizes, 1),
        [f"{share:.0%}" for share in all_hits / sizes.sum()],
        _contrast(hits, sizes, all_hits, len(texts)),
    )


def _median(name: str, numbers: pd.Series, codes: np.ndarray, k: int) -> Trait:
    codes, middle = codes[numbers.index], float(numbers.median())
    sizes = np.bincount(codes, minlength=k)
    medians = numbers.groupby(codes).median().reindex(range(k)).to_numpy(float)
    medians = np.where(sizes >= _FEWEST_MEMBERS, medians, np.nan)
    shown = np.array(list(map(_rounded, medians.tolist())))
    # Mood's median test: count the members on their own median's side of the overall one.
    above, below = (np.bincount(codes, side, k) for side in (numbers > middle, numbers < middle))
    hits = np.select([medians > middle, medians < middle], [above, below])
    all_hits = np.where(medians > middle, above.sum(), below.sum())
    return Trait(
        name,
        [None if np.isnan(median) else _amount(median) for median in shown.tolist()],
        shown,
        hits / np.maximum(sizes, 1),
        [_amount(_rounded(middle))] * k,
        _contrast(hits, sizes, all_hits, 2),
    )


def _contrast(hits: np.ndarray, sizes: np.ndarray, all_hits: np.ndarray, tries: int) -> np.ndarray:
    """How much more often members are hits than other nodes, where a G-test says that they are.

    The test allows for its ``tries`` in every community (Bonferroni).
    """
    n = sizes.sum()
    observed = np.array([[hits, sizes - hits], [all_hits - hits, n - sizes - all_hits + hits]])
    observed = observed.clip(0)  # It is negative only where nothing is typical.
    expected = observed.sum(axis=1, keepdims=True) * observed.sum(axis=0, keepdims=True) / n
    chance = ndtr(-np.sqrt(2 * rel_entr(observed, expected).sum(axis=(0, 1)).clip(0)))
    contrast = hits / np.maximum(sizes, 1) - (all_hits - hits) / np.maximum(n - sizes, 1)
    is_real = chance * tries * np.count_nonzero(sizes >= _FEWEST_MEMBERS) < _FALSE_ALARMS
    return np.where(is_real & (contrast >= _LEAST_CONTRAST), contrast, 0)


def _rounded(median: float) -> float:
    """A median is often one member's own value, and the column may hold dates or phone numbers."""
    return float(f"{median:.4g}")


def _amount(value: float) -> str:
    """Years get no comma."""
    return f"{value:g}" if abs(value) < 10_000 else f"{value:,.0f}"
