"""Colours for communities, shared by the plots and the report."""

import numpy as np

# Okabe and Ito's set without its black, then three of Paul Tol's muted set. Both were made for
# colour-blind readers.
DISTINCT = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#332288",
    "#f0e442",
    "#882255",
    "#999933",
)
BACKGROUND = "#bbbbbb"
NEGATIVE = "#c62828"
INK = "#222222"


def _tint(colour: str) -> str:
    return "#" + bytes((channel + 255) // 2 for channel in bytes.fromhex(colour[1:])).hex()


# No eye tells many more apart, so these repeat, and place and label must do the rest.
COLOURS = (*DISTINCT, *map(_tint, DISTINCT))


def colours(ids: np.ndarray) -> list[str]:
    """A ``#rrggbb`` for each community id. It follows from the id alone, so updates keep it."""
    return [COLOURS[label % len(COLOURS)] for label in np.asarray(ids).tolist()]


def text_colour(fill: str) -> str:
    """Dark or white, whichever reads better on ``fill``."""
    red, green, blue = bytes.fromhex(fill[1:])
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else "#ffffff"
