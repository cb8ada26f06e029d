import numpy as np
import pytest

from radcore.sorting import all_distinct, sort_rows

from .cases import AWKWARD, SHAPES

HARD = {
    "awkward": lambda u, rng: rng.choice(AWKWARD, len(u)),
    "a tight cluster": lambda u, rng: np.where(u < 0.5, 0.5 + u * 1e-9, u),
    "neighbouring floats": lambda u, rng: np.where(u < 0.02, 1 + rng.integers(0, 9, len(u)) * 2.0**-52, 1e6 * u),
    "close pairs": lambda u, rng: np.floor(u * len(u) / 2) + rng.random(len(u)) * 1e-9,
}


@pytest.mark.parametrize(
    ("m", "d"),
    [(1, 1), (1, 300), (2, 300), (9, 30), (200, 1), (201, 1), (256, 3), (1000, 3), (2**14, 1), (2**14 + 1, 2)],
)
@pytest.mark.parametrize("shape", SHAPES | HARD)
def test_rows_come_in_order_with_their_runs_marked(m, d, shape):
    rng = np.random.default_rng(m)
    last = (SHAPES | HARD)[shape](rng.random(m), rng)
    x = np.stack([*(rng.integers(0, 99, (d - 1, m)).astype(last.dtype)), last])
    order, ends = np.empty((d, m), np.uint32), np.empty((d, m), bool)
    sort_rows(x, order, ends)
    ascending = np.sort(x)
    assert (np.sort(order) == np.arange(m)).all()
    assert (np.take_along_axis(x, order, 1) == ascending).all()
    assert (ends[:, :-1] == (ascending[:, 1:] != ascending[:, :-1])).all()
    assert ends[:, -1].all()


@pytest.mark.parametrize("m", [1, 200, 201, 5000, 400_000])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "u8", "M8[ns]"])
def test_one_repeat_is_found_among_distinct_values(m, dtype):
    rng = np.random.default_rng(m)
    wide = rng.choice(2**62 if dtype != "f4" else 2**24, m, replace=False)  # so that some hashes are shared
    x = wide.view(float) * rng.choice([-1, 1], m) if dtype == "f8" else wide.astype(dtype)
    x = x * np.uint64(4) if dtype == "u8" else x
    assert all_distinct(x)
    assert not all_distinct(np.append(x, x[m // 3]))
    if dtype[0] == "f":
        assert not all_distinct(np.concatenate([[0.0], x, [-0.0]]))
