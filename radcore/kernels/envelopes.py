"""The narrower of a stepped limit and a constant width, along a curve."""

import numpy as np

from .arrays import Floats, Ints, OutFloats
from .compiler import kernel


@kernel
def fill_envelope(
    counts: Ints, knots: Ints, steps: Floats, rows: int, width: float, flip: bool, out: OutFloats
) -> None:
    """For monotone counts: the least of count/rows + width and the step at the first knot that reaches the count.

    With `flip`, 1 less that.
    """
    rising, share, done = counts[0] <= counts[-1], 1 / rows, 0
    for j in range(knots.size):
        low, high = done, counts.size
        while low < high:
            middle = (low + high) // 2
            within = counts[middle if rising else counts.size - 1 - middle] <= knots[j]
            low, high = (middle + 1, high) if within else (low, middle)
        start, step = done if rising else counts.size - low, steps[j]
        for offset in range(low - done):
            i = np.uint64(start + offset)
            limit = min(step, counts[i] * share + width)
            out[i] = 1 - limit if flip else limit
        done = low
