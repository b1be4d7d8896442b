"""Counts and lists, as messages and summaries write them."""

from collections.abc import Sequence
from typing import Any


def counted(count: int, noun: str) -> str:
    """``1 row``, ``2,000 rows``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[Any]) -> str:
    """The first few of ``names``, for a message."""
    return ", ".join(map(repr, names[:8])) + (", ..." if len(names) > 8 else "")
