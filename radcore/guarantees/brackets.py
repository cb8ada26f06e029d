"""Upper limits that hold for every rule of a class on an ordered x at once."""

from __future__ import annotations

import math
from typing import Any

from ..classes import Hypotheses
from .limits import Mass, mass_upper

_FINE_SHARE = 0.2


def coarse_cells(rows: int) -> int:
    return math.ceil(8 * math.sqrt(rows))


def uniform_mass(hypotheses: Hypotheses, d: int, *, fine: bool = True) -> Mass | None:
    """A limit on the mass of any rule's errors; None if the class is neither finite nor has brackets.

    `fine` gives a share of alpha to a second grid, which does better when errors are few.
    """
    if (size := hypotheses._size(d)) is not None:
        return lambda count, rows, alpha: mass_upper(count, rows, alpha, math.log(size))
    if hypotheses._brackets(1, d) is None:
        return None

    def mass(count: Any, rows: int, alpha: float) -> float:
        grids = [(coarse_cells(rows), 1 - _FINE_SHARE), (2 * rows, _FINE_SHARE)] if fine else [(coarse_cells(rows), 1)]
        limit = 1.0
        for cells, share in grids:
            log_sets, end_cells = hypotheses._brackets(cells, d)  # type: ignore[misc]
            limit = min(limit, mass_upper(count, rows, alpha * share, log_sets) + end_cells / cells)
        return limit

    return mass
