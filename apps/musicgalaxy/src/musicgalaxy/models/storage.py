"""Fitted models on disk: plain arrays, which load without running code."""

import os
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from musicgalaxy.errors import MusicGalaxyError

PACKAGED = Path(__file__).parent / "packaged"

Model = TypeVar("Model")


def load(kind: Callable[..., Model], name: str) -> Model:
    """Read a model from the folder that ``MUSICGALAXY_MODELS`` names, or else the packaged one."""
    path = Path(os.environ.get("MUSICGALAXY_MODELS") or PACKAGED) / f"{name}.npz"
    try:
        with np.load(path, allow_pickle=False) as arrays:
            return kind(**arrays)
    except (EOFError, TypeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise MusicGalaxyError(f"{path} is not a model written by `musicgalaxy fit`") from error


def quantize(weights: np.ndarray) -> dict[str, np.ndarray]:
    """Round weights to a byte each, as ``weights`` times ``scale``."""
    scale = np.float32(np.abs(weights).max() / 127 or 1)
    return {"weights": np.rint(weights / scale).astype(np.int8), "scale": np.array(scale)}
