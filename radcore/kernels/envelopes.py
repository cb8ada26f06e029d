"""The narrower of a stepped limit and a constant width, along a curve."""

import numpy as np

from .arrays import Floats, Ints, OutFloats
from .compiler import kernel
from .searching import first_at_least


@kernel
def fill_envelope(
    counts: Ints, knots: Ints, steps: Floats, rows: int, width: float, flip: bool, out: OutFloats
) -> None:
    """For monotone counts: the least of count/rows + width and the step at the first knot that reaches the count.

    With `flip`, 1 less that.
    """
    rising, share, done = counts[0] <= counts[-1], 1 / rows, 0
    ascending = counts[:: 1 if rising else -1]
    for j in range(knots.size):
        reached = first_at_least(ascending, done, knots[j] + 1)
        start, step = done if rising else counts.size - reached, steps[j]
        for offset in range(reached - done):
            i = np.uint64(start + offset)
            limit = min(step, counts[i] * share + width)
            out[i] = 1 - limit if flip else limit
        done = reached
