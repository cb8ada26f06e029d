"""Empirical risk minimisation, and the maximisation beneath it."""

from __future__ import annotations

from typing import Any

import numpy as np

from .classes import Hypotheses, adopt
from .fits import Fit, make_fit
from .inputs import Sample, read_gains, read_sample
from .inputs.columns import read_complete
from .refinement import finest_sum, refined_fit, sharpest, too_coarse
from .rules import apply
from .threads import LONG, interruptibly


def erm(
    hypotheses: Any,
    x: Any,
    y: Any,
    *,
    weight: Any = None,
    positive: Any = None,
    cost_fp: float = 1,
    cost_fn: float = 1,
    balanced: bool = False,
    nan_policy: str = "raise",
) -> Fit:
    """The rule of the class with the least loss on the sample, exactly.

    The loss is Σ weight·cost over the rows that a rule gets wrong. With `balanced`, the risk is
    (cost_fp·FPR + cost_fn·FNR)/2 instead. Labels are bool, {0, 1} or {−1, 1}; any other two need
    `positive`. `nan_policy="omit"` drops rows with a missing value.

    Ties go to a constant (all-negative first), the lowest column, above before below, then the fewest
    positives. Thresholds, one interval and stumps take two passes over typical data, and a sort at worst.

    >>> import radcore as rc
    >>> print(rc.erm(rc.Thresholds(), [0.1, 0.2, 0.4, 0.8], [0, 1, 1, 1]))
    x >= 0.15: loss 0 on 4 rows, risk 0
    """
    own = adopt(hypotheses)
    screens = own._shape is not None
    sample = read_sample(x, y, own._layout, weight, positive, cost_fp, cost_fn, balanced, nan_policy, screens)
    return fit_sample(own, sample)


def fit_sample(hypotheses: Hypotheses, sample: Sample) -> Fit:
    size = sample.m * sample.features.d
    tallied = hypotheses._erm(sample) if size < LONG else interruptibly(size, hypotheses._erm, sample)
    rule, fp, tp, negatives, positives = tallied
    if sample.scales is not None and too_coarse(fp, tp, negatives, positives, sample.scales):
        return refined_fit(hypotheses, sample, rule)
    return make_fit(sample, rule, fp, tp, negatives, positives)


def maximize(hypotheses: Any, x: Any, gains: Any) -> tuple[Any, float]:
    """(rule, value) for the largest Σ gains[i]·h(x[i]): what a boosting loop calls.

    Real gains are compared on a fine power-of-two grid, so that sums are exact, and ties go as in
    `erm`. On prepared x, thresholds, one interval and stumps take one pass over each column.

    >>> import radcore as rc
    >>> rule, value = rc.maximize(rc.Intervals(), [1, 2, 3, 4], [-1, 2, 0.5, -3])
    >>> print(rule, value)
    2 <= x <= 3 2.5
    """
    own = adopt(hypotheses)
    features = read_complete(x, own._layout)
    gains, largest = read_gains(gains, features, stacked=False)
    rule = interruptibly(features.m * features.d, own._maximize, features, gains)
    value = np.einsum("i,i", gains, apply(rule, features)).item()
    if gains.dtype.kind == "f" and min(value, np.maximum(gains, 0).sum() - value) < finest_sum(largest, features.m):
        return interruptibly(features.m * features.d, sharpest, own, features, gains, rule)
    return rule, value
