"""Limits on recall and specificity at every cut at once."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from .. import bounds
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
    limits = []
    for hits, misses in ((curve.tp, curve.fn), (curve.tn, curve.fp)):
        upper = _upper_limits(int(hits[0] + misses[0]), alpha)
        limits += [(1 - upper).take(misses, mode="clip"), upper.take(hits, mode="clip")]
    return Bands(float(delta), *limits)


def _upper_limits(rows: int, alpha: float) -> Array:
    """For each count from 0 to `rows`, a limit on the mass of any half-line that holds that many rows.

    Half of alpha goes to a constant width, best in the middle, and half to order statistics, best in the tails.
    """
    if rows == 0:
        return np.ones(1)
    steps = spreading_counts(rows // 2, 0.1)
    knots = np.unique(np.concatenate([steps, rows - steps]))
    tails = np.repeat(bounds.binomial_upper(knots, rows, alpha / 2 / len(knots)), np.diff(knots, prepend=-1))
    width = math.sqrt(math.log(2 / alpha) / (2 * rows))
    return np.minimum(tails, np.linspace(width, 1 + width, rows + 1), out=tails)
