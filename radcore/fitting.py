"""Empirical risk minimisation, and the maximisation beneath it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .classes import Hypotheses, adopt
from .fits import Fit, fit_from_weights, make_fit
from .inputs import Sample, read_gains, read_sample
from .inputs.features import read_complete
from .rules import apply
from .threads import LONG, interruptibly

_FINE = 2**44  # units; a sum of at least this many has lost nothing that matters to the grid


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
        return _refine(hypotheses, sample, rule)
    return make_fit(sample, rule, fp, tp, negatives, positives)


def too_coarse(fp: Any, tp: Any, negatives: Any, positives: Any, scales: Any) -> Any:
    """Whether weights of very different sizes left a sum with few units. For numbers or arrays alike."""
    few = False
    for units in (fp, tp, negatives - fp, positives - tp):
        few = few | ((units > 0) & (units < _FINE))
    whole_weights = (negatives + positives <= 2**31) & (scales[0] < 2.0**900) & (scales[1] < 2.0**900)
    return few > whole_weights


def _refine(hypotheses: Hypotheses, sample: Sample, rule: Any) -> Fit:
    """Fit again on a grid as fine as the loss needs.

    A row that costs more than a known rule's whole loss is never wrong at the optimum, so its cost can be
    capped without changing the optimum. That frees the grid for the light rows.
    """
    fit = score_weighted(sample, rule)
    others = np.array([fit.tp + fit.fn, fit.fp + fit.tn] if sample.balanced else [1.0, 1.0])
    rates = others / others.max() * sample.costs
    row_costs = sample.weight * (rates / rates.max()).take(sample.labels.view(np.uint8))
    bound = math.inf
    while 0 < (loss := math.fsum(row_costs[apply(rule, sample.features) != sample.labels].tolist())) < bound / 1024:
        capped = np.ldexp(np.minimum(row_costs, 2 * loss), -math.frexp(loss)[1])
        rule, bound = (
            hypotheses._erm(Sample(sample.features, sample.labels, np.maximum(capped, 1e-300)))[0],
            loss,
        )
    return fit if rule is fit.rule else score_weighted(sample, rule)


def score_weighted(sample: Sample, rule: Any) -> Fit:
    """A rule's fit from the weights themselves, each sum correctly rounded."""
    called, truth = apply(rule, sample.features), sample.labels
    cells = called & truth, called & ~truth, ~called & ~truth, ~called & truth
    return fit_from_weights(sample, rule, *(math.fsum(sample.weight[cell].tolist()) for cell in cells))


def maximize(hypotheses: Any, x: Any, gains: Any) -> tuple[Any, float]:
    """(rule, value) for the largest Σ gains[i]·h(x[i]): what a boosting loop calls.

    Real gains are compared on a power-of-two grid finer than m·max|gain|/2⁶⁰, so that sums are exact. Ties
    go as in `erm`. On prepared x, thresholds, one interval and stumps take one pass over each column.

    >>> import radcore as rc
    >>> rule, value = rc.maximize(rc.Intervals(), [1, 2, 3, 4], [-1, 2, 0.5, -3])
    >>> print(rule, value)
    2 <= x <= 3 2.5
    """
    own = adopt(hypotheses)
    features = read_complete(x, own._layout)
    gains = read_gains(gains, features, stacked=False)
    rule = interruptibly(features.m * features.d, own._maximize, features, gains)
    return rule, np.einsum("i,i", gains, apply(rule, features)).item()
