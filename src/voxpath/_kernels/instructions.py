"""The few machine instructions that Numba lacks, as portable LLVM."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from voxpath._kernels.jit import Array

_NEVER_ZERO = ir.Constant(ir.IntType(1), 1)
_DOUBLES = ir.VectorType(ir.DoubleType(), 4)


def _word_operation(build: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def operation(context: Any, word: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return build(builder, arguments[0])

        return numba.int64(numba.int64), generate

    return cast(Callable[[int], int], intrinsic(operation))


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


def _shorter_in_row(
    context: Any, distances: Any, costs: Any, first: Any, lanes: Any, row: Any, here: Any, own: Any
) -> Any:
    """Return a bit for each of the four cells from `first` on that a step brings nearer.

    Bit k: here + lanes[4 * row + k] * ((own + costs[first + k]) * 0.5) < distances[first + k].
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def four(position: int, index: Any) -> Any:
            array = context.make_array(signature.args[position])
            array = array(context, builder, arguments[position])
            if context.enable_boundscheck:
                for end in (index, builder.add(index, index.type(3))):
                    cgutils.do_boundscheck(context, builder, end, array.nitems)
            kind = ir.VectorType(context.get_data_type(signature.args[position].dtype), 4)
            address = builder.bitcast(builder.gep(array.data, [index]), kind.as_pointer())
            values = builder.load(address, align=4)
            return values if kind == _DOUBLES else builder.fpext(values, _DOUBLES)

        def repeated(value: Any) -> Any:
            vector = _DOUBLES(ir.Undefined)
            for lane in range(4):
                vector = builder.insert_element(vector, value, cgutils.int32_t(lane))
            return vector

        _, _, first, _, row, here, own = arguments
        lengths = four(3, builder.mul(row, row.type(4)))
        if costs != numba.none:
            both = builder.fadd(repeated(own), four(1, first))
            lengths = builder.fmul(lengths, builder.fmul(both, _DOUBLES([0.5] * 4)))
        gains = builder.fcmp_ordered("<", builder.fadd(repeated(here), lengths), four(0, first))
        return builder.zext(builder.bitcast(gains, ir.IntType(4)), ir.IntType(64))

    whole, real = numba.int64, numba.float64
    return whole(distances, costs, whole, lanes, whole, real, real), generate


prefetch = cast(Callable[[Array, int], None], intrinsic(_prefetch))
shorter_in_row = cast(Callable[..., int], intrinsic(_shorter_in_row))
