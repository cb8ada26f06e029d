"""Weights and gains of very different sizes, against exact fractions."""

from fractions import Fraction

import numpy as np
import pytest

import radcore as rc

from . import oracles
from .cases import CLASSES


def spread(seed, table=False):
    rng = np.random.default_rng(seed)
    return rng.integers(0, 7, (8, 2) if table else 8), rng.random(8) < 0.5, np.exp(rng.normal(0, 30, 8))


@pytest.mark.parametrize("name", CLASSES)
def test_maximize_and_supremum(name):
    hypotheses, table, labellings = CLASSES[name]
    for x, y, weight in (spread(seed, table) for seed in range(40)):
        gains = np.where(y, weight, -weight)
        best = min(labellings(x), key=lambda h: oracles.loss(h, y, weight))
        value = pytest.approx(float(sum(map(Fraction, gains[np.array(best)]))), rel=1e-9, abs=0)
        rule, found = rc.maximize(hypotheses, x, gains)
        assert oracles.loss(rule(x), y, weight) <= oracles.loss(best, y, weight) * (1 + 1e-9)
        assert (found, rc.supremum(hypotheses, x, [gains, -gains])[0]) == (value, value)


@pytest.mark.parametrize("direction", ["above", "below"])
def test_a_curve_keeps_every_count(direction):
    for x, y, weight in map(spread, range(40)):
        found = rc.curve(x, y, weight=weight, direction=direction)
        for fit in found:
            assert fit.loss == pytest.approx(float(oracles.loss(fit.rule(x), y, weight)), rel=1e-6, abs=0)
        least = rc.erm(rc.Thresholds(direction), x, y, weight=weight).loss
        assert found.best().loss == pytest.approx(least, rel=1e-6, abs=0)


def test_a_path_refuses_what_it_cannot_resolve():
    with pytest.raises(ValueError, match=r"Intervals\(k\)"):
        rc.interval_path([1, 2, 3, 4], [0, 1, 0, 1], weight=[1e20, 1, 2, 3])
