"""How every kernel is compiled."""

import os
import tempfile
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.cpython.unsafe.numbers import trailing_zeros

# Two threads that began to import Numba by different modules could each wait for the other.
__all__ = ["inlined", "kernel", "trailing_zeros"]

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code on disk where that is possible."""
    try:
        cached = numba.njit(function, cache=True, **_OPTIONS)
        # For code in a zip, Numba names a folder under the home without trying it.
        os.makedirs(cached.stats.cache_path, exist_ok=True)
        tempfile.TemporaryFile(dir=cached.stats.cache_path).close()
        return cast(Function, cached)
    except (RuntimeError, OSError):
        # There is no writable folder, as on an executor without a home.
        return cast(Function, numba.njit(function, **_OPTIONS))


def inlined(function: Function) -> Function:
    """A step of a kernel, compiled into its caller."""
    return cast(Function, numba.njit(function, forceinline=True, **_OPTIONS))
