"""Limits on recall and specificity at every cut at once."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .. import bounds, kernels
from ..curves import Curve
from ..inputs import options
from ..inputs.containers import Array
from ..records import HoldsArrays
from .limits import spreading_counts


@dataclass(frozen=True, eq=False)
class Bands(HoldsArrays):
    """Arrays over a curve's cuts. The true rates lie inside at every cut, with probability 1 − `delta`."""

    delta: float
    recall_lower: Array
    recall_upper: Array
    specificity_lower: Array
    specificity_upper: Array


def bands(curve: Curve, delta: float = 0.05) -> Bands:
    """Limits on the true recall and specificity that hold at every cut of an unweighted curve at once.

    So they hold at a cut picked by looking at them. The cost is O(m).

    >>> import radcore as rc
    >>> found = rc.bands(rc.curve(range(2000), [0, 1] * 1000))
    >>> print(found.recall_lower[1000].round(3), found.recall_upper[1000].round(3))
    0.45 0.55
    """
    if not isinstance(curve, Curve):
        raise TypeError(f"bands takes the result of curve(), not {type(curve).__name__}")
    if curve._terms.scales is not None:
        raise ValueError("bands needs a curve without weights: its limits count independent rows")
    alpha = options.delta(delta) / 4
    limits = np.empty((2, 2, len(curve)))
    for (lower, upper), hits, misses in zip(limits, (curve.tp, curve.tn), (curve.fn, curve.fp)):
        rows = int(hits[0] + misses[0])
        knots, tails, width = _upper_limits(rows, alpha) if rows else (np.zeros(1, int), np.ones(1), 1.0)
        for counts, out in ((misses, lower), (hits, upper)):
            kernels.fill_envelope(counts, knots, tails, max(rows, 1), width, out is lower, out)
    return Bands(float(delta), *limits.reshape(4, -1))


def _upper_limits(rows: int, alpha: float) -> tuple[Array, Array, float]:
    """Two limits on the mass of any half-line, from the rows that it holds. Each gets half of alpha.

    Order statistics give one at some counts, best in the tails. A constant width is best in the middle.
    """
    steps = spreading_counts(rows // 2, 0.1)
    knots = np.unique(np.concatenate([steps, rows - steps]))
    tails = bounds.binomial_upper(knots, rows, alpha / 2 / len(knots))
    return knots, tails, math.sqrt(math.log(2 / alpha) / (2 * rows))
