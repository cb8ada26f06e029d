import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import radcore as rc

from . import oracles
from .cases import SHAPES, column, tiny

OBJECTIVES = {
    "accuracy": lambda tp, fp, tn, fn: tp + tn,
    "youden": lambda tp, fp, tn, fn: tp / (tp + fn) + tn / (tn + fp),
    "f1": lambda tp, fp, tn, fn: 2 * tp / (2 * tp + fp + fn),
    "precision": lambda tp, fp, tn, fn: tp / (tp + fp) if tp + fp else -1,
    "recall": lambda tp, fp, tn, fn: tp / (tp + fn),
    "specificity": lambda tp, fp, tn, fn: tn / (tn + fp),
}


@pytest.mark.parametrize("objective", OBJECTIVES)
@given(
    tiny(False, most=10),
    st.sampled_from(["above", "below"]),
    st.sampled_from([0, 0.5, 1]),
    st.sampled_from([None, 0.1]),
)
def test_best_matches_brute_force(objective, sample, direction, floor, unit):
    x, y = sample
    assume(y.any() and not y.all())

    def cells(h):
        return [
            Fraction(int(((np.array(h) == called) & (y == truth)).sum()))
            for called, truth in ((1, 1), (1, 0), (0, 0), (0, 1))
        ]

    allowed = [h for h in oracles.thresholds(x, direction) if OBJECTIVES["recall"](*cells(h)) >= floor]
    best = max(allowed, key=lambda h: OBJECTIVES[objective](*cells(h)))
    fit = rc.curve(x, y, direction=direction, weight=unit and [unit] * len(y)).best(objective, recall=floor)
    assert tuple(fit.rule(x)) == best
    assert [fit.tp, fit.fp, fit.tn, fit.fn] == pytest.approx([float(cell) * (unit or 1) for cell in cells(best)])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("direction", ["above", "below"])
def test_each_cut_reproduces_its_counts(shape, direction):
    x, y = column(60, shape)
    found = pickle.loads(pickle.dumps(rc.curve(x, y, direction=direction)))
    assert len(found) == len(np.unique(x)) + 1
    for i, cut in enumerate(found.cuts):
        called = x >= cut if direction == "above" else x <= cut
        assert (found.tp[i], found.fp[i]) == ((called & y).sum(), (called & ~y).sum())
        assert (found.fn[i], found.tn[i]) == ((~called & y).sum(), (~called & ~y).sum())
        assert found[i].rule(x).tolist() == called.tolist()
        assert i in (0, len(found) - 1) or found[i].cut == cut


def test_agrees_with_erm():
    x, y = column(5000, "heavy tails")
    assert rc.curve(x, y, cost_fn=2).best() == rc.erm(rc.Thresholds(), x, y, cost_fn=2)
    youden = rc.erm(rc.Thresholds(), x, y, balanced=True).rule
    assert rc.curve(x, y).best("youden").rule == rc.curve(x, y).best(OBJECTIVES["youden"]).rule == youden


def test_ranges_and_constraints_that_no_cut_meets():
    found = rc.curve(range(1, 9), [0, 0, 1, 0, 1, 0, 1, 1])
    assert found.best("youden", specificity=(0.7, 0.9)).cut == 5
    for arguments, message in (
        ({"recall": 1, "specificity": 0.9}, "no cut meets recall=1 and specificity=0.9"),
        ({"recall": 90}, "between 0 and 1"),
        ({"objective": "auc"}, "objective must be"),
        ({"objective": lambda *counts: 1.0}, "one score for each cut"),
    ):
        with pytest.raises(ValueError, match=message):
            found.best(**arguments)
    with pytest.raises(ValueError, match="undefined"):
        rc.curve([1, 2], [0, 0]).best("youden")
