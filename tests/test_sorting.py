import numpy as np
import pytest

from radcore.sorting import sort_rows

from .cases import AWKWARD, SHAPES

HARD = {
    "awkward": lambda u, rng: rng.choice(AWKWARD, len(u)),
    "a tight cluster": lambda u, rng: np.where(u < 0.5, 0.5 + u * 1e-9, u),
    "neighbouring floats": lambda u, rng: np.where(u < 0.02, 1 + rng.integers(0, 9, len(u)) * 2.0**-52, 1e6 * u),
    "close pairs": lambda u, rng: np.floor(u * len(u) / 2) + rng.random(len(u)) * 1e-9,
}


@pytest.mark.parametrize("m", [1, 200, 201, 256, 1000, 2**14, 2**14 + 1])
@pytest.mark.parametrize("shape", SHAPES | HARD)
def test_rows_come_in_order_with_their_runs_marked(m, shape):
    rng = np.random.default_rng(m)
    x, order, ends = (SHAPES | HARD)[shape](rng.random(m), rng), np.empty(m, np.uint32), np.empty(m, bool)
    sort_rows(x, order, ends)
    ascending = np.sort(x)
    assert (np.sort(order) == np.arange(m)).all()
    assert (x[order] == ascending).all()
    assert (ends == np.append(ascending[1:] != ascending[:-1], True)).all()
