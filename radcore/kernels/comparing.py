"""Applying a threshold and looking for NaNs in one read."""

from .arrays import Floats, OutFlags
from .compiler import kernel


@kernel
def mark_between(x: Floats, low: float, high: float, out: OutFlags) -> bool:
    """Mark where low ≤ x ≤ high. Returns whether x holds a NaN."""
    missing = False
    for row in range(x.size):
        out[row] = (low <= x[row]) & (x[row] <= high)
        missing |= x[row] != x[row]
    return missing
