import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer

import radcore as rc

from . import oracles
from .cases import CLASSES, tiny

CHAINS = ["above", "below", "both", "stumps"]


@st.composite
def terms(draw, y, whole=False):
    weights = [0, 1, 1, 2, 7] if whole else [0, 1, 0.1, 0.3, 1e-9, 2.5e6]
    costs = st.sampled_from([1, 1, 3, 0.5] if whole else [1, 6, 0.37, 1 / 3, 1e-7, np.pi])
    weight = draw(st.none() | st.lists(st.sampled_from(weights), min_size=len(y), max_size=len(y)))
    kept = y if weight is None else y[np.array(weight) > 0]
    assume(len(kept))
    balanced = bool(kept.any() and not kept.all()) and draw(st.booleans())
    return {"weight": weight, "cost_fp": draw(costs), "cost_fn": draw(costs), "balanced": balanced}


@pytest.mark.parametrize("name", CLASSES)
@given(data=st.data())
def test_loss_is_the_least_and_the_rule_attains_it(name, data):
    hypotheses, table, labellings = CLASSES[name]
    x, y = data.draw(tiny(table))
    options = data.draw(terms(y))
    fit = rc.erm(hypotheses, x, y, **options)
    least = float(min(oracles.loss(h, y, **options) for h in labellings(x)))
    assert fit.loss == pytest.approx(least, rel=1e-10, abs=0)
    assert float(oracles.loss(fit.rule(x), y, **options)) == pytest.approx(least, rel=1e-10, abs=0)
    assert fit.risk == pytest.approx(least / sum(options["weight"] or [1] * len(y)), rel=1e-10)
    assert tuple(fit.rule(x)) in labellings(x)


@pytest.mark.parametrize("name", CHAINS)
@given(data=st.data())
def test_ties_follow_the_stated_order(name, data):
    hypotheses, table, labellings = CLASSES[name]
    x, y = data.draw(tiny(table))
    options = data.draw(terms(y, whole=True))
    fit = rc.erm(hypotheses, x, y, **options)
    if options["weight"] is not None:
        kept = np.array(options["weight"]) > 0
        x, y, options["weight"] = x[kept], y[kept], np.array(options["weight"])[kept]
    assert tuple(fit.rule(x)) == min(labellings(x), key=lambda h: oracles.loss(h, y, **options))


@pytest.mark.parametrize("k", [1, 2, 3])
@given(sample=tiny(False, most=10))
def test_interval_ties_go_to_a_constant_then_the_fewest(k, sample):
    x, y = sample
    found = tuple(rc.erm(rc.Intervals(k), x, y).rule(x))

    def rank(h):
        return oracles.loss(h, y), len(set(h)), oracles.runs(x, h)

    assert rank(found) == min(map(rank, oracles.intervals(x, k)))


def test_one_interval_ends_first_and_is_shortest():
    assert rc.erm(rc.Intervals(), np.arange(12.0), [0, 1, 0, 1, 1, 0, 1, 0, 0, 0, 1, 1]).rule.intervals == ((2.5, 4.5),)


@pytest.mark.parametrize("name", CLASSES)
@given(data=st.data())
def test_row_order_and_code_path_never_change_a_fit(name, data):
    hypotheses, table, _ = CLASSES[name]
    x, y = data.draw(tiny(table, most=14))
    options = data.draw(terms(y))
    fit = rc.erm(hypotheses, x, y, **options)
    assert rc.erm(hypotheses, rc.prepare(x), y, **options) == fit
    assert rc.erm_many(hypotheses, x[None], y, **options)[0] == fit
    order = np.array(data.draw(st.permutations(range(len(y)))))
    options["weight"] = options["weight"] and np.array(options["weight"])[order]
    assert rc.erm(hypotheses, x[order], y[order], **options) == fit


@pytest.mark.parametrize("name", CLASSES)
@given(data=st.data())
def test_maximize_and_supremum_match_brute_force(name, data):
    hypotheses, table, labellings = CLASSES[name]
    x, y = data.draw(tiny(table))
    pool = data.draw(st.sampled_from([[-2, -1, 1, 3], [-1, 0, 1], [-0.75, 0.125, 0.5, 0.0]]))
    gains = np.array(data.draw(st.lists(st.sampled_from(pool), min_size=len(y), max_size=len(y))))
    best = max(labellings(x), key=lambda h: gains @ h)
    rule, value = rc.maximize(hypotheses, x, gains)
    assert value == gains @ best == gains @ rule(x) == rc.supremum(hypotheses, x, gains)
    assert rc.maximize(hypotheses, rc.prepare(x), gains) == (rule, value)
    assert name not in CHAINS or tuple(rule(x)) == best


