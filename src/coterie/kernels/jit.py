"""The one wrapper around Numba's compiler."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic
from platformdirs import user_cache_dir

# With more nodes than this, arrays indexed by node outgrow a core's own cache.
NODES_IN_CACHE = 200_000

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


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Ask the processor for ``array[index]`` ahead of its use. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        int32 = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(hint, [address, int32(0), int32(3), int32(1)])  # read, keep close, data
        return context.get_dummy_value()

    return numba.void(array, index), generate


prefetch: Any = intrinsic(_prefetch)
