"""Applying a threshold to at least 64 floats, and looking for NaNs in the same read.

The rule is x ≥ cut if `above`, and otherwise x ≤ cut. The last word of rows overlaps the one before it.
"""

from typing import Any

import numpy as np

from .arrays import LANES, Flags, Floats, OutBytes
from .compiler import kernel
from .lanes import compare, count_bits, flags, splat, store

_SIZE = np.uint64(2**63 - 1)
_TO_NAN = np.uint64(2**52 - 1)  # added to the bits of a size, it carries into the sign just for a NaN


@kernel
def _read_word(x: Any, start: int, cut: float, above: bool) -> tuple[int, bool]:
    """The rule's bit for each of 64 rows, and whether one of them is NaN."""
    carries = np.uint64(0)
    for lane in range(LANES):
        carries |= (np.float64(x[np.uint64(start + lane)]).view(np.uint64) & _SIZE) + _TO_NAN
    return compare(x, start, ">=", cut) if above else compare(x, start, "<=", cut), bool(carries > _SIZE)


@kernel
def mark_side(x: Floats, cut: float, above: bool, out: OutBytes) -> bool:
    """Write the predictions as 0 or 1. Returns False, and stops, at a NaN."""
    for block in range(0, x.size, LANES):
        start = min(block, x.size - LANES)
        called, missing = _read_word(x, start, cut, above)
        if missing:
            return False
        store(out, start, flags(called) & splat(np.int8(1)))
    return True


@kernel
def tally_side(x: Floats, cut: float, above: bool, labels: Flags) -> tuple[int, int, int, int]:
    """(fp, tp, negatives, positives), or zeros at a NaN."""
    fp = tp = positives = 0
    for block in range(0, x.size, LANES):
        start = min(block, x.size - LANES)
        (called, missing), new = _read_word(x, start, cut, above), -1 << (block - start)
        if missing:
            return 0, 0, 0, 0
        positive = compare(labels, start, "==", True) & new
        fp, tp = fp + count_bits(called & new & ~positive), tp + count_bits(called & positive)
        positives += count_bits(positive)
    return fp, tp, x.size - positives, positives
