"""The walk of the anchored bound, outward from the chosen cut on one side. See docs/theory.md.

At j positions out, the chosen cut has created a(j) errors and removed b(j), both rising with j. A row of
`terms` is (ln weight, λ/c_a, ln(1 − λ), ln(1 + λc_b/c_a)). The mixture falls with a, and rises with b
and with the rows not passed, even though those also raise the limit on their mass. So one evaluation at a block's
worst corner can clear the whole block; blocks double while that works.
"""

import math
from typing import Any

from .arrays import Floats2, Ints
from .compiler import kernel
from .searching import first_at_least

_TOLERANCE = 1e-3  # of the width; always rounded up
_PROBES = 256


@kernel
def _rejects(terms: Any, level: float, a: int, b: int, rest: int, gap: float) -> bool:
    """Whether the mixture reaches exp(level)."""
    total = 0.0
    for i in range(terms.shape[0]):
        exponent = terms[i, 0] + a * terms[i, 2] + b * terms[i, 3] - level
        if exponent + rest * terms[i, 1] * gap > -20:  # dropping a term only makes rejection harder
            total += math.exp(min(exponent + rest * math.log1p(terms[i, 1] * gap), 1.0))
    return total >= 1


@kernel
def farthest_candidate(created: Ints, removed: Ints, centre: int, end: int, terms: Floats2, level: float) -> int:
    """The position nearest `end` that can hold the best cut. The counts are running sums along the chain."""
    step, far, size = 1 if end > centre else -1, abs(end - centre), 1
    while far > 0:
        near = max(far - size + 1, 0)
        a, b = (
            abs(created[centre + step * far] - created[centre]),
            abs(removed[centre + step * near] - removed[centre]),
        )
        if _rejects(terms, level, a, b, 0, 0.0):
            far, size = near - 1, 2 * size
        elif size == 1:
            break
        else:
            size = (size + 3) // 4
    return centre + step * far


@kernel
def _lookup(knots: Any, values: Any, count: int) -> float:
    """The value at the first knot that is at least `count`."""
    return values[min(first_at_least(knots, 0, count), knots.size - 1)]


@kernel
def largest_bound(
    created: Ints, removed: Ints, centre: int, end: int, m: int, terms: Floats2, level: float,
    slack: float, knots: Ints, limits: Floats2, best: float, cap: float,
) -> float:  # fmt: skip
    """The largest, over candidates from `centre` to `end`, of base + the widest gap not rejected.

    The base is limits[0] at −a, plus limits[1] at b, plus limits[2] at b − a, each rising along `knots`.
    The mass not yet passed is at most its share of the rows plus `slack`.
    The result is at least `best` and at most `cap`.
    """
    step, length = 1 if end > centre else -1, abs(end - centre)
    origin = _lookup(knots, limits[0], 0) + _lookup(knots, limits[1], 0) + _lookup(knots, limits[2], 0)
    # A first sweep over a few single positions raises `best`, so that the full one can take long strides.
    for stride in (length // _PROBES + 1, 0):
        near, size = 0, 1
        while near <= length and best < cap:
            inner, outer = centre + step * near, centre + step * min(near + size - 1, length)
            least_a, a = abs(created[inner] - created[centre]), abs(created[outer] - created[centre])
            b, most_b = abs(removed[inner] - removed[centre]), abs(removed[outer] - removed[centre])
            base = _lookup(knots, limits[0], -least_a) + _lookup(knots, limits[1], most_b)
            base += _lookup(knots, limits[2], most_b - least_a)
            rest = m - a - most_b
            unpassed = min(1.0, rest / m + slack)
            low = max(best - base, 0.0) / unpassed
            if _rejects(terms, level, a, b, rest, low):
                near, size = (near + stride, 1) if stride else (near + size, 2 * size)
            elif size > 1:
                size = (size + 3) // 4
            else:
                tolerance = _TOLERANCE * max(best - origin, cap / m / 100)
                gap = _widest_gap(terms, level, a, b, rest, low, tolerance / unpassed, cap / unpassed)
                best, near = base + gap * unpassed + tolerance, near + max(stride, 1)
    return min(best, cap)


@kernel
def _widest_gap(terms: Any, level: float, a: int, b: int, rest: int, low: float, tolerance: float, cap: float) -> float:
    """A rejected gap within `tolerance` of the least, or one past `cap`. `low` is not rejected."""
    high = low + tolerance
    while not _rejects(terms, level, a, b, rest, high):
        if high > cap:
            return high
        low, high = high, high + 4 * (high - low)
    while high - low > 1.5 * tolerance:
        middle = (low + high) / 2
        low, high = (low, middle) if _rejects(terms, level, a, b, rest, middle) else (middle, high)
    return high
