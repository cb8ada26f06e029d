"""Many short problems in one call."""

import numpy as np

from .arrays import (
    GIVEN_UP,
    INSIDE,
    TINY,
    Flags2,
    Floats2,
    Ints2,
    OutFloats2,
    OutInts,
    OutInts2,
    Strided2,
    StridedInts2,
)
from .compiler import kernel
from .lanes import prefetch
from .small_fit import fit_small
from .tiny_fit import fit_tiny


@kernel
def fit_batch(
    start: int, stop: int, x: Floats2, d: int, labels: Flags2, weight: Floats2, index: Ints2, shape: int,
    scales: Strided2, prices: StridedInts2, columns: OutInts, counts: OutInts2, neighbours: OutFloats2,
) -> None:  # fmt: skip
    """Solve the d columns of each problem i in [start, stop), keeping the first best.

    Its columns are d consecutive rows of x, and index[:, i] says which x, labels and weights it has.
    """
    tiny = x.shape[1] <= TINY and shape != INSIDE
    for problem in range(start, stop):
        i = np.uint64(problem)
        truth, masses = labels[np.uint64(index[1, i])], weight[np.uint64(index[2, i])]
        tariff, floor = (scales[0, i], scales[1, i], prices[0, i], prices[1, i]), 0
        for column in range(d):
            values = x[np.uint64(index[0, i] * d + column)]
            for ahead in range(2 * values.size, 3 * values.size if tiny else 0, 8):  # likely the problem after next
                prefetch(values, ahead)
            found = fit_tiny(values, truth, masses, tariff, shape, floor) if tiny else GIVEN_UP
            if found[2] == 0:
                found = fit_small(values, truth, masses, tariff, shape, floor)
            value = found[4] * tariff[3] - found[3] * tariff[2]
            if value >= floor or found[2] == 0:
                floor, columns[i] = value + 1, column
                counts[0, i], counts[1, i], counts[2, i] = found[:3]
                counts[3, i], counts[4, i], counts[5, i], counts[6, i] = found[3:7]
                neighbours[0, i], neighbours[1, i], neighbours[2, i], neighbours[3, i] = found[7:]
            if found[2] == 0:
                break
