"""Compile options, and the names that all kernels share.

Numba's cache misses edits to a helper in another file: run `make clean` after one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numpy.typing import NDArray

Array = NDArray[Any]
Record = Any  # one element of a structured array: named numbers that outlive a call
Function = TypeVar("Function", bound=Callable[..., Any])

# An unsigned index spares each array access its test for a negative one.
u: Callable[[Any], int] = cast(Any, np.uint64)
whole: Callable[[Any], int] = cast(Any, np.int64)

# Why a search returned.
EXHAUSTED, FOUND, PAUSED, NEEDS_ROOM = range(4)

# Kernels allocate nothing, so they need no reference counts.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    try:
        return cast(Function, numba.njit(function, nogil=True, cache=True, **_OPTIONS))
    except RuntimeError:  # there is nowhere to write a cache, so each process compiles
        return cast(Function, numba.njit(function, nogil=True, **_OPTIONS))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    options: Any = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(function, **options))


@contextmanager
def on_compiling(tell: Callable[[], None]) -> Iterator[None]:
    """Call `tell` once, if a kernel has to be compiled rather than loaded from the cache."""

    class Once(event.Listener):
        told = False

        def on_start(self, event: Any) -> None:
            if not self.told:
                self.told = True
                tell()

        def on_end(self, event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Once()):
        yield
