"""Sums of random signs over the columns of a 0/1 matrix, 64 rows to a word."""

from typing import Any

import numpy as np

from .arrays import LANES, Flags2, OutWords, OutWords2, Words, Words2
from .compiler import kernel
from .lanes import load, popcount, splat, store

_WORDS = 64  # words of every draw that stay in the nearest cache while the columns pass


@kernel
def pack_rows(matrix: Flags2, packed: OutWords2) -> None:
    """Set bit i of packed[w, j], which starts at zero, to matrix[64w + i, j]."""
    for row in range(matrix.shape[0]):
        word, shift = packed[row >> 6], np.uint64(row & 63)
        for column in range(matrix.shape[1]):
            word[column] |= np.uint64(matrix[row, column]) << shift


@kernel
def _transpose(bits: Any) -> None:
    """Transpose a square of 64 × 64 bits in place, by swapping ever smaller corners."""
    size, mask = 32, np.uint64(0xFFFFFFFF)
    while size:
        shift = np.uint64(size)
        for base in range(0, 64, 2 * size):
            for i in range(base, base + size):
                low, high = np.uint64(i), np.uint64(i + size)
                change = ((bits[low] >> shift) ^ bits[high]) & mask
                bits[low] ^= change << shift
                bits[high] ^= change
        size >>= 1
        mask ^= mask << np.uint64(size)


@kernel
def sum_columns(words: Words, packed: Words2, by_draw: OutWords, out: OutWords2) -> None:
    """out[j, lane]: how many of column j's ones have a plus sign in that draw.

    `packed` has one row per column. `by_draw` is workspace of 64 items for each word of a column.
    """
    for row in range(by_draw.size):
        by_draw[row] = words[row] if row < words.size else np.uint64(0)
    for word in range(packed.shape[1]):
        _transpose(by_draw[word * LANES : (word + 1) * LANES])
    for start in range(0, packed.shape[1], _WORDS):
        for column in range(packed.shape[0]):
            bits = packed[column, start : start + _WORDS]
            hits = load(out[column], 0) if start else splat(np.uint64(0))
            for word in range(bits.size):
                hits = hits + popcount(load(by_draw, (start + word) * LANES) & splat(bits[word]))
            store(out[column], 0, hits)
