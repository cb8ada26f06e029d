"""Full precision where weights or gains differ too much for one integer grid."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .chains import Chain
from .classes import Hypotheses
from .fits import Fit, fit_from_weights
from .inputs import Features, Sample
from .inputs.containers import Array
from .kernels.arrays import ABOVE
from .rules import apply
from .sorting import sort_keys

_FINE = 2**44  # units; a sum of at least this many has lost nothing that matters to the grid


def too_coarse(fp: Any, tp: Any, negatives: Any, positives: Any, scales: Any) -> Any:
    """Whether a weighted fit has a sum of few units. For numbers or arrays alike."""
    few = False
    for units in (fp, tp, negatives - fp, positives - tp):
        few = few | ((units > 0) & (units < _FINE))
    whole_weights = (negatives + positives <= 2**31) & (scales[0] < 2.0**900) & (scales[1] < 2.0**900)
    return few > whole_weights


def finest_sum(largest: float, m: int) -> float:
    """The least sum that keeps its precision on the grid of m real gains, none above `largest`."""
    return max(largest * m * 2.0**-61, 2.0**-1000) * _FINE


def sharpen(hypotheses: Hypotheses, features: Features, gains: Array, rule: Any) -> Any:
    """The best rule on a grid as fine as its shortfall needs, given one that was best on a coarser grid.

    A rule's shortfall is the sum of |gain| over the rows it gets wrong. No optimum is wrong on a row worth
    more than a known shortfall, so capping gains there keeps the optimum, and frees the grid for the rest.
    """
    bound = math.inf
    while 0 < (shortfall := _exact_sum(np.abs(gains[apply(rule, features) != (gains > 0)]))) < bound / 1024:
        capped = np.ldexp(gains.clip(-2 * shortfall, 2 * shortfall), -math.frexp(shortfall)[1])
        rule, bound = hypotheses._maximize(features, capped), shortfall
    return rule


def sharpest(hypotheses: Hypotheses, features: Features, gains: Array, rule: Any) -> tuple[Any, float]:
    """`sharpen`, and the correctly rounded value."""
    rule = sharpen(hypotheses, features, gains, rule)
    return rule, _exact_sum(gains[apply(rule, features)])


def refined_fit(hypotheses: Hypotheses, sample: Sample, rule: Any) -> Fit:
    """`sharpen` for ERM, with each sum taken from the weights themselves."""
    truth, weight = sample.labels, sample.weight
    others = np.array([_exact_sum(weight[truth]), _exact_sum(weight[~truth])] if sample.balanced else [1.0, 1.0])
    rates = others / others.max() * sample.costs
    rule = sharpen(hypotheses, sample.features, weight * np.where(truth, rates[1], -rates[0]) / rates.max(), rule)
    called = apply(rule, sample.features)
    cells = called & truth, called & ~truth, ~called & ~truth, ~called & truth
    return fit_from_weights(sample, rule, *(_exact_sum(weight[cell]) for cell in cells))


def has_light_rows(sample: Sample, least_units: int) -> bool:
    """Whether the grid rounded some weight to fewer than `least_units`."""
    if sample.scales is None:
        return False
    scaled = sample.weight * np.where(sample.labels, sample.scales[1], sample.scales[0])
    light = scaled[scaled < least_units]
    return bool(((light != np.rint(light)) | (light == 0)).any())


def float_cells(sample: Sample, chain: Chain) -> tuple[Array, Array, Array, Array]:
    """(tp, fp, tn, fn) along a chain as sums of floats. None is a difference, so each keeps its precision."""
    keys, step = sort_keys(sample.features.column(0)), -1 if chain.shape == ABOVE else 1
    order = np.lexsort((sample.weight, sample.labels, keys))[::step]  # whatever order the rows came in
    keys, truth, weight = keys[order], sample.labels[order], sample.weight[order]
    cuts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [True]]))
    tp, fp = (np.concatenate([[0], (weight * rows).cumsum()])[cuts] for rows in (truth, ~truth))
    fn, tn = (np.append((weight * rows)[::-1].cumsum()[::-1], 0)[cuts] for rows in (truth, ~truth))
    return tp, fp, tn, fn


def _exact_sum(values: Array) -> float:
    return math.fsum(values.tolist())
