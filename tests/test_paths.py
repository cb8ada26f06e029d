import pickle

import numpy as np
import pytest
from hypothesis import given

import radcore as rc

from . import oracles
from .cases import column, tiny


@given(tiny(False, most=30))
def test_each_step_is_the_erm_fit(sample):
    x, y = sample
    path = rc.interval_path(x, y, cost_fn=2)
    assert path[0].rule == rc.Constant(False)
    assert (np.diff(path.loss) < 0).all()
    assert path.loss[-1] == rc.erm(rc.AllFunctions(), x, y, cost_fn=2).loss
    for k in range(1, len(path) + 1):
        assert path[min(k, len(path) - 1)] == rc.erm(rc.Intervals(k), x, y, cost_fn=2)


def test_a_gap_that_ends_on_level_ground():
    path = rc.interval_path([0, 1, 1, 2, 3, 3, 4, 4], [0, 1, 1, 0, 0, 1, 1, 1])
    assert (path.loss.tolist(), path[2].fp, path[2].tp) == ([5, 2, 1], 0, 4)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_long_path(weighted):
    x, y = column(5000, "int64", "noise")
    weight = np.random.default_rng(0).random(5000) if weighted else np.ones(5000)
    gains = np.where(y, weight, -weight)
    path = pickle.loads(pickle.dumps(rc.interval_path(x, y, weight=weight if weighted else None)))
    for k in (1, 7, 300, len(path) - 1):
        assert path.loss[k] == pytest.approx(gains[y].sum() - oracles.best_union(x, gains, k), abs=1e-8)
        assert path.loss[k] == pytest.approx(weight[path[k].rule(x) != y].sum())
        assert len(path[k].rule.intervals) == k
