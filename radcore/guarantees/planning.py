"""How many rows a guarantee needs."""

from __future__ import annotations

import bisect
import math
from typing import Any

from ..classes import Hypotheses, adopt
from ..inputs import options
from .brackets import coarse_cells

_MOST_ROWS = 2**62


def sample_size(hypotheses: Any, epsilon: float, delta: float = 0.05, *, d: int | None = None) -> int:
    """Rows that give ERM an excess risk of at most ε with probability 1 − δ, for every distribution.

    It is found by bisection on the best of the bounds in docs/theory.md, for unit costs and d
    columns. A certificate from actual data is usually far narrower.

    >>> import radcore as rc
    >>> rc.sample_size(rc.Thresholds(), 0.05, 0.05)
    5560
    """
    own, target = adopt(hypotheses), options.probability(epsilon, "epsilon")
    rows = rows_for_excess(own, target, options.delta(delta), options.columns(d))
    if rows is None:
        raise ValueError(f"no number of rows up to 2**62 guarantees an excess risk of {epsilon} for {own!r}")
    return rows


def rows_for_excess(hypotheses: Hypotheses, epsilon: float, delta: float, d: int | None) -> int | None:
    def enough(m: int) -> bool:
        return _worst_excess(hypotheses, m, delta, d) <= epsilon

    high = 1
    while not enough(high):
        if high >= _MOST_ROWS:
            return None
        high *= 2
    return bisect.bisect(range(high), False, lo=high // 2 + 1, key=enough) if high > 1 else 1


def _worst_excess(hypotheses: Hypotheses, m: int, delta: float, d: int | None) -> float:
    """None of these depends on the data, so their minimum needs no sharing of δ."""
    t, cells = -math.log(delta), coarse_cells(m)
    limits = [hypotheses._max_rademacher(m, d) + math.sqrt(2 * t / m)]
    if (size := hypotheses._size(d)) is not None:
        limits.append(math.sqrt(2 * (math.log(size) + t) / m))
    if (cover := hypotheses._brackets(cells, d or 1)) is not None:
        halved = t + math.log(2)
        limits.append(math.sqrt((cover[0] + halved) / (2 * m)) + cover[1] / cells + math.sqrt(halved / (2 * m)))
    return min(limits)
