"""The cut between two floats: their midpoint, as a short decimal where rounding alone made it long."""

import math

import numpy as np

from .arrays import Floats, OutFloats
from .compiler import kernel

_POWERS = np.array([float(f"1e{n}") for n in range(309)])  # parsed, so the same on every platform


@kernel
def _round(value: float, places: int) -> float:
    if abs(places) > 308:
        return value
    digits = np.rint(value * _POWERS[places] if places >= 0 else value / _POWERS[-places])
    # Powers of ten past 10²² are inexact, so trailing zeros go first.
    while places > 22 and digits % 10 == 0:
        digits, places = digits / 10, places - 1
    return digits / _POWERS[places] if places >= 0 else digits * _POWERS[-places]


@kernel
def midpoint(negative: float, positive: float, size: int) -> float:
    """The cut between neighbouring floats of `size` bytes, or `positive` if none separates them."""
    low, high = (negative, positive) if negative < positive else (positive, negative)
    middle, largest = low / 2 + high / 2, high if high > -low else -low
    if 0 < largest < np.inf:
        digits, bits, finest = (15, 53, -1074) if size == 8 else (7, 24, -149) if size == 4 else (4, 11, -24)
        places = digits - math.ceil(math.log10(largest))
        margin = 0.0
        if size < 8:  # beside narrow floats NumPy rounds the cut, and it must not land on `negative` then
            inward = (middle < negative) == (negative > 0)  # floats are denser just inside a power of two
            exponent = math.frexp(negative * (1 - inward * 2.0**-40))[1] - bits if negative else finest
            margin = math.ldexp(0.5, exponent if exponent > finest else finest)
        for attempt in range(3 if abs(middle - negative) > margin else 0):
            cut = _round(middle, places + 2 * attempt) if attempt < (1 if size == 8 else 2) else middle
            close = abs(cut - middle) * (1 << (bits - 1)) <= largest
            if close and low < cut < high and abs(cut - negative) > margin:
                return cut + 0.0
    return positive + 0.0  # adding zero turns −0.0 into 0.0, whichever of them the data held


@kernel
def midpoints(negative: Floats, positive: Floats, size: int, out: OutFloats) -> None:
    for i in range(out.size):
        out[i] = midpoint(negative[i], positive[i], size)
