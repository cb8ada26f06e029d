import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import radcore as rc

from ..cases import CLASSES, tiny
from ..classes.test_custom import AboveByBruteForce

EDGES, P = [0.2, 0.45, 0.8], [0.7, 0.1, 0.9, 0.4]


@pytest.mark.parametrize("marginal", [None, stats.norm(0.4, 0.3), stats.cauchy()])
def test_piecewise_risk_is_the_long_run_error(marginal):
    known = rc.Piecewise(EDGES, P, marginal)
    x, y = known.sample(400_000, 0)
    assert stats.kstest(x[:5000], (marginal or stats.uniform()).cdf).pvalue > 0.001
    for rule in (
        rc.Constant(True),
        rc.Threshold(0.3),
        rc.Threshold(0.9, "below"),
        rc.IntervalUnion([(-1, 0.1), (0.5, 2)]),
    ):
        assert known.risk(rule) == pytest.approx(np.mean(rule(x) != y), abs=0.003)
    for hypotheses in (rc.Thresholds(), rc.Stumps(), rc.Intervals(1), rc.Intervals(2)):
        assert 0 <= known.risk(rc.erm(hypotheses, x, y)) - known.best_risk(hypotheses) < 0.001


@pytest.mark.parametrize("name", ["above", "below", "both", "interval", "two intervals"])
@pytest.mark.parametrize("seed", range(5))
def test_representativeness_against_a_fine_grid(name, seed):
    known, hypotheses = rc.Piecewise(EDGES, P), CLASSES[name][0]
    x, y = known.sample(6, seed)
    x = x.round(1 if seed % 2 else 9)  # ties, and points on edges
    cuts = np.unique([*np.linspace(-0.1, 1.1, 7), *EDGES, *(x - 1e-9), *(x + 1e-9)])
    if "interval" in name:
        ends = (c for k in range(hypotheses.k + 1) for c in itertools.combinations(cuts, 2 * k))
        sets = [list(zip(c[::2], c[1::2])) for c in ends]
    else:
        sets = [[(cut, 2)] for cut in cuts] * (name != "below") + [[(-1, cut)] for cut in cuts] * (name != "above")
    knots = np.array([0, *EDGES, 1])

    def gap(intervals):
        inside = sum(
            np.clip(high, knots[:-1], knots[1:]) - np.clip(low, knots[:-1], knots[1:]) for low, high in intervals
        )
        called = sum((low <= x) & (x <= high) for low, high in intervals)
        return np.diff(knots) @ P + np.sum(inside * (1 - 2 * np.array(P))) - np.mean(called != y)

    gaps = np.array([gap(intervals) for intervals in sets])
    assert rc.representativeness(hypotheses, x, y, known) == pytest.approx(gaps.max(), abs=1e-7)
    assert rc.representativeness(hypotheses, x, y, known, two_sided=True) == pytest.approx(abs(gaps).max(), abs=1e-7)


@pytest.mark.parametrize("name", CLASSES)
@given(data=st.data())
def test_a_population_against_brute_force(name, data):
    hypotheses, table, labellings = CLASSES[name]
    x, y = data.draw(tiny(table, most=7))
    rows = data.draw(st.lists(st.integers(0, len(y) - 1), min_size=1, max_size=6))
    known, wrong = rc.Population(x, y), np.array(labellings(x)) != y
    gaps = wrong.mean(axis=1) - wrong[:, rows].mean(axis=1)
    assert known.best_risk(hypotheses) == wrong.mean(axis=1).min()
    assert rc.representativeness(hypotheses, x[rows], y[rows], known) == pytest.approx(gaps.max())
    assert rc.representativeness(hypotheses, x[rows], y[rows], known, two_sided=True) == pytest.approx(abs(gaps).max())


def test_a_population_keeps_names_and_exact_values_in_its_own_copy():
    frame = pd.DataFrame({"a": [0.5, 0.5, 0.5], "id": [2**60, 2**60 + 1, 2**60 + 2]})
    known = rc.Population(frame, ["n", "n", "y"], positive="y")
    frame["id"] = 0
    x, y = known.sample(50, 0)
    assert known.risk(rc.erm(rc.Stumps(), x, y, positive="y")) == 0
    assert (
        rc.representativeness(rc.Stumps(), x[["id", "a"]], y, known)
        == rc.representativeness(rc.Stumps(), x, y, known)
        > 0
    )


