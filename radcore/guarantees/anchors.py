"""Anchoring at the best cut: fast rates for one chain of thresholds, and an interval for that cut."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from .. import bounds, kernels, pruning
from ..chains import Chain
from ..classes import Hypotheses
from ..cuts import Cut, from_number
from ..fits import Fit, make_fit
from ..inputs import Features, Sample
from ..inputs.containers import Array
from ..kernels.arrays import ABOVE
from . import limits

_NO_BASE = np.zeros(1, np.int64), np.zeros((3, 1))
_MASS_SHARE = 0.01  # of the walk's alpha, for a limit on the mass that it has passed


class Anchored(NamedTuple):
    risk_upper: float
    excess_upper: float
    cut_interval: tuple[Cut, Cut]


def screen(hypotheses: Hypotheses, sample: Sample, upper: float, alpha: float) -> tuple[int, int] | None:
    """The chain of the best rule, if every other chain's risk is surely above `upper`."""
    chains, kept = hypotheses._chains(sample.features.d), []
    if len(chains) == 1:
        return chains[0]
    for column, shape in chains:
        alone = Sample(Features(sample.features.column(column)), sample.labels, costs=sample.costs)
        least = make_fit(alone, None, *pruning.solve(alone, shape)[1][3:7])
        if limits.risk_lower(least, sample, alpha) <= upper:
            kept.append((column, shape))
        if len(kept) > 1:
            return None
    return kept[0] if kept else None


def anchor(
    sample: Sample, fit: Fit, chain: Chain, column: int, alpha: float, beta: float, caps: tuple[float, float]
) -> Anchored:
    """The anchored limits for the ERM fit of one chain. Limits past `caps` (risk, excess) are not pursued."""
    centre = int(max(np.searchsorted(chain.fp, fit.fp), np.searchsorted(chain.tp, fit.tp)))
    level, (cost_fp, cost_fn) = math.log(2 / (alpha * (1 - _MASS_SHARE))), sample.costs
    slack = math.sqrt(math.log(2 / (alpha * _MASS_SHARE)) / (2 * fit.m))
    risk = excess = 0.0
    ends, sides = [], []
    # Against a best cut with fewer positives the chosen one adds false positives, and the other way round.
    for end, created, removed, costs, errors in (
        (0, chain.fp, chain.tp, (cost_fp, cost_fn), (fit.fp, fit.fn)),
        (len(chain.values), chain.tp, chain.fp, (cost_fn, cost_fp), (fit.fn, fit.fp)),
    ):
        terms = _mixture(fit.m, *costs)
        ends.append(far := kernels.farthest_candidate(created, removed, centre, end, terms, level))
        walk = created, removed, centre, far, fit.m, terms, level, slack
        excess = kernels.largest_bound(*walk, *_NO_BASE, excess, caps[1])
        reach = int(max(abs(created[far] - created[centre]), abs(removed[far] - removed[centre])))
        sides.append((walk, errors, costs, reach))
    if fit.risk + excess >= caps[0]:
        risk = caps[0]
    elif cost_fp == cost_fn:  # one table serves both sides, and a gap with `most` more errors would pass the cap
        most = math.ceil((caps[0] - fit.risk) * fit.m / cost_fp)
        reaches = [min(reach, most) for *_, reach in sides]
        table = _best_risk_limits(fit.m, (fit.fp, fit.fn), sample.costs, reaches, beta)
        for walk, *_ in sides:
            risk = kernels.largest_bound(*walk, *table, risk, caps[0])
    else:
        for walk, errors, costs, reach in sides:
            risk = kernels.largest_bound(*walk, *_best_risk_limits(fit.m, errors, costs, [reach], beta), risk, caps[0])
    return Anchored(risk, excess, _hull(chain, ends, sample.features, column))


def _mixture(m: int, cost_created: float, cost_removed: float) -> Array:
    """Bets λ in steps of √2, down to the smallest that m rows can make use of. See kernels.anchoring."""
    ratio = cost_removed / cost_created
    smallest = 2.5 / math.sqrt(m * min(max(ratio, 1.0), 1e12))
    steps = np.arange(max(1, math.floor(2 * math.log2(0.95 / smallest)) + 1))
    bets, weights = 0.95 * 2.0 ** (-steps / 2), 1 / ((steps + 4) * (steps + 5))
    columns = np.log(weights / weights.sum()), bets / cost_created, np.log1p(-bets), np.log1p(bets * ratio)
    return np.stack(columns, axis=1)


def _best_risk_limits(
    m: int, errors: tuple[float, float], costs: tuple[float, float], reaches: list[int], beta: float
) -> tuple[Array, Array]:
    """Upper limits on the best rule's risk, against how its errors differ from the chosen rule's.

    They serve sides whose counts differ by up to each of `reaches`.
    """
    steps = np.append(np.union1d(limits.spreading_counts(max(reaches), 0.02), reaches), m)
    knots = np.concatenate([-steps[:0:-1], steps])
    table, zero = np.zeros((3, len(knots))), len(steps) - 1
    if costs[0] == costs[1]:
        table[2, zero:] = costs[0] * bounds.binomial_upper(np.minimum(sum(errors) + steps, m), m, beta)
        table[2, :zero] = table[2, zero]
    else:
        table[0, : zero + 1] = costs[0] * bounds.binomial_upper(np.maximum(errors[0] - steps[::-1], 0), m, beta / 2)
        table[1, zero:] = costs[1] * bounds.binomial_upper(np.minimum(errors[1] + steps, m), m, beta / 2)
    return knots, table


def _hull(chain: Chain, ends: list[int], features: Features, column: int) -> tuple[Cut, Cut]:
    """From the value just inside the first candidate position to the one just outside the last."""
    dtype, zoned = features.column(column).dtype, column in features.zoned
    beyond = math.inf if chain.shape == ABOVE else -math.inf
    first = from_number(chain.values[ends[0] - 1], dtype, zoned) if ends[0] else beyond
    last = from_number(chain.values[ends[1]], dtype, zoned) if ends[1] < len(chain.values) else -beyond
    return (last, first) if chain.shape == ABOVE else (first, last)
