"""Exact sums of integer gains over the ones of a 0/1 matrix, in either memory order."""

from .arrays import Flags2, Ints, OutInts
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
