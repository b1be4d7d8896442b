"""A start for local moves that sees groups too large and faint for them to find alone."""

import numpy as np

from coterie.search.multilevel.level import Level, renumber
from coterie.search.multilevel.moves import Mover
from coterie.sums import neighbour_sums

_STEPS = 20


def ripple_pieces(
    level: Level, labels: np.ndarray, mover: Mover, waves: int
) -> tuple[np.ndarray, int]:
    """Part each group by the signs of a few waves, and count the parts. No link may join groups.

    A wave is noise spread along walks that never step straight back, less its mean in each group.
    Noise fades from such walks far sooner than from ordinary ones, and hubs do not trap them
    (Krzakala and others 2013).
    """
    n, degrees = level.n_nodes, np.diff(level.indptr).astype(np.float64)
    volume = np.maximum(np.bincount(labels, degrees), 1)
    # Walks multiply at another rate in each group, which must not overflow.
    growth = np.sqrt(np.maximum(np.bincount(labels, degrees**2) / volume - 1, 1)).take(labels)
    fading, pieces = (degrees - 1) / growth**2, labels.copy()
    for _ in range(waves):
        wave, earlier = mover.order(n) - (n - 1) / 2, np.zeros(n)
        for _ in range(_STEPS):
            around = neighbour_sums(level.indptr, level.indices, wave)
            wave, earlier = around / growth - fading * earlier, wave
            wave -= degrees * (np.bincount(labels, wave) / volume).take(labels)
        mover.on_sweep()
        pieces = 2 * pieces + (wave > 0)
    return pieces, renumber(pieces, volume.size << waves)
