"""Whether chains agree, and how much they have learnt (Gelman and others 2013, chapter 11).

Draws have the shape (chains, draws, ...), and each result has the shape that remains.
"""

import numpy as np

# Chains with an R-hat above this are said to disagree.
AGREEMENT = 1.05
# A variance under this is rounding: the quantity never moved.
STILL = 1e-30


def split_r_hat(draws: np.ndarray) -> np.ndarray:
    """R-hat over the halves of each chain: 1 where they agree, and more where they do not."""
    halves = _halves(draws)
    within = halves.var(axis=1, ddof=1).mean(axis=0)
    return r_hat_of(within, halves.mean(axis=1).var(axis=0, ddof=1), halves.shape[1])


def r_hat_of(within: np.ndarray, between: np.ndarray, length: int) -> np.ndarray:
    """R-hat from the mean of the runs' variances and the variance of their means."""
    with np.errstate(divide="ignore", invalid="ignore"):
        r_hat = np.sqrt((length - 1) / length + between / within)
    return np.where(within + between <= STILL, 1.0, r_hat)


def effective_size(draws: np.ndarray) -> np.ndarray:
    """How many independent draws would give as good a mean, by Geyer's monotone sequence."""
    from scipy import fft

    halves = _halves(draws)
    runs, length = halves.shape[:2]
    series = np.ascontiguousarray(halves.reshape(runs, length, -1).transpose(2, 0, 1))
    means = series.mean(axis=2, keepdims=True)
    padded = fft.next_fast_len(2 * length, real=True)
    spectrum = fft.rfft(series - means, padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    covariance = fft.irfft(power, padded)[:, :length] / length
    variance = covariance[:, :1] + means.var(axis=1, ddof=1)
    moving = variance > STILL
    within = covariance[:, :1] * length / (length - 1)
    correlation = 1 - (within - covariance) / np.where(moving, variance, 1)
    correlation[:, 0] = 1

    pairs = correlation[:, : length // 2 * 2].reshape(len(series), -1, 2).sum(axis=2)
    time = 2 * np.minimum.accumulate(pairs.clip(min=0), axis=1).sum(axis=1) - 1
    total = runs * length
    size = np.where(moving[:, 0], total / np.maximum(time, 1 / np.log10(total)), total)
    return size.reshape(draws.shape[2:])


def _halves(draws: np.ndarray) -> np.ndarray:
    half = draws.shape[1] // 2
    return np.concatenate([draws[:, :half], draws[:, -half:]], dtype=np.float64)
