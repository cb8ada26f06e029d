"""Problems solved eight at a time, against brute force and against the same problems solved alone."""

import itertools

import numpy as np
import pytest

import radcore as rc
from radcore.kernels import networks
from radcore.kernels.arrays import LINE, TINY
from radcore.kernels.compiler import exported

from .. import oracles
from ..cases import AWKWARD

CLASSES = {way: rc.Thresholds(way) for way in ("above", "below", "both")} | {"interval": rc.Intervals()}
SIZES = [1, 2, 7, 8, 9, 100, TINY - 1, TINY, TINY + 1, 264, 265, 600]
EDGES = [0.0, -0.0, *(sign * 2.0**power for sign in (1, -1) for power in (-511, -510, 512, 513))]
VALUES = {
    "distinct": lambda rng, shape: rng.normal(size=shape),
    "tied": lambda rng, shape: rng.integers(-2, 3, shape) * rng.choice([-1.0, 1.0], shape),
    "neighbouring": lambda rng, shape: -1 + rng.integers(0, 9, shape) * 2.0**-53,
    "awkward": lambda rng, shape: rng.choice(AWKWARD, shape),
    "at the limits of a key": lambda rng, shape: near_an_edge(rng, shape),
}
sort_lanes = exported(networks.sort_lanes)


def near_an_edge(rng, shape):
    edges = np.broadcast_to(rng.choice(EDGES, (*shape[:-1], 1)), shape)
    near = np.where(
        rng.random(shape) < 0.5, edges, np.nextafter(edges, rng.choice([-np.inf, np.inf], (*shape[:-1], 1)))
    )
    return np.where(rng.random(shape) < 0.3, rng.normal(size=shape), near)


@pytest.mark.parametrize("blocks", range(1, TINY // networks.BLOCK + 1))
def test_the_network_sorts_each_lane(blocks):
    rng = np.random.default_rng(blocks)
    for spread in [2, 2**62] * 20:
        keys = rng.integers(-spread, spread, (blocks * networks.BLOCK, LINE))
        expected = np.sort(keys, axis=0)
        sort_lanes(keys, blocks)
        assert (keys == expected).all()


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("values", VALUES)
def test_each_problem_gets_its_own_fit(shared, name, values):
    rng, count = np.random.default_rng(0), 2 * LINE + 3
    for m, weighted in itertools.product(SIZES, ("no", "some rows", "counts", "real")):
        x, y = VALUES[values](rng, (1 if shared else count, m)), rng.random((count, m)) < rng.random((count, 1))
        kept = rng.random((count, m)) < np.linspace(0, 1, count)[:, None]
        kept[np.arange(count), rng.integers(m, size=count)] = True
        weight = {"no": None, "some rows": kept, "counts": kept * rng.integers(1, 4, m), "real": kept * rng.random(m)}
        weight, costs = weight[weighted], rng.integers((0, 1), 4, (count, 2))
        costs[::2] = costs[::2, ::-1]
        fits = rc.erm_many(CLASSES[name], x, y, weight=weight, cost_fp=costs[:, 0], cost_fn=costs[:, 1])
        for i, (own, (cost_fp, cost_fn)) in enumerate(zip(np.broadcast_to(x, y.shape), costs.tolist())):
            masses = None if weight is None else weight[i]
            assert fits[i] == rc.erm(CLASSES[name], own, y[i], weight=masses, cost_fp=cost_fp, cost_fn=cost_fn)
            if weighted != "real" and i % 4 == 0:
                gains = np.where(y[i], cost_fn, -cost_fp) * (1 if masses is None else masses)
                best = (
                    oracles.best_union(own, gains, 1)
                    if name == "interval"
                    else oracles.best_threshold(own, gains, name)[0]
                )
                assert gains[fits[i].rule(own)].sum() == best == gains.clip(0).sum() - fits.loss[i]


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("m", [3, 40, 300])
def test_stumps_keep_the_first_best_column(shared, m):
    rng = np.random.default_rng(m)
    x, y = rng.integers(0, 4, (1 if shared else 29, m, 5)).astype(float), rng.random((29, m)) < 0.5
    x[::3, 0, 2] = np.inf
    alone = [rc.erm(rc.Stumps(), own, labels) for own, labels in zip(np.broadcast_to(x, (29, m, 5)), y)]
    assert list(rc.erm_many(rc.Stumps(), x, y)) == alone


@pytest.mark.parametrize("shared", [False, True])
def test_prices_near_the_limit_do_not_overflow(shared):
    rng = np.random.default_rng(0)
    x, y = rng.random((1 if shared else 16, 4000 if shared else TINY)), np.linspace(0, 1, 16)[:, None]
    y, costs = rng.random((16, x.shape[1])) < y, np.tile([1e-300, 1 - 2.0**-50, 1 + 2.0**-49, 1e300], 4)
    alone = [rc.erm(CLASSES["both"], x[i % len(x)], y[i], cost_fn=costs[i].item()) for i in range(16)]
    assert list(rc.erm_many(CLASSES["both"], x, y, cost_fn=costs)) == alone
