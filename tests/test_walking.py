"""Wide tables, whose walks are pruned by a sketch, against a plain running sum."""

import numpy as np
import pytest

import radcore as rc
from radcore.inputs import Features
from radcore.kernels.arrays import ABOVE, BELOW, BUNDLE, LANES, LEG
from radcore.walking import Walker

from .test_complexity import drawn_signs


def best_stumps(x, signs):
    best = np.zeros(len(signs), int)
    for column in x.T:
        order = column.argsort()
        walk = signs[:, order].cumsum(axis=1)[:, np.append(np.diff(column[order]) > 0, True)]
        best = np.max([best, walk.max(axis=1), walk[:, -1] - walk.min(axis=1)], axis=0)
    return best


@pytest.mark.parametrize(("m", "d"), [(8 * LEG, 70), (8 * LEG + 1, 70), (4199, 16), (1000, 270)])
@pytest.mark.parametrize("values", [2, 30, 3000, 10**12])
def test_every_draw_matches(m, d, values):
    x, draws = np.random.default_rng(m).integers(0, values, (m, d)), BUNDLE * LANES + 70
    assert Walker(Features(x), ABOVE | BELOW).bundle == BUNDLE
    found = rc.rademacher(rc.Stumps(), x, draws=draws, rng=5)
    assert found.values.tolist() == (2 * best_stumps(x, drawn_signs(5, m, draws)) / m).tolist()
    assert found == rc.rademacher(rc.Stumps(), x, draws=draws, rng=5, workers=2)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_peak_that_hides_inside_a_stride(sign):
    signs = np.tile([1, -1], 20 * LEG)
    signs[3 * LEG : 3 * LEG + 16] = [1] * 8 + [-1] * 8  # reaches 8, and is seen at 1
    signs[9 * LEG + 8 : 9 * LEG + 22] = [1] * 7 + [-1] * 7  # reaches 7, and is seen there
    walker = Walker(Features(np.tile(np.arange(len(signs))[:, None], 16)), ABOVE | BELOW)
    words = np.tile(np.where(sign * signs > 0, -1, 0).astype(np.uint64), (BUNDLE, 1))
    assert walker.bundle == BUNDLE
    assert (walker(words) == 8).all()


def test_no_cut_falls_in_a_tie_that_spans_two_legs():
    rng, ranks = np.random.default_rng(0), np.arange(8 * LEG)
    ranks[2 * LEG :: 2 * LEG] -= 1
    x = rng.permuted(np.tile(ranks[:, None], 70), axis=0)
    found = rc.rademacher(rc.Stumps(), x, draws=4096, rng=5)
    assert found.values.tolist() == (2 * best_stumps(x, drawn_signs(5, len(x), 4096)) / len(x)).tolist()
