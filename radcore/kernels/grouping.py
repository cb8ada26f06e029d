"""Sorting and grouping. NumPy sorts plain integers in vector registers, several times faster than it
argsorts, so whatever must travel with a value is packed into its key.

Values come as their 64 bits, with a `flip` that is 0 for signed integers and FLOAT_FLIP for floats.
"""

from typing import Any

import numpy as np

from .arrays import FLOAT_FLIP, Flags, Ints, OutInts, OutWords, Rows
from .compiler import kernel

_LOWEST = -(2**63)


@kernel
def reorder(bits: int, flip: int) -> int:
    """Sign and magnitude to two's complement, and back. Both zeros become one."""
    negative = (bits >> 63) & flip
    return (bits ^ negative) + (negative & 1)


@kernel
def key_of(value: float) -> int:
    """An integer that is ordered as the float is."""
    return reorder(np.float64(value).view(np.int64), FLOAT_FLIP)


@kernel
def float_of(key: int) -> float:
    return np.int64(reorder(key, FLOAT_FLIP)).view(np.float64)


@kernel
def pack_labels(bits: Ints, labels: Flags, flip: int, keys: OutWords) -> int:
    """Keys of 63 bits and a label. Those of values below zero come first; returns their number."""
    below_zero = 0
    for i in range(bits.size):
        keys[i] = _with_label(reorder(bits[i], flip), labels[i])
        below_zero += reorder(bits[i], flip) < 0
    front, back = 0, bits.size - 1
    for i in range(bits.size if 0 < below_zero < bits.size else 0):
        key = reorder(bits[i], flip)
        keys[np.uint64(front)] = keys[np.uint64(back)] = _with_label(key, labels[i])
        front += key < 0
        back -= key >= 0
    return below_zero


@kernel
def _with_label(key: int, label: bool) -> Any:
    return np.uint64(key) << np.uint64(1) | np.uint64(label)


@kernel
def group_labels(keys: OutWords, below_zero: int, flip: int, negative: OutInts, positive: OutInts) -> int:
    """Count each label at each value, once both parts of `keys` are sorted. Returns the number of values,
    whose bits replace the first keys."""
    for i in range(keys.size):
        positive[i] = keys[i] & np.uint64(1)
        negative[i] = 1 - positive[i]
        keys[i] = np.uint64(reorder(np.int64(keys[i] >> np.uint64(1)) | (_LOWEST if i < below_zero else 0), flip))
    groups = 0
    while groups + 1 < keys.size and keys[np.uint64(groups)] != keys[np.uint64(groups + 1)]:
        groups += 1  # rows before the first tie are groups already
    negatives = positives = 0
    for row in range(groups, keys.size):
        i, slot = np.uint64(row), np.uint64(groups)
        negatives, positives = negatives + negative[i], positives + positive[i]
        end = np.int64(row + 1 == keys.size or keys[np.uint64(row + 1)] != keys[i])
        keys[slot], negative[slot], positive[slot] = keys[i], negatives, positives
        groups, negatives, positives = groups + end, negatives & (end - 1), positives & (end - 1)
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


@kernel
def accumulate(negative: Ints, positive: Ints, backwards: bool, fp: OutInts, tp: OutInts) -> None:
    """Running sums of both labels' weights, from zero."""
    fp[0] = tp[0] = negatives = positives = 0
    for i in range(negative.size):
        group = np.uint64(negative.size - 1 - i if backwards else i)
        negatives, positives = negatives + negative[group], positives + positive[group]
        fp[i + 1], tp[i + 1] = negatives, positives
