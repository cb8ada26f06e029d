"""Applying a threshold and looking for NaNs in one read."""

import numpy as np

from .arrays import LANES, Floats, OutBytes
from .compiler import kernel
from .lanes import compare, flags, splat, store

_SIZE = np.uint64(2**63 - 1)
_TO_NAN = np.uint64(2**52 - 1)  # added to the bits of a size, it carries into the sign just for a NaN


@kernel
def mark_side(x: Floats, cut: float, above: bool, out: OutBytes) -> bool:
    """Write 1 where x ≥ cut, or else where x ≤ cut, and 0 elsewhere. Returns whether x, of 64 or more, holds a NaN."""
    carries = np.uint64(0)
    for block in range(0, x.size, LANES):
        start = min(block, x.size - LANES)
        word = compare(x, start, ">=", cut) if above else compare(x, start, "<=", cut)
        store(out, start, flags(word) & splat(np.int8(1)))
        for lane in range(LANES):
            carries |= (np.float64(x[np.uint64(start + lane)]).view(np.uint64) & _SIZE) + _TO_NAN
    return carries > _SIZE
