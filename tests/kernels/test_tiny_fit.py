"""Columns of a few vectors, against brute force."""

import numpy as np
import pytest

import radcore as rc
from radcore import kernels
from radcore.kernels.arrays import ABOVE, TINY

from .. import oracles
from ..cases import AWKWARD, LABELS, column

SIZES = [1, 2, 9, 63, 64, 65, 128, 129, 239, 240, TINY - 1, TINY, TINY + 1]
COSTS = [(1, 1), (3, 1), (1, 7), (0, 1), (1, 0), (2**38, 2**38 - 1), (1, 2**38 + 1), (2**40 + 1, 2**40)]


@pytest.mark.parametrize("m", SIZES)
@pytest.mark.parametrize("direction", ["above", "below", "both"])
def test_every_length_about_a_word(m, direction):
    hypotheses, rng = rc.Thresholds(direction), np.random.default_rng(m)
    for labels in LABELS:
        x, y = column(m, "uniform", labels, seed=m)
        for values in (x, -x.round(1), np.take(AWKWARD, (x * len(AWKWARD)).astype(int))):
            prepared = rc.prepare(values)
            for cost_fp, cost_fn in COSTS:
                truth = y ^ (rng.random() < 0.3)
                gains = np.where(truth, cost_fn, -cost_fp)
                fit = rc.erm(hypotheses, values, truth, cost_fp=cost_fp, cost_fn=cost_fn)
                value, distinct = oracles.best_threshold(values, gains, direction)
                called = fit.rule(values)
                assert (gains[called].sum(), len(np.unique(values[called]))) == (value, distinct)
                assert (fit.tp, fit.fp) == ((called & truth).sum(), (called & ~truth).sum())
                assert fit.rule == rc.maximize(hypotheses, prepared, gains)[0]


def test_it_gives_up_only_where_it_must():
    x, y = column(TINY)

    def solved(values=x, tariff=(1.0, 1.0, 1, 1)):
        return kernels.fit_tiny(values, y, tariff, ABOVE, 0)[2] > 0

    assert solved()
    assert solved(tariff=(1.0, 1.0, 2**38, 1))
    assert not solved(np.append(x[1:], np.nan))
    assert not solved(tariff=(1.0, 1.0, 1, 2**38 + 1))
