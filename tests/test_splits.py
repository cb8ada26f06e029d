import itertools

import numpy as np
import pytest

import radcore as rc

from .cases import CLASSES


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("m", [6, 7])
def test_both_gaps_estimate_their_mean_over_all_splits(name, m):
    hypotheses, table, labellings = CLASSES[name]
    rng = np.random.default_rng(m)
    x, y = rng.integers(0, 9, (m, 2) if table else m), np.arange(m) % 3 == 0
    wrong, suprema, own = np.array(labellings(x)) != y, [], []
    for chosen in itertools.combinations(range(m), m // 2):
        test = np.isin(np.arange(m), chosen)
        suprema.append((wrong[:, test].mean(axis=1) - wrong[:, ~test].mean(axis=1)).max())
        fit = rc.erm(hypotheses, x[~test], y[~test])
        own.append((fit.predict(x[test]) != y[test]).mean() - fit.risk)
    gap = rc.split_gap(hypotheses, x, y, splits=1500, rng=0)
    assert set(gap.values.round(12)) == set(np.round(suprema, 12))
    assert abs(gap.value - np.mean(suprema)) <= 4 * gap.stderr + 1e-12
    assert abs(gap.erm_gap - np.mean(own)) <= 4 * gap.erm_stderr + 1e-12


def test_workers_do_not_change_the_answer():
    x, y = np.arange(5000), np.arange(5000) % 3 == 0
    assert rc.split_gap(rc.Thresholds(), x, y, rng=0) == rc.split_gap(rc.Thresholds(), x, y, rng=0, workers=2)
