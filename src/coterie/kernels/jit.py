"""The one wrapper around Numba's compiler."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_dir

_config: Any = numba.config
_KERNEL_IMPORT = re.compile(r"^from coterie\.kernels\.(\w+) import", re.MULTILINE)

# Kernels never allocate, so they need no reference counts: calls between them cost nothing, and
# they compile faster.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, cache on disk, and release the GIL. The caller owns all buffers."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if _config.DISABLE_JIT:
        return compiled
    chosen = _config.CACHE_DIR
    key = _fingerprint(Path(function.__code__.co_filename)) + str(_config.BOUNDSCHECK or "")
    _config.CACHE_DIR = str(Path(chosen or user_cache_dir("coterie")) / key)
    try:
        with suppress(RuntimeError):  # No folder is writable: compile in each process.
            compiled.enable_caching()
    finally:
        _config.CACHE_DIR = chosen
    return compiled


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function for kernels to inline. Python must not call it: it has no entry there."""
    options: dict[str, Any] = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return numba.njit(**options)(function)


@cache
def _fingerprint(source: Path) -> str:
    """Hash a module with the kernels that it imports, whose edits Numba's own key would miss."""
    text = source.read_text(encoding="utf-8")
    names = _KERNEL_IMPORT.findall(text)
    imported = [_fingerprint(Path(__file__).with_stem(name)) for name in names]
    return hashlib.sha256("".join([text, *imported]).encode()).hexdigest()[:16]
