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


def empty_bitsets(count: int, rows: int, zeroed: bool = True) -> Words:
    """Bitsets that each start on a cache line."""
    words = -(-rows // (64 * BLOCK)) * BLOCK
    padded = (np.zeros if zeroed else np.empty)(count * words + BLOCK, np.uint64)
    start = -padded.ctypes.data % 64 // 8
    return padded[start : start + count * words].reshape(count, words)


def count_rows(bitsets: Words) -> NDArray[np.float64]:
    return np.bitwise_count(bitsets).sum(1, dtype=np.float64)


@bare_kernel
def set_bits(codes: NDArray[np.uint8], first: NDArray[np.int64], bitsets: Words) -> None:
    """Put each row in the bitset of its code, for each variable. `first` has where their bitsets start."""
    whole = codes.shape[1] >> 6
    for variable in range(len(codes)):
        line, own = codes[variable], bitsets[first[variable] : first[variable + 1]]
        for state in range(len(own)):
            for word in range(whole):
                own[state, word] = _matches(line, word, state)
        for row in range(whole << 6, len(line) if len(own) else 0):
            own[line[row], whole] |= np.uint64(1) << np.uint64(row & 63)


@native
def _matches(typing_context: Any, codes: Any, word: Any, state: Any) -> Any:
    """Which of a word's 64 rows have this code."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        byte, start = ir.IntType(8), context.make_array(codes)(context, builder, arguments[0]).data
        block = ir.VectorType(byte, 64)
        loaded = builder.load(
            builder.gep(builder.bitcast(start, block.as_pointer()), [arguments[1]]), align=1
        )
        wanted = builder.insert_element(block(ir.Undefined), builder.trunc(arguments[2], byte), byte(0))
        wanted = builder.shuffle_vector(wanted, wanted, ir.VectorType(ir.IntType(32), 64)([0] * 64))
        return builder.bitcast(builder.icmp_unsigned("==", loaded, wanted), ir.IntType(64))

    return types.uint64(codes, types.int64, types.int64), generate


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
