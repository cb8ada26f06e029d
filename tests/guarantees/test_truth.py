"""Simulations that count false certificates, at a δ large enough for a fault to show.

Each runs twice: as shipped, when at most a share δ may be false, and with its bound weakened, when more must be.
"""

import math
from typing import NamedTuple

import numpy as np
import pytest
from scipy.stats import norm

import radcore as rc
from radcore.classes import Hypotheses
from radcore.guarantees import anchors, certifying, floors, limits, rate_bands, uniform

DELTA, RUNS = 0.3, 200
GRID = (np.arange(1000) + 0.5) / 1000


class World(NamedTuple):
    """Equally likely points, with P(y = 1) at each: risks are plain sums."""

    x: np.ndarray
    p: np.ndarray

    def sample(self, m, rng):
        rows = rng.integers(len(self.p), size=m)
        return self.x[rows], rng.random(m) < self.p[rows]

    def costs(self, cost_fp=1, cost_fn=1, balanced=False):
        """What each point adds to the risk when called positive, and when called negative."""
        shares = (2 * (1 - self.p).sum(), 2 * self.p.sum()) if balanced else (len(self.p), len(self.p))
        return cost_fp * (1 - self.p) / shares[0], cost_fn * self.p / shares[1]

    def rates(self, called):
        return self.p[called].sum() / self.p.sum(), (1 - self.p)[~called].sum() / (1 - self.p).sum()


def steps(edges, p, x=GRID):
    return World(x, np.array(p, float)[np.searchsorted(edges, GRID)])


def twin_columns():
    """Either column alone gives the label with noise; the first is slightly better, and their cuts are far apart."""
    a, b = (part.ravel() for part in np.meshgrid(GRID[10::20], GRID[10::20]))
    return World(np.stack([a, b + 5], axis=1), np.where(a > 0.5, 0.505, 0.0) + np.where(b > 0.5, 0.495, 0.0))


NOISE, STEP = steps([], [0.5]), steps([0.5], [0.2, 0.8])
GENTLE = World(GRID, 0.3 + 0.4 * GRID)
GUESSES = World(np.random.default_rng(0).random((1000, 40)) < 0.5, np.tile([0.0, 1.0], 500))
ABOVE = rc.Thresholds()
SCENARIOS = {
    "pure noise": (ABOVE, NOISE, 300, {}),
    "a plateau": (ABOVE, steps([0.3, 0.7], [0.1, 0.5, 0.9]), 300, {}),
    "two optima": (ABOVE, steps([0.25, 0.5, 0.75], [0.2, 0.8, 0.2, 0.8]), 300, {}),
    "atoms": (ABOVE, World(np.floor(GRID * 4), 0.35 + np.floor(GRID * 4) / 10), 200, {}),
    "a constant best rule": (ABOVE, steps([], [0.45]), 200, {}),
    "a rare class": (ABOVE, steps([0.97], [0.01, 0.6]), 400, {}),
    "no noise": (rc.Thresholds("below"), steps([0.3], [1, 0]), 50, {}),
    "tiny m": (ABOVE, STEP, 4, {}),
    "many rows": (ABOVE, GENTLE, 3000, {}),
    "costs of 9:1": (ABOVE, steps([0.5], [0.85, 0.95]), 400, {"cost_fp": 9}),
    "costs of 1:9": (rc.Thresholds("below"), steps([0.5], [0.15, 0.05]), 400, {"cost_fn": 9}),
    "balanced": (ABOVE, steps([0.5], [0.05, 0.15]), 300, {"balanced": True}),
    "both directions": (rc.Thresholds("both"), steps([0.3, 0.7], [0.7, 0.3, 0.7]), 300, {}),
    "near-equal columns": (rc.Stumps(), twin_columns(), 300, {}),
    "intervals": (rc.Intervals(2), NOISE, 200, {}),
    "finite": (rc.Finite(), GUESSES, 100, {}),
    "the notes' route": (ABOVE, NOISE, 200, {"method": "rademacher"}),
    "the notes' route, simulated": (rc.Stumps(), twin_columns(), 100, {"method": "rademacher", "balanced": True}),
    "a list of classes": ([rc.Intervals(k) for k in (1, 2, 3)], NOISE, 100, {}),
    "a recall floor": (ABOVE, STEP, 200, {"recall": 0.9}),
    "a specificity floor": (rc.Stumps(), twin_columns(), 200, {"specificity": 0.9}),
    "a floor on a finite class": (rc.Finite(), GUESSES, 200, {"recall": 0.35}),
}


