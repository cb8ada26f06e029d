"""Exact sums of integers over 0/1 predictions."""

import numpy as np

from .arrays import Flags, Flags2, Floats, Ints, OutInts
from .compiler import kernel
from .lanes import scratch

_PIECE = 2048


@kernel
def sum_down(matrix: Flags2, gains: Ints, out: OutInts) -> None:
    """Add gains @ matrix to `out`."""
    for row in range(matrix.shape[0]):
        gain = gains[row]
        for column in range(matrix.shape[1]):
            out[column] += gain if matrix[row, column] else 0


@kernel
def sum_across(matrix: Flags2, gains: Ints, out: OutInts) -> None:
    """Add matrix @ gains to `out`."""
    for row in range(matrix.shape[0]):
        total = 0
        for column in range(matrix.shape[1]):
            gain = gains[column]
            total += gain if matrix[row, column] else 0
        out[row] += total


@kernel
def tally(predictions: Flags, labels: Flags, units: Ints) -> tuple[int, int, int, int]:
    """(fp, tp, negatives, positives). An empty `units` means one a row."""
    called = tp = positives = total = 0
    for row in range(units.size):
        mass = units[row]
        called += mass if predictions[row] else 0
        tp += mass if predictions[row] & labels[row] else 0
        positives += mass if labels[row] else 0
        total += mass
    for start in range(0, 0 if units.size else labels.size, 2**15):  # short sums fit narrow vector lanes
        ones = hits = trues = np.uint16(0)
        for i in range(min(2**15, labels.size - start)):
            row = np.uint64(start + i)
            ones, trues = np.uint16(ones + predictions[row]), np.uint16(trues + labels[row])
            hits = np.uint16(hits + (predictions[row] & labels[row]))
        called, tp, positives, total = called + ones, tp + hits, positives + trues, labels.size
    return called - tp, tp, total - positives, positives


@kernel
def tally_between(x: Floats, low: float, high: float, labels: Flags) -> tuple[int, int, int, int]:
    """`tally` of the rule low ≤ x ≤ high, in one read of x. The negatives are −1 if x holds a NaN."""
    called, fp, tp, negatives, positives = scratch(_PIECE, np.bool_), 0, 0, 0, 0
    for start in range(0, x.size, _PIECE):
        values, missing = x[start : start + _PIECE], False
        for i in range(values.size):
            called[i] = (low <= values[i]) & (values[i] <= high)
            missing |= values[i] != values[i]
        if missing:
            return 0, 0, -1, 0
        more = tally(called, labels[start : start + _PIECE], scratch(1, np.int64)[:0])
        fp, tp, negatives, positives = fp + more[0], tp + more[1], negatives + more[2], positives + more[3]
    return fp, tp, negatives, positives
