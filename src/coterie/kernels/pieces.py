"""How a tree of pieces is grown, whatever the size of the graph."""

import math

import numpy as np

from coterie.kernels.evidence import BACKGROUND, BY_DEGREE, EDGES, SIZE, VOLUME
from coterie.kernels.jit import kernel

# The share of the nodes that may still be moving when pieces are good enough.
PIECES_SETTLED = 0.03
_FALL = 0.7


@kernel
def link_scales(groups: np.ndarray, model: np.ndarray, scales: np.ndarray) -> None:
    """Factors on x that make resolution 1 the mean link rate within each group."""
    x = VOLUME if model[BY_DEGREE] else SIZE
    all_stubs = all_x = 0.0
    for group in range(groups.shape[0]):
        scales[group] = math.sqrt(2 * groups[group, EDGES]) / max(groups[group, x], 1.0)
        all_stubs += groups[group, VOLUME]
        all_x += groups[group, x]
    scales[BACKGROUND] = math.sqrt(all_stubs) / all_x


@kernel
def next_resolution(resolution: float, nodes: int, pieces: int, height: int) -> float:
    """Straight down to 1, and lower once merging stalls."""
    if resolution > 1:
        return 1.0
    return resolution * _FALL if pieces > 0.3 * nodes or height >= 2 else resolution