def is_false(found, world, options):
    if_positive, if_negative = world.costs(**{k: v for k, v in options.items() if k.startswith(("cost", "bal"))})
    called, gains = found.fit.rule(world.x), if_negative - if_positive
    risk = if_positive[called].sum() + if_negative[~called].sum()
    best = if_negative.sum() - rc.supremum(found.hypotheses, world.x, gains)
    recall, specificity = world.rates(called)
    truths = [
        risk <= found.risk_upper + 1e-12,
        found.excess_upper is None or risk - best <= found.excess_upper + 1e-12,
        recall >= (found.recall_lower or 0),
        specificity >= (found.specificity_lower or 0),
    ]
    if found.cut_interval is not None:
        x = world.x if world.x.ndim == 1 else world.x[:, found.fit.rule.column]
        direction = getattr(found.fit.rule, "direction", None) or found.hypotheses.direction
        low, high = found.cut_interval
        cuts = np.unique(np.concatenate([x[(low <= x) & (x <= high)], [low, high]]))[:, None]
        sides = (x >= cuts, x > cuts) if direction == "above" else (x <= cuts, x < cuts)
        truths.append(if_negative.sum() - max((side @ gains).max() for side in sides) <= best + 1e-12)
    return not all(truths)


def share_false(hypotheses, world, m, options):
    rng = np.random.default_rng(1)
    found = (rc.certify(hypotheses, *world.sample(m, rng), delta=DELTA, rng=rng, **options) for _ in range(RUNS))
    return np.mean([is_false(certificate, world, options) for certificate in found])


@pytest.mark.parametrize("name", SCENARIOS)
def test_certificates_are_true(name):
    assert share_false(*SCENARIOS[name]) <= DELTA


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_simulation_catches_a_bound_that_ignores_the_choice_of_rule(name, monkeypatch):
    """The chosen rule is treated as fixed, and its limit is only a median."""
    mass_upper = limits.mass_upper
    monkeypatch.setattr(limits, "risk_upper", lambda fit, sample, alpha, mass, real=limits.risk_upper: real(
        fit, sample, 0.5, lambda count, rows, alpha: mass_upper(count, rows, 0.7)
    ))  # fmt: skip
    monkeypatch.setattr(uniform, "deviation", lambda *arguments: 0.0)
    assert share_false(*SCENARIOS[name]) > DELTA


def test_the_simulation_catches_too_short_a_walk(monkeypatch):
    mixture = anchors._mixture  # with weights that sum to 1,000
    monkeypatch.setattr(anchors, "_mixture", lambda *terms: np.add(mixture(*terms), [math.log(1000), 0, 0, 0]))
    assert share_false(ABOVE, GENTLE, 300, {}) > DELTA


def test_the_simulation_catches_anchoring_without_screening(monkeypatch):
    def winner(hypotheses, sample, upper, alpha):
        return hypotheses._erm(sample)[0].column, 1

    monkeypatch.setattr(anchors, "screen", winner)
    assert share_false(*SCENARIOS["near-equal columns"]) > DELTA


def test_the_simulation_catches_a_floor_taken_from_the_sample(monkeypatch):
    monkeypatch.setattr(floors, "_misses_allowed", lambda rate, floor, rows, level: int(rows * (1 - floor)))
    rng = np.random.default_rng(0)
    world = World(GRID, GRID / 2)
    rules = (rc.certify(ABOVE, *world.sample(200, rng), delta=DELTA, recall=0.9).fit.rule for _ in range(RUNS))
    assert np.mean([world.rates(rule(GRID))[0] < 0.9 for rule in rules]) > DELTA


