import math
import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import radcore as rc
from radcore.inputs import options
from radcore.walking import Walker

from . import oracles
from .cases import CLASSES, tiny


def drawn_signs(seed, m, draws):
    """The signs behind a Monte Carlo run: SplitMix64 of a counter, one bit a draw."""
    blocks = -(-draws // 64)
    z = np.uint64(options.seed(seed)) + np.arange(blocks * m, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        z = (z ^ (z >> np.uint64(shift))) * np.uint64(factor)
    bits = z.reshape(blocks, 1, m) >> np.arange(64, dtype=np.uint64)[:, None] & np.uint64(1)
    return (2 * bits.astype(np.int64) - 1).reshape(-1, m)[:draws]


@pytest.mark.parametrize("name", CLASSES)
@settings(max_examples=50)
@given(data=st.data())
def test_exact_value_matches_the_definition(name, data):
    hypotheses, table, labellings = CLASSES[name]
    x, _ = data.draw(tiny(table))
    found = rc.rademacher(hypotheses, x)
    assert (found.exact, found.stderr, found.upper(0.01)) == (True, 0, found.value)
    assert found.value == pytest.approx(oracles.rademacher(labellings(x)), abs=1e-14)
    assert found.value <= rc.max_rademacher(hypotheses, len(x), d=3) + 1e-14


@pytest.mark.parametrize("name", ["above", "both", "interval"])
@pytest.mark.parametrize("m", range(1, 13))
def test_closed_forms_on_distinct_points(name, m):
    hypotheses, _, labellings = CLASSES[name]
    assert rc.max_rademacher(hypotheses, m) == pytest.approx(oracles.rademacher(labellings(range(m))), abs=1e-14)


@pytest.mark.parametrize(
    ("name", "m", "value"),
    [
        ("above", 100, 0.149974367148229),
        ("both", 100, 0.187034476838861),
        ("interval", 100, 0.231392696270992),
        ("above", 10**6, 0.00159476952054786),
        ("above", 30, 4194213448 / (30 * 2**29)),  # OEIS A189391
        ("interval", 40, 7679199158098 / (40 * 2**39)),  # OEIS A276691
    ],
)
def test_known_values(name, m, value):
    assert rc.max_rademacher(CLASSES[name][0], m) == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize("name", ["above", "below", "both", "interval"])
@pytest.mark.parametrize("tied", [False, True])
def test_formulas_agree_with_simulation_on_long_columns(name, tied):
    x = np.floor(np.arange(3001) ** 0.4) if tied and name in ("above", "below") else np.arange(3001 + tied)
    exact = rc.rademacher(CLASSES[name][0], x, method="exact")
    estimate = rc.rademacher(CLASSES[name][0], x, method="monte-carlo", draws=200_000, rng=0)
    assert abs(exact.value - estimate.value) < 4 * estimate.stderr < exact.value / 100


@pytest.mark.parametrize("values", [3, 40, 700, 10**9])
@pytest.mark.parametrize("m", [1, 120, 121, 1000])
def test_every_lane_matches_a_plain_reference(values, m):
    x, signs = np.random.default_rng(0).integers(0, values, (m, 3)), drawn_signs(5, m, 70)
    references = {
        **{
            rc.Thresholds(way): lambda s, way=way: oracles.best_threshold(x[:, 0], s, way)[0]
            for way in ("above", "below", "both")
        },
        **{rc.Intervals(k): lambda s, k=k: oracles.best_union(x[:, 0], s, k) for k in (1, 2, 64, 65)},
        rc.Stumps(): lambda s: max(oracles.best_threshold(part, s, "both")[0] for part in x.T),
        rc.AllFunctions(): lambda s: np.diff(oracles.running_sum(x[:, 0], s)).clip(0).sum(),
    }
    for hypotheses, reference in references.items():
        data, expected = x if hypotheses == rc.Stumps() else x[:, 0], [reference(row) for row in signs]
        found = rc.rademacher(hypotheses, data, method="monte-carlo", draws=70, rng=5)
        assert found.values.tolist() == [2 * value / m for value in expected]
        assert rc.supremum(hypotheses, data, signs).tolist() == expected
        assert rc.supremum(hypotheses, data, signs / 4).tolist() == [value / 4 for value in expected]


@pytest.mark.parametrize("shape", [1, 2, 3, 4])
@pytest.mark.parametrize("group", [1, 7, 300])
def test_lanes_survive_the_steepest_walks(shape, group):
    m = 70_000
    gains = np.where((np.arange(m) // 1000) % 9 < 8, 1, -1)
    x = np.arange(m) // group
    out = Walker(rc.prepare(x), shape).walk(np.where(gains > 0, 1, 2).astype(np.uint64)[None])
    for lane, signs in enumerate((gains, -gains)):
        way = {1: "above", 2: "below", 3: "both"}.get(shape)
        assert out[0, lane] == (oracles.best_threshold(x, signs, way)[0] if way else oracles.best_union(x, signs, 1))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("real", [False, True])
@pytest.mark.parametrize("m", [1, 64, 4500])
def test_finite_matches_a_matrix_product(order, real, m):
    losses = np.random.default_rng(0).random((m, 70))
    losses = np.array(losses * 3 - 1 if real else losses < 0.3, order=order)
    signs = drawn_signs(1, m, 130)
    expected = (signs @ losses.astype(float)).max(axis=1)
    found = rc.rademacher(rc.Finite(), losses, method="monte-carlo", draws=130, rng=1)
    np.testing.assert_allclose(found.values, 2 * expected / m, atol=1e-12)
    np.testing.assert_allclose(rc.supremum(rc.Finite(), losses, signs), expected, atol=1e-9)


def test_one_seed_gives_one_answer_on_any_workers():
    x = np.random.default_rng(0).random((3000, 5))
    one, *others = (rc.rademacher(rc.Stumps(), x, draws=20_000, rng=3, workers=w) for w in (1, 2, -1))
    assert others == [one, one] == [pickle.loads(pickle.dumps(one))] * 2
    assert rc.rademacher(rc.Stumps(), x, draws=100, rng=3).values.tolist() == one.values[:100].tolist()
    assert rc.rademacher(rc.Stumps(), x, draws=100, rng=4).values.tolist() != one.values[:100].tolist()
    assert one.stderr == pytest.approx(one.values.std(ddof=1) / 20_000**0.5)


@pytest.mark.parametrize("m", [*range(1, 6), *range(61, 68), 200, 1001])
def test_one_direction_is_right_to_the_last_digits(m):
    # The highest point is a in as many walks as end at a or a + 1.
    highest = Fraction(sum(a * math.comb(m, (m + a + 1) // 2) for a in range(m + 1)), 2**m)
    assert rc.max_rademacher(rc.Thresholds(), m) == pytest.approx(float(2 * highest / m), rel=1e-15, abs=0)


def test_upper_bounds_the_exact_value():
    x, delta = np.arange(30), 0.4
    runs = [rc.rademacher(rc.Thresholds(), x, method="monte-carlo", draws=8, rng=seed) for seed in range(1000)]
    exact = rc.max_rademacher(rc.Thresholds(), 30)
    assert np.mean([run.upper(delta) < exact for run in runs]) < delta < np.mean([run.value < exact for run in runs])


def test_monte_carlo_keeps_one_number_a_draw():
    x = np.random.default_rng(0).random((200, 2))
    rc.rademacher(rc.Stumps(), x, rng=0)
    tracemalloc.start()
    rc.rademacher(rc.Stumps(), x, draws=4 * 10**6, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 9 * 4 * 10**6


@pytest.mark.parametrize("m", [50, 10**5])
def test_exact_out_of_reach_is_refused(m):
    with pytest.raises(ValueError, match="monte-carlo"):
        rc.rademacher(rc.Stumps(), np.random.default_rng(0).random((m, 2)), method="exact")
