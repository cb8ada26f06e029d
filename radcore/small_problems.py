"""Many small problems of thresholds, stumps or one interval, solved in compiled code."""

from typing import Any, NamedTuple

import numpy as np

from . import kernels
from .inputs import Features
from .inputs.containers import Array
from .kernels.arrays import LANES, LINE
from .threads import for_each
from .workspace import aligned, repeated

_TASK = 2**19  # values
_SHARERS = 8  # problems that repay the sort of their one x
_UNIT_SCALE, _UNIT_PRICE = np.array(1.0), np.array(1, np.int64)


class Solutions(NamedTuple):
    """Problem i's best column is columns[i], and its `pruning.Solution` is counts[:, i] and then neighbours[:, i]."""

    columns: Array
    counts: Array
    neighbours: Array


def unit_tariffs(count: int) -> tuple[Array, Array]:
    """(scales, prices) for problems in which every error counts once."""
    return repeated(_UNIT_SCALE, (2, count)), repeated(_UNIT_PRICE, (2, count))


def solve_many(problems: tuple[Any, ...], shape: Any, shared: Features | None, workers: int = 1) -> Solutions:
    """For `kernels.batches.Problems`. One that was given up has no groups.

    `shared` is their x, if they have only one and it is complete.
    """
    x, d, _, _, index, _, _ = problems
    m, count = x.shape[1], index.shape[1]
    found = np.empty(count, np.int64), np.empty((7, count), np.int64), np.empty((4, count))
    order = None if shared is None or count < _SHARERS else shared.sorted()
    step = LINE * max(1, _TASK // (LINE * m * d))

    def solve_part(start: int) -> None:
        part = start, min(start + step, count), problems, shape, found
        if order is None:
            kernels.fit_batch(*part)
        else:
            kernels.fit_shared(*part, order[0], order[1].view(np.int8), aligned((m + LINE) * LANES).view(np.int64))

    for_each(solve_part, range(0, count, step), workers, step * m * d // LINE)
    return Solutions(*found)
