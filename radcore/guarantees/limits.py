"""Confidence limits for one fixed rule. Each fails with probability at most its `alpha`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import bounds
from ..fits import Fit
from ..inputs import Sample
from ..inputs.containers import Array

Mass = Callable[[Any, int, float], float]  # (count, rows, alpha) to an upper limit on that set's probability


def mass_upper(count: Any, rows: int, alpha: float, log_sets: float = 0.0) -> float:
    """Clopper-Pearson for each of exp(log_sets) fixed sets at once."""
    if rows == 0:
        return 1.0
    log_level = math.log(alpha) - log_sets
    if log_level < -200:  # past where the beta quantile is reliable
        return 1 - mean_lower(1 - count / rows, rows, -log_level)
    return float(bounds._binomial_upper(float(count), float(rows), math.exp(log_level)))


def mean_lower(mean: float, rows: int, t: float) -> float:
    """The least μ with rows·KL(mean ‖ μ) ≤ t, for losses in [0, 1]: Hoeffding's limit at level exp(−t)."""
    low, high = 0.0, min(max(mean, 0.0), 1.0)
    mean = high
    for _ in range(50 if mean > 1e-200 else 0):
        middle = (low + high) / 2
        if middle == 1:
            break
        divergence = sum(p * math.log(p / q) for p, q in ((mean, middle), (1 - mean, 1 - middle)) if p)
        low, high = (middle, high) if rows * divergence > t else (low, middle)
    return low


def largest_risk(sample: Sample) -> float:
    return sum(sample.costs) / 2 if sample.balanced else float(max(sample.costs))


def risk_upper(fit: Fit, sample: Sample, alpha: float, mass: Mass) -> float:
    """An upper limit on the risk, from limits on the mass of each kind of error."""
    cost_fp, cost_fn = sample.costs
    if cost_fp == cost_fn and not sample.balanced:
        return cost_fp * mass(fit.fp + fit.fn, fit.m, alpha)
    negatives, positives = (fit.fp + fit.tn, fit.tp + fit.fn) if sample.balanced else (fit.m, fit.m)
    total = cost_fp * mass(fit.fp, int(negatives), alpha / 2) + cost_fn * mass(fit.fn, int(positives), alpha / 2)
    return min(total / 2 if sample.balanced else total, largest_risk(sample))


def hoeffding_width(fit: Fit, sample: Sample, alpha: float) -> float:
    """How far a fixed rule's training risk can lie above its true risk."""
    cost_fp, cost_fn = sample.costs
    spread = max(sample.costs) / math.sqrt(fit.m)
    if sample.balanced:
        spread = math.hypot(cost_fp / math.sqrt(fit.fp + fit.tn), cost_fn / math.sqrt(fit.tp + fit.fn)) / 2
    return spread * math.sqrt(-math.log(alpha) / 2)


def risk_lower(fit: Fit, sample: Sample, alpha: float) -> float:
    """A lower limit on the risk of any one fixed rule whose training loss is at least the fit's."""
    scale = max(sample.costs)
    if sample.balanced:
        return max(0.0, fit.risk - hoeffding_width(fit, sample, alpha))
    if sample.costs[0] == sample.costs[1]:
        return scale * bounds.binomial_lower(fit.fp + fit.fn, fit.m, alpha)
    return scale * mean_lower(fit.risk / scale, fit.m, -math.log(alpha))


def spreading_counts(reach: int, growth: float) -> Array:
    """0, 1, 2, ... up to `reach`, in steps that grow by the fraction `growth`. Limits are monotone in the
    count, so rounding up to one of these is safe, and saves a quantile for every count."""
    steps = math.ceil(math.log(reach + 1) / growth) + 1
    return np.unique(np.append(np.exp(growth * np.arange(steps)).astype(np.int64).clip(max=reach), [0, reach]))
