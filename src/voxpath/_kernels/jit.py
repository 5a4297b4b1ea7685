"""Compile options, and the few machine instructions that Numba lacks.

Numba's cache misses edits to a helper in another file: run `make clean` after one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]
Record = Any  # one element of a structured array: named numbers that outlive a call
Function = TypeVar("Function", bound=Callable[..., Any])

# An unsigned index spares each array access its test for a negative one.
u: Callable[[Any], int] = cast(Any, np.uint64)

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
    compile_inline = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(Function, compile_inline(function))


def _word_operation(build: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def operation(context: Any, word: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return build(builder, arguments[0])

        return numba.int64(numba.int64), generate

    return cast(Callable[[int], int], intrinsic(operation))


_NEVER_ZERO = ir.Constant(ir.IntType(1), 1)
lowest_bit = _word_operation(lambda make, word: make.cttz(word, _NEVER_ZERO))
leading_zeros = _word_operation(lambda make, word: make.ctlz(word, _NEVER_ZERO))
count_bits = _word_operation(lambda make, word: make.ctpop(word))
without_lowest = _word_operation(lambda make, word: make.and_(word, make.sub(word, word.type(1))))


def _prefetch(context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return numba.void(array, numba.int64), generate


prefetch = cast(Callable[[Array, int], None], intrinsic(_prefetch))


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
