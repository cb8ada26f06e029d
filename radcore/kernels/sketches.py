"""A rough view of 512 random walks for a fraction of the cost of walking them.

One vector holds a row's sign in every draw, a bit for each. Fifteen such rows are counted by full adders, which are
plain bit operations, and only the counts are spread over lanes.
"""

from typing import Any

import numpy as np

from .arrays import BUNDLE, LANES, LEG, SKETCH, STRIDE, Bytes, OutBytes, OutBytes2, Rows2, Words2
from .compiler import kernel
from .lanes import flags, load, maximum, minimum, prefetch, scratch, splat, store

_STRIDES = LEG // STRIDE
_SUMS = BUNDLE * _STRIDES * LANES


@kernel
def bundle_signs(words: Words2, bundle: OutBytes) -> None:
    """Bit b of bundle[64·row + lane] is that row's sign in that lane of block b."""
    for row in range(words.shape[1]):
        bits = splat(np.int8(0))
        for block in range(BUNDLE - 1, -1, -1):
            bits = bits + bits - flags(words[np.uint64(block), row])
        store(bundle, row * LANES, bits)


@kernel
def sketch_legs(bundle: Bytes, order: Rows2, sketches: OutBytes2) -> None:
    """For each leg of each column in turn, append to sketches[b] its sum, and its lowest and highest point among
    its start and the ends of its strides. A short last leg is seen at every row.
    """
    sums, at, m = scratch(_SUMS, np.int8), 0, order.shape[1]
    for column in range(order.shape[0]):
        for start in range(0, m, LEG):
            rows, whole = order[column, start:], start + LEG <= m
            for stride in range(_STRIDES if whole else 0):
                for i in range(STRIDE if start + 2 * LEG <= m else 0):
                    prefetch(bundle, np.int64(rows[np.uint64(LEG + stride * STRIDE + i)]) * LANES)
                _sum_stride(bundle, rows[stride * STRIDE :], sums[stride * BUNDLE * LANES :])
            for block in range(BUNDLE):
                run = low = high = splat(np.int8(0))
                for stride in range(_STRIDES if whole else 0):
                    run = run + load(sums, (stride * BUNDLE + block) * LANES)
                    low, high = minimum(low, run), maximum(high, run)
                for i in range(0 if whole else rows.size):
                    up = _signs_of(bundle, rows, i) >> splat(np.int8(block)) & splat(np.int8(1))
                    run = run + (up + up - splat(np.int8(1)))
                    low, high = minimum(low, run), maximum(high, run)
                store(sketches[block], at, run)
                store(sketches[block], at + LANES, low)
                store(sketches[block], at + 2 * LANES, high)
            at += SKETCH


@kernel
def _sum_stride(bundle: Any, rows: Any, sums: Any) -> None:
    """The sum of the signs of the first 15 rows, block after block."""
    first, second = _count_seven(bundle, rows, 0), _count_seven(bundle, rows, 7)
    ones, carry = _add(first[0], second[0], _signs_of(bundle, rows, 14))
    twos, carry = _add(first[1], second[1], carry)
    fours, eights = _add(first[2], second[2], carry)
    # With its top digit flipped, the count is n − 8 in two's complement. Transposing the digits leaves that for
    # block b in the low half of vector b, and for block b + 4 in the high half. The sum is twice it, plus one.
    (a, b), (c, d) = _swap(ones, twos, 1, 0x55), _swap(fours, eights ^ splat(np.int8(-1)), 1, 0x55)
    (a, c), (b, d) = _swap(a, c, 2, 0x33), _swap(b, d, 2, 0x33)
    one, three, four = splat(np.int8(1)), splat(np.int8(3)), splat(np.int8(4))
    for block, both in enumerate((a, b, c, d)):
        store(sums, block * LANES, both << four >> three | one)
        store(sums, (block + 4) * LANES, both >> three | one)


@kernel
def _count_seven(bundle: Any, rows: Any, at: int) -> Any:
    """The binary digits of the count over seven rows."""
    a, first = _add(_signs_of(bundle, rows, at), _signs_of(bundle, rows, at + 1), _signs_of(bundle, rows, at + 2))
    b, second = _add(_signs_of(bundle, rows, at + 3), _signs_of(bundle, rows, at + 4), _signs_of(bundle, rows, at + 5))
    ones, third = _add(a, b, _signs_of(bundle, rows, at + 6))
    twos, fours = _add(first, second, third)
    return ones, twos, fours


@kernel
def _signs_of(bundle: Any, rows: Any, at: int) -> Any:
    return load(bundle, np.int64(rows[at]) * LANES)


@kernel
def _add(a: Any, b: Any, c: Any) -> Any:
    """A full adder in every bit: (sum, carry)."""
    return a ^ b ^ c, a & b | (a | b) & c


@kernel
def _swap(a: Any, b: Any, distance: int, mask: int) -> Any:
    """Exchange b's bits under `mask` with the bits of a that lie `distance` higher."""
    change = (a >> splat(np.int8(distance)) ^ b) & splat(np.int8(mask))
    return a ^ change << splat(np.int8(distance)), b ^ change
