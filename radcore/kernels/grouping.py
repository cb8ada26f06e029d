"""Each label's weight at each distinct value. NumPy does the sorting, which it does in vector registers.

Values travel as their 64 bits. `flip` says how to turn those into integers in the same order: it is 0 for
signed integers and 2⁶³ − 1 for floats.
"""

import numpy as np

from .arrays import Flags, Ints, OutInts, Rows
from .compiler import kernel

_NEVER = 2**63 - 1


@kernel
def _reorder(bits: int, flip: int) -> int:
    """Sign and magnitude to two's complement, and back. Both zeros become one."""
    negative = (bits >> 63) & flip
    return (bits ^ negative) + (negative & 1)


@kernel
def split_labels(bits: Ints, labels: Flags, flip: int, keys: OutInts) -> int:
    """Write the negatives' keys from the front of `keys` and the positives' from the back. Returns the
    number of negatives."""
    front, back = 0, bits.size - 1
    for i in range(bits.size):
        key = _reorder(bits[i], flip)
        keys[np.uint64(front)] = keys[np.uint64(back)] = key
        label = np.int64(labels[i])
        front += 1 - label
        back -= label
    return front


@kernel
def merge_labels(first: Ints, second: Ints, flip: int, bits: OutInts, negative: OutInts, positive: OutInts) -> int:
    """Group the sorted keys of the negatives and of the positives. Returns the number of groups."""
    i = j = group_i = group_j = 0
    groups, last = 0, 0
    for step in range(first.size + second.size):
        left = first[np.uint64(i)] if i < first.size else _NEVER
        right = second[np.uint64(j)] if j < second.size else _NEVER
        key = min(left, right)
        if key != last or step == 0:
            groups, group_i, group_j, last = groups + 1, i, j, key
        from_left = np.int64((left <= right) & (i < first.size))
        i, j = i + from_left, j + 1 - from_left
        slot = np.uint64(groups - 1)
        bits[slot], negative[slot], positive[slot] = _reorder(key, flip), i - group_i, j - group_j
    return groups


@kernel
def group_sorted(
    labels: Flags, units: Ints, order: Rows, ends: Flags, last_rows: OutInts, negative: OutInts, positive: OutInts
) -> int:
    """Group rows whose order is known; an empty `units` means one a row. Returns the number of groups."""
    groups = weight = gained = 0
    for i in range(order.size):
        row, slot = order[i], np.uint64(groups)
        mass = units[row] if units.size else 1
        weight += mass
        gained += mass * np.int64(labels[row])
        last_rows[slot], negative[slot], positive[slot] = row, weight - gained, gained
        end = np.int64(ends[i])
        groups += end
        weight, gained = weight & (end - 1), gained & (end - 1)
    return groups


@kernel
def group_gains(gains: Ints, order: Rows, ends: Flags, out: OutInts) -> int:
    """The sum of the gains at each distinct value. Returns the number of groups."""
    groups = total = 0
    for i in range(order.size):
        total += gains[order[i]]
        out[np.uint64(groups)] = total
        end = np.int64(ends[i])
        groups += end
        total &= end - 1
    return groups
