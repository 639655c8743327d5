"""Functions that a loop can run on vectors, which it cannot do with the C library's. Each is good to 1e-7."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from orienteer.arrays import Floats, Nodes
from orienteer.compiled import bare_kernel, native, summing_kernel, vector_kernel

LANES = 8
LN_2 = math.log(2)
ROUNDER = 1.5 * 2.0**52
"""Adding this leaves a number's nearest integer in its lowest bits."""


@vector_kernel
def exp(x: float) -> float:
    x = min(max(x, -60.0), 60.0)
    shifted = x * (1 / LN_2) + ROUNDER
    rest = x - (shifted - ROUNDER) * LN_2
    series = 1 + rest * (
        1 + rest * (1 / 2 + rest * (1 / 6 + rest * (1 / 24 + rest * (1 / 120 + rest / 720))))
    )
    return series * np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)


@vector_kernel
def log(x: float) -> float:
    bits = np.float64(x).view(np.int64)
    power = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a factor between the roots of a half and of two
    factor = np.int64(bits - (power << 52)).view(np.float64)
    ratio = (factor - 1) / (factor + 1)
    square = ratio * ratio
    return power * LN_2 + ratio * (
        2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7 + square * (2 / 9))))
    )


@vector_kernel
def normal_tail(x: float) -> tuple[float, float]:
    """The standard normal density at x, and the chance beyond |x| (Abramowitz and Stegun, 26.2.17)."""
    density, t = exp(-0.5 * x * x) * 0.3989422804014327, 1 / (1 + 0.2316419 * abs(x))
    series = 0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429)))
    return density, density * t * series


@summing_kernel
def dot(left: Floats, right: Floats, count: int) -> float:
    total = 0.0
    for at in range(count):
        total += left[at] * right[at]
    return total


@summing_kernel
def add_times(source: Floats, factor: float, target: Floats) -> None:
    for at in range(len(target)):
        target[at] += factor * source[at]


@native
def sum_rows(typing_context: Any, table: Any, picks: Any, sums: Any) -> Any:
    """Put in 64-bit `sums` those of the picked rows of a 32-bit table, which is LANES wide."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows, picked, into = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        narrow, wide = (ir.VectorType(ir.IntType(bits), LANES) for bits in (32, 64))
        total, start = (
            cgutils.alloca_once_value(builder, wide([0] * LANES)),
            builder.bitcast(rows.data, narrow.as_pointer()),
        )
        with cgutils.for_range(builder, picked.nitems) as loop:
            row = builder.load(
                builder.gep(start, [builder.load(builder.gep(picked.data, [loop.index]))]), align=4
            )
            builder.store(builder.add(builder.load(total), builder.sext(row, wide)), total)
        builder.store(builder.load(total), builder.bitcast(into.data, wide.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.none(table, picks, sums), generate


@bare_kernel
def fill_order(keys: Floats, order: Nodes) -> None:
    """A stable `argsort` of a few keys."""
    for at in range(len(keys)):
        place = at
        while place and keys[order[place - 1]] > keys[at]:
            order[place], place = order[place - 1], place - 1
        order[place] = at
