"""The order of each column's rows, by sorting keys that hold a coarse value above the row's number.

Rows that agree in their coarse values are put right afterwards. Values come as in `grouping`.
"""

from typing import Any

import numpy as np

from .arrays import FLOAT_FLIP, LANES, Floats2, Ints2, OutFlags2, OutRows2, OutWords2, Words2
from .buckets import bucket_of, grid_over, rough_grid
from .compiler import kernel
from .grouping import float_of, reorder
from .lanes import compare, lowest_bit

_LONG_RUN = 32
_BUCKET_BITS = 22  # that a grid can tell apart


@kernel
def _extent(bits: Any, flip: int) -> tuple[int, int]:
    low = high = reorder(bits[0], flip)
    for i in range(bits.size):
        key = reorder(bits[i], flip)
        low, high = key if key < low else low, key if key > high else high
    return low, high


@kernel
def pack_rows_in_keys(columns: Ints2, flip: int, row_bits: int, out: OutWords2) -> bool:
    """Keys of a value's leading bits and its row. Returns whether those bits are always the whole value."""
    lost = np.uint64(0)
    for column in range(columns.shape[0]):
        bits, keys = columns[column], out[column]
        (low, high), shift = _extent(bits, flip), np.uint64(0)
        while (np.uint64(high) - np.uint64(low)) >> shift >> np.uint64(64 - row_bits):
            shift += np.uint64(1)
        for i in range(bits.size):
            offset = np.uint64(reorder(bits[i], flip)) - np.uint64(low)
            keys[i] = offset >> shift << np.uint64(row_bits) | np.uint64(i)
            lost |= offset ^ (offset >> shift << shift)
    return lost == 0


@kernel
def pack_rows_in_buckets(columns: Floats2, bits: Ints2, row_bits: int, out: OutRows2) -> None:
    """Keys of a float's bucket and its row. At half the width, they sort twice as fast."""
    for column in range(columns.shape[0]):
        x, keys = columns[column], out[column]
        (low, high), rough = _extent(bits[column], FLOAT_FLIP), rough_grid(x, 1)
        grid = grid_over(float_of(low), float_of(high), rough[0], 1 / rough[1], 1 << min(32 - row_bits, _BUCKET_BITS))
        for i in range(x.size):
            keys[i] = np.uint32(bucket_of(x[i], grid)) << np.uint32(row_bits) | np.uint32(i)


@kernel
def unpack_buckets(bits: Ints2, row_bits: int, order: OutRows2, ends: OutFlags2) -> bool:
    """`unpack_order` for narrow keys, which the order replaces."""
    return unpack_order(order, bits, FLOAT_FLIP, row_bits, False, order, ends)


@kernel
def unpack_order(
    keys: Words2, bits: Ints2, flip: int, row_bits: int, whole: bool, order: OutRows2, ends: OutFlags2
) -> bool:
    """The order and the ends of runs, from the sorted keys. Returns False, and gives up, if that would take long."""
    for column in range(keys.shape[0]):
        _split(keys[column], row_bits, order[column], ends[column])
        if not (whole or _settle(bits[column], flip, order[column], ends[column])):
            return False
    return True


@kernel
def _split(keys: Any, row_bits: int, order: Any, ends: Any) -> None:
    rows = np.uint64((1 << row_bits) - 1)
    for i in range(keys.size - 1):
        ends[i] = keys[i] ^ keys[i + 1] > rows
    ends[keys.size - 1] = True
    for i in range(keys.size):
        order[i] = keys[i] & rows


@kernel
def _settle(bits: Any, flip: int, order: Any, ends: Any) -> bool:
    """Sort each run of equal coarse values by insertion, and then mark the ends inside it."""
    for start in range(0, order.size, LANES):
        inside = _inside_runs(ends, start)
        while inside:
            if _insert(bits, flip, order, start + lowest_bit(inside) + 1) > _LONG_RUN:
                return False
            inside &= inside - 1
    for start in range(0, order.size, LANES):
        inside = _inside_runs(ends, start)
        while inside:
            i = start + lowest_bit(inside)
            ends[np.uint64(i)] = _key_at(bits, flip, order, i) != _key_at(bits, flip, order, i + 1)
            inside &= inside - 1
    return True


@kernel
def _key_at(bits: Any, flip: int, order: Any, position: int) -> int:
    return reorder(bits[order[np.uint64(position)]], flip)


@kernel
def _insert(bits: Any, flip: int, order: Any, position: int) -> int:
    """Move one row back among the sorted rows before it. Returns how far it went."""
    row, key, place = order[np.uint64(position)], _key_at(bits, flip, order, position), position
    while place and _key_at(bits, flip, order, place - 1) > key:
        order[np.uint64(place)], place = order[np.uint64(place - 1)], place - 1
    order[np.uint64(place)] = row
    return position - place


@kernel
def _inside_runs(ends: Any, start: int) -> int:
    """A bit for each of the 64 positions from `start` on that does not end a run."""
    if start + LANES <= ends.size:
        return compare(ends, start, "==", False)
    inside = 0
    for lane in range(ends.size - start):
        inside |= np.int64(not ends[start + lane]) << lane
    return inside
