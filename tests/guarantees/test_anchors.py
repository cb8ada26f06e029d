"""The search over gaps against the theorem evaluated at every gap, and the widths it should reach."""

import itertools

import numpy as np
import pytest
from scipy.special import expit, logsumexp
from scipy.stats import beta

import radcore as rc
from radcore.chains import Chain
from radcore.guarantees import anchors
from radcore.inputs import read_sample
from radcore.profiles import full_profile


def upper(k, m, level):
    return 1.0 if k >= m else beta.isf(level, k + 1, m - k)


def at_every_gap(x, y, rule, cost_fp, cost_fn, alpha, beta_level):
    """For x >= cut: (risk, excess, low, high)."""
    m, chosen, edges, found = len(y), rule(x), [-np.inf, *np.unique(x), np.inf], []
    for low, high in itertools.pairwise(edges):
        best = x > low
        created, removed = ((chosen != y) & (best == y)).sum(), ((chosen == y) & (best != y)).sum()
        c_a, c_b = (cost_fp, cost_fn) if chosen.sum() > best.sum() else (cost_fn, cost_fp)
        for c_a, c_b in [(c_a, c_b)] if (best != chosen).any() else [(c_a, c_b), (c_b, c_a)]:  # noqa: B020
            j = np.array(
                [j for j in range(60) if j == 0 or 0.95 * 2 ** (-j / 2) >= 2.5 / np.sqrt(m * max(1, c_b / c_a))]
            )
            bet, weight = 0.95 * 2.0 ** (-j / 2), 1 / ((j + 4) * (j + 5))
            gaps = np.linspace(0, 1, 1501)[:, None] ** 2 * max(cost_fp, cost_fn)
            logs = created * np.log1p(-bet) + removed * np.log1p(bet * c_b / c_a)
            rest = m - created - removed
            logs = logs + rest * np.log1p(bet * gaps / c_a / min(1, rest / m + np.sqrt(np.log(200 / alpha) / 2 / m)))
            allowed = gaps[logsumexp(logs, b=weight / weight.sum(), axis=1) < np.log(2 / 0.99 / alpha)]
            if allowed.size:
                fp, fn = (best & ~y).sum(), (~best & y).sum()
                base = cost_fp * upper(fp, m, beta_level / 2) + cost_fn * upper(fn, m, beta_level / 2)
                base = upper(fp + fn, m, beta_level) if cost_fp == cost_fn else base
                found.append((base + allowed.max(), allowed.max(), -low, high))
    risk, excess, low, high = np.max(found, axis=0)
    return risk, excess, -low, high


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("costs", [(1, 1), (3, 1), (1, 9)])
@pytest.mark.parametrize("slope", [0, 6, 300])
@pytest.mark.parametrize("direction", ["above", "below"])
def test_the_search_rounds_up_and_only_slightly(seed, costs, slope, direction):
    rng = np.random.default_rng(seed)
    x = rng.random(400).round(2 if seed % 2 else 1)
    y, sign = rng.random(400) < expit(slope * (x - 0.5)), 1 if direction == "above" else -1
    options = {"cost_fp": costs[0], "cost_fn": costs[1]}
    fit, sample = (
        rc.erm(rc.Thresholds(direction), sign * x, y, **options),
        read_sample(sign * x, y, "column", **options),
    )
    chain = Chain.of(full_profile(sample), rc.Thresholds(direction)._shape)
    found = anchors.anchor(sample, fit, chain, 0, 0.01, 0.02, (99.0, 99.0))
    risk, excess, low, high = at_every_gap(x, y, lambda x: fit.rule(sign * x), *costs, 0.01, 0.02)
    assert found.cut_interval == ((low, high) if sign == 1 else (-high, -low))
    assert risk <= found.risk_upper <= risk + 0.03 * (risk - fit.risk) or risk > max(costs)
    assert excess <= found.excess_upper <= 1.03 * excess or excess == max(costs)


@pytest.mark.parametrize(
    ("chance", "m", "runs", "risk_width", "excess", "cut_share"),
    [
        (lambda x: 0.2 + 0.6 * (x > 0.5), 100, 600, 0.171, 0.135, 0.70),
        (lambda x: 0.2 + 0.6 * (x > 0.5), 1000, 400, 0.0536, 0.0106, 0.077),
        (lambda x: 0.2 + 0.6 * (x > 0.5), 10**4, 200, 0.0103, 0.00106, 0.0076),
        (lambda x: 0.2 + 0.6 * (x > 0.5), 10**6, 20, 0.00080, 0.000014, 0.00009),
        (lambda x: expit(8 * (x - 0.5)), 10**4, 200, 0.0175, 0.0060, 0.13),
        (lambda x: 0.5, 10**4, 100, 0.0224, 0.034, 1),
    ],
)
def test_widths_meet_the_reference(chance, m, runs, risk_width, excess, cut_share):
    """The references are themselves means of a few samples, given to two or three digits."""
    rng, widths = np.random.default_rng(0), []
    for _ in range(runs):
        x = rng.random(m)
        found = rc.certify(rc.Thresholds(), x, rng.random(m) < chance(x))
        low, high = found.cut_interval
        widths.append((found.risk_upper - found.fit.risk, found.excess_upper, np.mean((low <= x) & (x <= high))))
    assert (np.mean(widths, axis=0) <= 1.04 * np.array([risk_width, excess, cut_share])).all(), np.mean(widths, axis=0)
