"""Walks that are sketched, a bundle of draws at a time, against a plain running sum."""

import numpy as np
import pytest

import radcore as rc
from radcore.inputs import Features
from radcore.kernels.arrays import ABOVE, BELOW, BUNDLE, LANES, LEG
from radcore.kernels.compiler import exported
from radcore.kernels.sketches import sketch_legs
from radcore.walking import Walker

from .test_complexity import drawn_signs


def best_stumps(x, signs, direction="both"):
    best = np.zeros(len(signs), int)
    for column in x.T:
        order = column.argsort()
        walk = signs[:, order].cumsum(axis=1)[:, np.append(np.diff(column[order]) > 0, True)]
        above, below = walk[:, -1] - walk.min(axis=1).clip(max=0), walk.max(axis=1)
        best = np.max([best, above * (direction != "below"), below * (direction != "above")], axis=0)
    return best


@pytest.mark.parametrize(("m", "d"), [(8 * LEG, 70), (8 * LEG + 1, 70), (4199, 16), (1000, 270)])
@pytest.mark.parametrize("values", [2, 30, 3000, 10**12])
def test_every_draw_matches(m, d, values):
    x, draws = np.random.default_rng(m).integers(0, values, (m, d)), BUNDLE * LANES + 70
    assert Walker(Features(x), ABOVE | BELOW).sketching_pays()
    found = rc.rademacher(rc.Stumps(), x, draws=draws, rng=5)
    assert found.values.tolist() == (2 * best_stumps(x, drawn_signs(5, m, draws)) / m).tolist()
    assert found == rc.rademacher(rc.Stumps(), x, draws=draws, rng=5, workers=2)


@pytest.mark.parametrize("m", [LEG, LEG + 1, LEG + 2, 2 * LEG - 2, 2 * LEG - 1, 5000])
@pytest.mark.parametrize("direction", ["above", "below", "both"])
@pytest.mark.parametrize("draws", [300, 1100])
def test_one_column_with_a_few_ties(m, direction, draws):
    x = np.random.default_rng(m).permutation(m)
    x[x % (5 * LEG) == 2 * LEG] -= 1
    assert Walker(Features(x), ABOVE).sketching_pays()
    found = rc.rademacher(rc.Thresholds(direction), x, method="monte-carlo", draws=draws, rng=5)
    assert found.values.tolist() == (2 * best_stumps(x[:, None], drawn_signs(5, m, draws), direction) / m).tolist()


sketch = exported(sketch_legs)


@pytest.mark.parametrize("m", [LEG, LEG - 1, LEG - 2, 1])
def test_a_leg_is_measured_exactly_however_far_it_goes(m):
    ups = np.random.default_rng(m).random((m, BUNDLE * LANES)) < np.linspace(0, 1, BUNDLE * LANES)
    ups[m // 2 :, ::3] ^= True
    bundle = np.append(np.packbits(ups, axis=1, bitorder="little"), np.zeros(LANES, np.uint8)).view(np.int8)
    sketches = np.empty((BUNDLE, 3 * LANES), np.int8)
    sketch(bundle, np.arange(m, dtype=np.uint32)[None], sketches)
    walk = np.where(ups, 1, -1).cumsum(axis=0)
    expected = walk[-1], -walk.min(axis=0, initial=0), walk.max(axis=0, initial=0)
    assert (sketches.reshape(BUNDLE, 3, LANES).transpose(1, 2, 0).reshape(3, -1) == expected).all()


def test_no_cut_falls_in_a_tie_that_spans_two_legs():
    rng, ranks = np.random.default_rng(0), np.arange(8 * LEG)
    ranks[2 * LEG :: 2 * LEG] -= 1
    x = rng.permuted(np.tile(ranks[:, None], 70), axis=0)
    found = rc.rademacher(rc.Stumps(), x, draws=4096, rng=5)
    assert found.values.tolist() == (2 * best_stumps(x, drawn_signs(5, len(x), 4096)) / len(x)).tolist()
