"""Exact sums of integers over 0/1 predictions."""

import numpy as np

from .arrays import Flags, Flags2, Ints, OutInts
from .compiler import kernel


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
