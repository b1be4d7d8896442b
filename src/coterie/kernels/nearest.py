"""Keep the nearest points seen so far."""

import numpy as np

from coterie.kernels.jit import kernel


@kernel
def keep_nearest(scores: np.ndarray, first: int, lowest: np.ndarray, nearest: np.ndarray) -> None:
    """Merge a tile of scores, whose columns count from ``first``, into each row's sorted lowest."""
    last = lowest.shape[1] - 1
    for row in range(scores.shape[0]):
        worst = lowest[row, last]
        for column in range(scores.shape[1]):
            score = scores[row, column]
            if score < worst:
                slot = last
                while slot > 0 and lowest[row, slot - 1] > score:
                    lowest[row, slot] = lowest[row, slot - 1]
                    nearest[row, slot] = nearest[row, slot - 1]
                    slot -= 1
                lowest[row, slot], nearest[row, slot] = score, first + column
                worst = lowest[row, last]
