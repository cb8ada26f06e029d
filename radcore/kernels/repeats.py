"""Whether a column repeats a value, from 32-bit hashes, which sort more than twice as fast as the values.

Values come as in `grouping`.
"""

import numpy as np

from .arrays import Ints, OutInts, OutRows, Rows
from .compiler import kernel
from .grouping import reorder
from .lanes import scratch
from .signs import GOLDEN

_HALF = np.uint64(32)
_MARKS = 2**18
_WORDS = _MARKS // 64


@kernel
def _hash(bits: int, flip: int) -> int:
    key = np.uint64(reorder(bits, flip))
    return np.int64((key ^ key >> _HALF) * GOLDEN >> _HALF)


@kernel
def hash_values(bits: Ints, flip: int, hashes: OutRows) -> None:
    for i in range(bits.size):
        hashes[i] = _hash(bits[i], flip)


@kernel
def gather_suspects(bits: Ints, flip: int, hashes: Rows, out: OutInts) -> int:
    """Given the hashes in order, gather some values that include every repeated one. Returns their number."""
    marks, repeats, found = scratch(_WORDS, np.int64), 0, 0
    for i in range(hashes.size - 1):
        repeats += hashes[i] == hashes[i + 1]
    if repeats == 0:
        return 0
    for word in range(_WORDS):
        marks[word] = 0
    for i in range(hashes.size - 1):
        if hashes[i] == hashes[i + 1]:
            own = np.int64(hashes[i])
            marks[own % _MARKS >> 6] |= 1 << (own & 63)
    for i in range(bits.size):
        own = _hash(bits[i], flip)
        out[np.uint64(found)] = bits[i]
        found += marks[own % _MARKS >> 6] >> (own & 63) & 1
    return found
