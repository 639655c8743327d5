"""Sets of rows as bits, 64 to a word."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from orienteer.compiled import bare_kernel, native

Words = NDArray[np.uint64]

BLOCK = 8
"""Words in a block. A bitset is a whole number of blocks, so that counting needs no scalar tail."""


def empty_bitsets(count: int, rows: int) -> Words:
    """Zeroed bitsets that each start on a cache line."""
    words = -(-rows // (64 * BLOCK)) * BLOCK
    padded = np.zeros(count * words + BLOCK, np.uint64)
    start = -padded.ctypes.data % 64 // 8
    return padded[start : start + count * words].reshape(count, words)


def count_rows(bitsets: Words) -> NDArray[np.float64]:
    return np.bitwise_count(bitsets).sum(1, dtype=np.float64)


@bare_kernel
def set_bits(codes: NDArray[np.uint8], bitsets: Words) -> None:
    """Put each row in the bitset of its code."""
    for row in range(len(codes)):
        bitsets[codes[row], row >> 6] |= np.uint64(1) << np.uint64(row & 63)


@native
def count_common(typing_context: Any, first: Any, second: Any) -> Any:
    """How many rows are in both bitsets. LLVM lowers the vector to the widest instructions the CPU has."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        block = ir.VectorType(word, BLOCK)
        left, right = (context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 1))

        def call(name: str, returns: Any, value: Any) -> Any:
            kind = ir.FunctionType(returns, [block])
            function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{BLOCK}i64")
            return builder.call(function, [value])

        total = cgutils.alloca_once_value(builder, ir.Constant(block, [0] * BLOCK))
        with cgutils.for_range(builder, builder.udiv(left.nitems, word(BLOCK))) as loop:
            starts = (builder.bitcast(array.data, block.as_pointer()) for array in (left, right))
            both = builder.and_(*(builder.load(builder.gep(at, [loop.index]), align=8) for at in starts))
            builder.store(builder.add(builder.load(total), call("ctpop", block, both)), total)
        return call("vector.reduce.add", word, builder.load(total))

    return types.int64(first, second), generate


@native
def lowest_bit(typing_context: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(word), generate