@pytest.mark.parametrize("weakened", [False, True])
def test_groups_hold_together(weakened):
    rng, world, groups, false = np.random.default_rng(0), World(GRID, GRID / 2), np.arange(1600) % 8, []
    for _ in range(60):
        found = rc.certify_groups(
            ABOVE, *world.sample(1600, rng), groups, delta=0.99 if weakened else DELTA, recall=0.8
        )
        false.append(any(is_false(certificate, world, {}) for certificate in found.values()))
    assert (np.mean(false) > DELTA) == weakened


@pytest.mark.parametrize("weakened", [False, True])
@pytest.mark.parametrize("real", [False, True])
def test_selection(real, weakened, monkeypatch):
    if weakened:  # forget that there were many models
        mass_upper, mean_lower = limits.mass_upper, limits.mean_lower
        monkeypatch.setattr(limits, "mass_upper", lambda count, rows, alpha, log_sets: mass_upper(count, rows, alpha))
        monkeypatch.setattr(limits, "mean_lower", lambda mean, rows, t: mean_lower(mean, rows, -math.log(DELTA)))
    rng, risks, false = np.random.default_rng(0), np.linspace(0.45, 0.5, 60), []
    for _ in range(100):
        losses = rng.random((100, 60)) < risks
        found = rc.select(0.01 + 0.98 * losses if real else losses, delta=DELTA, rng=rng)
        truth = 0.01 + 0.98 * risks if real else risks
        false.append(truth[found.best] > found.risk_upper or truth[found.best] - truth[0] > found.excess_upper)
    assert (np.mean(false) > DELTA) == weakened


@pytest.mark.parametrize("weakened", [False, True])
def test_bands(weakened, monkeypatch):
    if weakened:  # limits for one cut fixed in advance

        def pointwise(rows, alpha):
            return np.arange(rows + 1), rc.bounds.binomial_upper(np.arange(rows + 1), rows, alpha), 1.0

        monkeypatch.setattr(rate_bands, "_upper_limits", pointwise)
    rng, false = np.random.default_rng(0), []
    for _ in range(RUNS):
        y = rng.random(300) < 0.3
        found = rc.curve(rng.normal(y), y)
        band, recall, specificity = rc.bands(found, DELTA), norm.sf(found.cuts, 1), norm.cdf(found.cuts)
        inside = (band.recall_lower <= recall) & (recall <= band.recall_upper)
        false.append(
            not (inside & (band.specificity_lower <= specificity) & (specificity <= band.specificity_upper)).all()
        )
    assert (np.mean(false) > DELTA) == weakened


@pytest.mark.parametrize("weakened", [False, True])
def test_evaluate(weakened):
    rng, rule, false = np.random.default_rng(0), rc.Threshold(0.4), []
    for _ in range(2 * RUNS):
        found = rc.evaluate(rule, *STEP.sample(500, rng), delta=3 * DELTA if weakened else DELTA, rates=True)
        recall, specificity = STEP.rates(rule(GRID))
        false.append(found.risk_upper < 0.26 or found.recall_lower > recall or found.specificity_lower > specificity)
    assert (np.mean(false) > DELTA) == weakened


@pytest.mark.parametrize("weakened", [False, True])
def test_sample_size(weakened):
    """The hard case: the better constant leads by just over ε."""
    m = rc.sample_size(ABOVE, 0.1, DELTA) // (100 if weakened else 1)
    table = rc.scan(ABOVE, rc.Piecewise([], [0.6]), m, trials=4000, rng=0)
    assert (np.mean(table["excess"] > 0.1) > DELTA) == weakened


def test_every_way_of_sharing_delta_sums_to_one():
    x, y = STEP.sample(50, np.random.default_rng(0))
    sample = certifying.read_sample(x, y, "column")
    for hypotheses in (ABOVE, rc.Intervals(), rc.Finite(), Hypotheses()):
        for sample.m in (50, 5000):
            for recall in (None, 0.5):
                request = certifying.Request.read(hypotheses, DELTA, "best", recall, None, 0)
                assert sum(certifying._shares(hypotheses, request, sample)) == pytest.approx(1)