def test_other_classes():
    known, rules = rc.Piecewise([0.5], [0.2, 0.8]), [rc.Threshold(0.25), rc.Constant(False)]
    assert known.best_risk(rc.AllFunctions()) == pytest.approx(0.2)
    assert rc.representativeness(rc.AllFunctions(), *known.sample(50, 0), known) == pytest.approx(0.8)
    assert known.best_risk(rc.Finite(rules)) == pytest.approx(0.35)
    assert rc.representativeness(rc.Finite(rules), [0.3], [0], known) == pytest.approx(0.5)
    with pytest.raises(TypeError, match="use a Population"):
        known.best_risk(AboveByBruteForce())
    rows = rc.Population(*known.sample(30, 0))
    x, y = rows.sample(9, 0)
    assert rc.representativeness(AboveByBruteForce(), x, y, rows) == rc.representativeness(rc.Thresholds(), x, y, rows)


@pytest.mark.parametrize(
    "arguments",
    [
        ([0.5], [0.1]),
        ([0.5], [0.1, 2]),
        ([0.6, 0.5], [0, 1, 0]),
        ([3], [0, 1]),
        ([np.nan], [0, 1]),
        ([1], [0, 1], stats.poisson(2)),
    ],
)
def test_a_bad_piecewise_is_refused(arguments):
    with pytest.raises((ValueError, TypeError)):
        rc.Piecewise(*arguments)


@pytest.mark.parametrize(("first", "second"), [("a", "b"), (0, 1), (False, True)])
def test_either_label_may_be_the_positive_one(first, second):
    x, y, both = [1, 2, 3, 4], [first, first, second, second], rc.Thresholds("both")
    for known in (rc.Population(x, y, positive=label) for label in (first, second)):
        assert [known.risk(rc.erm(both, x, y, positive=label)) for label in (first, second)] == [0, 0]
        assert rc.representativeness(both, x, y, known) == 0
        assert set(zip(*known.sample(50, 0))) == set(zip(x, y))
        assert rc.scan([both, rc.AllFunctions()], known, 60, trials=2, rng=0)["true_risk"].max() == 0


def test_representativeness_of_points_outside_the_support():
    known, both = rc.Piecewise([0.5], [0, 1]), rc.Thresholds("both")
    # x >= 2.5 gets every row right, and every positive of the distribution wrong.
    assert rc.representativeness(rc.Thresholds(), [-np.inf, 1, 2, 3], [0, 0, 0, 1], known) == 0.5
    # x <= 0.5 gets every row right, and the whole distribution wrong.
    assert rc.representativeness(both, [-3, 0, 1, np.inf], [1, 1, 0, 0], known) == 1


@pytest.mark.parametrize("hold", [list, lambda x: pd.DataFrame({"x": pd.array(x, "Float64")})])
def test_representativeness_omits_incomplete_rows_on_request(hold):
    x, y = hold([0.25, None, 0.875, 0.1]), [0, 1, 1, None]
    population = rc.Population(hold([0.25, 0.4, 0.6, 0.875]), [0, 0, 1, 1])
    for known, expected in ((rc.Piecewise([0.5], [0, 1]), 0.375), (population, 0.25)):
        with pytest.raises(ValueError, match='nan_policy="omit"'):
            rc.representativeness(rc.Thresholds(), x, y, known)
        assert rc.representativeness(rc.Thresholds(), x, y, known, nan_policy="omit") == expected


def test_a_cdf_that_leaves_the_unit_interval_or_fails():
    circular = rc.Piecewise([0.5], [0.2, 0.9], stats.vonmises(1))
    found = [rc.representativeness(rc.Thresholds(), [0, 1, far], [0, 1, 1], circular) for far in (np.pi, 6, 13)]
    assert found == pytest.approx([found[0]] * 3, abs=1e-12)

    def cdf(x):
        return np.where(np.greater(x, 9), np.nan, np.clip(x, 0, 1)).astype(np.float32)

    narrow = rc.Piecewise([0.5], [0, 1], SimpleNamespace(pdf=None, ppf=lambda q: q, cdf=cdf))
    assert rc.representativeness(rc.Thresholds(), [0.25, 0.875], [0, 1], narrow) == 0.375
    with pytest.raises(ValueError, match="cdf is NaN at 10"):
        rc.representativeness(rc.Thresholds(), [0.25, 10], [0, 1], narrow)


@pytest.mark.parametrize("spread", [0, 0.25])
def test_rounding_does_not_build_up_over_a_million_rows(spread):
    x = 0.75 + np.linspace(0, spread, 10**6)
    found = rc.representativeness(rc.Thresholds(), x, np.ones(10**6, bool), rc.Piecewise([], [0.75]))
    assert found == pytest.approx(0.25 + 0.75 / 2, abs=2e-15)  # the risk of x >= 0.75, which fits every row