@pytest.mark.parametrize("heavy", [1e18, 1e150, 1e300])
@pytest.mark.parametrize("light", [1.0, 1e-20, 1e-320])
def test_light_rows_still_decide_beside_very_heavy_ones(heavy, light):
    weight = [heavy, 3 * light, 2 * light, 5 * light, light, heavy]
    fit = rc.erm(rc.Thresholds(), np.arange(6.0), [0, 1, 0, 0, 1, 1], weight=weight)
    assert (fit.cut, fit.loss, fit.fp) == (3.5, 3 * light, 0)
    assert rc.erm_many(rc.Thresholds(), np.arange(6.0), [[0, 1, 0, 0, 1, 1]], weight=weight)[0] == fit


@pytest.mark.parametrize("unit", [1e-320, 1e-300, 0.1, 1e300])
@pytest.mark.parametrize("balanced", [False, True])
def test_the_unit_of_weight_does_not_matter(unit, balanced):
    x, y, weight = np.arange(5.0), [0, 1, 0, 0, 1], np.array([1, 8, 2, 1, 4])
    fit = rc.erm(rc.Thresholds(), x, y, weight=weight * unit, balanced=balanced)
    assert fit.cut == (3.5 if balanced else 0.5)
    assert fit.risk == pytest.approx(1 / 3 if balanced else 3 / 16)


def test_costs_in_one_ratio_give_one_rule():
    x, y = np.arange(6.0), [0, 1, 0, 0, 0, 1]  # at 1:3 two cuts tie
    cuts = {rc.erm(rc.Thresholds(), x, y, cost_fp=a, cost_fn=b).cut for a, b in [(1, 3), (0.1, 0.3), (1 / 3, 1)]}
    assert cuts == {4.5}
    assert rc.erm(rc.Thresholds(), x, y, cost_fn=3.0000001).cut == 0.5
    assert rc.erm(rc.Thresholds(), x, y, cost_fn=1e300).cut == 0.5
    assert rc.erm(rc.Thresholds(), x, y, cost_fp=0).rule == rc.Constant(True)


def test_a_fit_reports_its_counts_and_keeps_no_rows():
    x = np.arange(10_000.0)
    fit = rc.erm(rc.Thresholds(), x, (x >= 6000) ^ (x % 100 == 50))
    assert (fit.tp, fit.fp, fit.tn, fit.fn, fit.loss, fit.m) == (3960, 40, 5940, 60, 100, 10_000)
    assert type(fit.loss) is int
    assert (fit.recall, fit.specificity, fit.precision) == (3960 / 4020, 5940 / 5980, 0.99)
    assert pickle.loads(pickle.dumps(fit)) == fit
    assert len(pickle.dumps(fit)) < 500
    with pytest.raises(AttributeError):
        fit.loss = 0


def test_breast_cancer_stump():
    data = load_breast_cancer(as_frame=True)
    fit = rc.erm(rc.Stumps(), data.data, data.target)
    assert (str(fit.rule), fit.loss) == ("worst radius <= 16.795", 44)
    assert (fit.predict(data.data.iloc[:, ::-1]) != data.target).sum() == 44


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [bool, np.int8, np.int64, float])
def test_finite_takes_the_first_best_column(order, dtype):
    rng = np.random.default_rng(0)
    x, y, weight = rng.random((200, 70)) < 0.5, rng.random(200) < 0.5, rng.integers(1, 9, 200)
    x = np.array(np.hstack([x, x]), dtype, order=order)
    losses = weight @ (x != y[:, None])
    fit = rc.erm(rc.Finite(), x, y, weight=weight)
    assert (fit.rule, fit.loss, fit.cut) == (rc.Column(losses.argmin()), losses.min(), None)


def test_finite_rules_get_their_own_x():
    frame = pd.DataFrame({"word": ["a", "bb", "ccc", None], "size": [3, 2, 1, 0]})
    rules = [rc.Threshold(2, column=1, name="size"), lambda rows: rows["word"].str.len() > 1]
    fit = rc.erm(rc.Finite(rules), frame, ["no", "yes", "yes", "no"], positive="yes", nan_policy="omit")
    assert (fit.rule, fit.loss, fit.omitted) == (rules[1], 0, 1)
    assert fit.predict(frame, missing="yes").tolist() == ["no", "yes", "yes", "yes"]
