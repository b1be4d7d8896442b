"""The one wrapper around Numba's compiler."""

from collections.abc import Callable
from typing import Any

import numba
from numba.core.types import unliteral

from coterie.kernels.cache import KernelCache

# Kernels never allocate, so they need no reference counts: calls between them cost nothing, and
# they compile faster.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, cache on disk, and release the GIL. The caller owns all buffers."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)  # What `cache=True` does, with a cache of our own.
    return compiled


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function for kernels to inline. Python must not call it: it has no entry there."""
    return _for_kernels(function, inline=True)


def subroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same, for a function that is too large to copy to each call."""
    return _for_kernels(function, inline=False)


def _for_kernels(function: Callable[..., Any], inline: bool) -> Callable[..., Any]:
    options: dict[str, Any] = {**_OPTIONS, "forceinline": inline, "no_cpython_wrapper": True}
    compiled: Any = numba.njit(**options)(function)
    # Numba would compile it again for each constant that it is called with.
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: template(tuple(map(unliteral, args)), kws)
    return compiled
