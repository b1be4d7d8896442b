"""Compiled kernels on disk. A fault of the cache costs a compilation, never the run."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, sigutils
from platformdirs import user_cache_dir

_config: Any = numba.config
_KERNEL_IMPORT = re.compile(r"^from coterie\.kernels\.(\w+) import", re.MULTILINE)

# What has kept this process from storing a kernel.
write_errors: list[Exception] = []


def cache_folder() -> Path:
    """The folder that holds all compiled kernels."""
    return Path(_config.CACHE_DIR or user_cache_dir("coterie"))


class _Locator(caching._CacheLocator):
    """A folder named by the kernel's source, which need not be writable.

    Numba's own locators pass over a read-only folder, such as that of a container image.
    """

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        self._py_file, self._line = source, function.__code__.co_firstlineno
        self._key = _fingerprint(Path(source)) + str(_config.BOUNDSCHECK or "")
        self._folder = cache_folder() / f"numba-{numba.__version__}" / self._key

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_disambiguator(self) -> str:
        return str(self._line)

    def get_source_stamp(self) -> str:
        return self._key

    @classmethod
    def from_function(cls, function: Callable[..., Any], source: str) -> "_Locator":
        return cls(function, source)


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)  # type: ignore[assignment]


class KernelCache(caching.FunctionCache):
    """The cache of one kernel. A damaged entry is a miss, and a failed write is only noted."""

    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            compiled = super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None
        # The index is written before the code, without a lock. After a failed write or a race,
        # it can point at the code for other types.
        wanted, _ = sigutils.normalize_signature(signature)
        return compiled if compiled and compiled.signature.args == tuple(wanted) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception as error:  # A full disk, or a damaged index that could not be replaced.
            write_errors.append(error)


@cache
def _fingerprint(source: Path) -> str:
    """Hash a module with the kernels that it imports, whose edits Numba's own key would miss."""
    text = source.read_text(encoding="utf-8")
    names = _KERNEL_IMPORT.findall(text)
    imported = [_fingerprint(Path(__file__).with_stem(name)) for name in names]
    return hashlib.sha256("".join([text, *imported]).encode()).hexdigest()[:16]
