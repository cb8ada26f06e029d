import math
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import radcore as rc
from radcore.guarantees import wording

from .. import oracles
from ..cases import CLASSES, SHAPES, column, tiny
from ..classes.test_custom import AboveByBruteForce

H = rc.Thresholds()


@pytest.mark.parametrize("name", CLASSES)
@given(data=st.data())
def test_any_tiny_sample_gets_a_sane_certificate(name, data):
    hypotheses, table, _ = CLASSES[name]
    x, y = data.draw(tiny(table))
    options = {
        "cost_fn": data.draw(st.sampled_from([1, 0, 9.5])),
        "balanced": len(set(y)) == 2 and data.draw(st.booleans()),
    }
    found = rc.certify(hypotheses, x, y, method=data.draw(st.sampled_from(["best", "rademacher"])), rng=0, **options)
    largest = (1 + options["cost_fn"]) / 2 if options["balanced"] else max(1, options["cost_fn"])
    assert found.fit == rc.erm(hypotheses, x, y, **options)
    assert found.fit.risk <= found.risk_upper <= largest
    assert 0 <= found.excess_upper <= found.risk_upper
    assert found.vacuous == (found.risk_upper == largest) == ("vacuous" in str(found))


@pytest.mark.parametrize("shape", SHAPES)
def test_the_cut_interval_is_in_the_terms_of_x(shape):
    x, y = column(3000, shape)
    found = rc.certify(H, x, y)
    assert pickle.loads(pickle.dumps(found)) == found
    assert len(pickle.dumps(found)) < 1500
    assert "A best cut lies in [" in str(found)
    if found.fit.cut is not None:
        assert (rc.IntervalUnion([found.cut_interval])([found.fit.cut])).all()


def test_the_notes_route():
    x, y = column(1000)
    t = math.log(2 / 0.05)
    found = rc.certify(H, x, y, method="rademacher")
    assert found.risk_upper == pytest.approx(found.fit.risk + rc.max_rademacher(H, 1000) + math.sqrt(t / 2000))
    assert found.excess_upper == pytest.approx(rc.max_rademacher(H, 1000) + math.sqrt(2 * t / 1000))
    own = rc.certify(AboveByBruteForce(), x[:200].round(1), y[:200], rng=0)
    width = rc.rademacher(H, x[:200].round(1)).value + math.sqrt(2 * (1 + 1 / 1024) * t / 200)
    assert (own.method, own.risk_upper - own.fit.risk) == ("rademacher", pytest.approx(width, abs=0.005))


def test_stumps_anchor_only_where_one_chain_stands_out():
    x, y = column(5000)
    noise = np.random.default_rng(1).random(5000)
    clear, twins = (rc.certify(rc.Stumps(), np.stack([other, -x], axis=1), y) for other in (noise, x))
    assert (clear.method, clear.cut_interval[0] < -0.6 < clear.cut_interval[1]) == ("anchored", True)
    assert (twins.method, twins.cut_interval) == ("brackets", None)


def test_a_list_chooses_the_number_of_intervals():
    x, y = rc.Piecewise([0.2, 0.4, 0.6, 0.8], [0.1, 0.9, 0.1, 0.9, 0.1]).sample(3000, 0)
    found = rc.certify([rc.Intervals(k) for k in range(1, 6)], x, y)
    assert (found.hypotheses, found.delta) == (rc.Intervals(2), 0.05)
    assert found.risk_upper == rc.certify(rc.Intervals(2), x, y, delta=0.01).risk_upper


@pytest.mark.parametrize("name", ["above", "below", "both", "stumps"])
@pytest.mark.parametrize("seed", range(15))
def test_a_floor_gives_the_best_rule_that_is_sure_to_meet_it(name, seed):
    hypotheses, table, labellings = CLASSES[name]
    rng = np.random.default_rng(seed)
    x, y = rng.integers(0, 12, (60, 2) if table else 60), rng.random(60) < 0.45
    level = 0.8 * 0.3 / {"both": 2, "stumps": 4}.get(name, 1)
    allowed = [h for h in labellings(x) if binom.cdf((y & ~np.array(h)).sum(), y.sum(), 0.4) <= level]
    found = rc.certify(hypotheses, x, y, delta=0.3, recall=0.6, cost_fp=2)
    assert tuple(found.fit.rule(x)) == min(allowed, key=lambda h: oracles.loss(h, y, cost_fp=2))
    assert found.recall_lower >= 0.6
    assert found.excess_upper is found.specificity_lower is None


def test_too_few_rows_says_how_many_are_needed():
    def attempt(positives):
        return rc.certify(H, range(50 + positives), [0] * 50 + [1] * positives, recall=0.95)

    with pytest.raises(rc.TooFewRows, match="needs at least 63 positive rows, but there are 62"):
        attempt(62)
    assert attempt(63).fit.cut == 50


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"delta": 0}, "delta"),
        ({"delta": 5}, "delta"),
        ({"delta": 1e-170}, "limit"),
        ({"delta": math.nan}, "delta"),
        ({"recall": 1}, "recall"),
        ({"recall": 0.9, "specificity": 0.9}, "no rule is sure"),
        ({"method": "tight"}, "method"),
        ({"weight": 1}, "weight"),
        ({"hypotheses": []}, "empty"),
        ({"hypotheses": rc.Intervals(), "recall": 0.5}, "needs Thresholds"),
    ],
)
def test_bad_requests(change, message):
    x, y = column(500)
    with pytest.raises((ValueError, TypeError), match=message):
        rc.certify(**{"hypotheses": H, "x": x, "y": y, **change})


def test_sentences_round_the_safe_way():
    x, y = column(10_000)
    found = rc.certify(H, np.append(x, np.nan), np.append(y, True), nan_policy="omit", delta=1 / 30)
    text = str(found)
    risk, excess, low, high = map(
        float, re.search(r"most (.*?)%.*than (.*?) points.*\[(.*), (.*)\]", text, re.S).groups()
    )
    assert found.risk_upper <= risk / 100 < found.risk_upper + 0.001
    assert found.excess_upper <= excess / 100 < 1.1 * found.excess_upper
    assert found.cut_interval[0] - 0.001 < low <= found.cut_interval[0] < found.cut_interval[1] <= high
    assert "96.666% confidence" in text
    assert "independent" in text
    assert "complete (1 with missing" in text
    assert wording.confidence(1e-9) == "99.9999999%"
    assert wording.interval(1e9 + 0.12345, 1e9 + 0.12661) == "[1000000000.1234, 1000000000.1267]"


def test_a_vacuous_certificate_says_what_would_help():
    x, y = column(8, labels="noise")
    found = rc.certify(rc.Intervals(3), x, y)
    assert found.vacuous
    assert f"about {found.rows_needed} rows would help" in str(found)
    assert not rc.certify(rc.Intervals(3), *column(found.rows_needed, labels="noise")).vacuous
    assert rc.certify(rc.AllFunctions(), *column(500), rng=0).rows_needed is None


def test_evaluate_is_clopper_pearson_and_reads_only_the_rules_column():
    frame, y = pd.DataFrame({"note": [None] * 100, "a": range(100)}), ["no"] * 40 + ["yes"] * 60
    fit = rc.erm(rc.Stumps(), pd.DataFrame({"a": [0, 100]}), ["no", "yes"], positive="yes")
    found = rc.evaluate(fit, frame, y)
    assert (found.fit.fn, found.risk_upper) == (10, rc.bounds.binomial_upper(10, 100, 0.05))
    assert rc.evaluate(lambda rows: rows["a"] >= 50, frame[["a"]], y, positive="yes").risk_upper == found.risk_upper


def test_groups_share_delta_and_mark_the_small():
    x, y = column(2003)
    x[[0, 1, 2002]] = np.nan
    groups = pd.Series(["a", "b"] * 1000 + ["tiny", None, "gone"])
    found = rc.certify_groups(H, x, y, groups, recall=0.7, nan_policy="omit")
    assert list(found) == ["a", "b", "gone", "tiny"]
    assert found["a"] == rc.certify(H, x[:2000:2], y[:2000:2], delta=0.05 / 4, recall=0.7, nan_policy="omit")
    assert found["tiny"] is found["gone"] is None
    assert "needs at least 13 positive rows" in found.uncertified["tiny"]
    assert found.to_frame()["certified"].tolist() == [True, True, False, False]
    assert pickle.loads(pickle.dumps(found)) == found
    assert "tiny: Not certified" in str(found)
    assert list(rc.certify_groups(H, [1, 2, 3], [0, 1, 1], [5, 5, 6], balanced=True).uncertified) == [6]
    with pytest.raises(ValueError, match="groups has missing"):
        rc.certify_groups(H, [1, 2], [0, 1], ["a", None])


def test_sample_size():
    m = rc.sample_size(H, 0.05, 0.05)
    cells = np.ceil(8 * np.sqrt(n := np.array([m - 1, m])))
    assert list(np.sqrt(np.log(40 * cells) / 2 / n) + 1 / cells + np.sqrt(np.log(40) / 2 / n) <= 0.05) == [False, True]
    assert rc.sample_size(rc.Finite(), 0.1, 0.05, d=50) == math.ceil(200 * math.log(1000))
    assert m < rc.sample_size(rc.Intervals(), 0.05, 0.05) < rc.sample_size(rc.Intervals(9), 0.05, 0.05)
    assert rc.sample_size(rc.Stumps(), 1e-6, 0.05, d=3) > 10**12
    with pytest.raises(ValueError, match="no number of rows"):
        rc.sample_size(rc.AllFunctions(), 0.5, 0.05)


@pytest.mark.parametrize("m", [1, 2048, 70_001])
@pytest.mark.parametrize("direction", ["above", "below"])
@pytest.mark.parametrize("shape", ["few values", "infinities", "float32", "strided", "byte-swapped"])
def test_evaluate_counts_a_thresholds_errors_and_finds_a_nan(m, direction, shape):
    x, y = column(m, shape)
    for cut in (0.25, 0.5, 0, np.inf, -np.inf):
        called = x >= cut if direction == "above" else x <= cut
        fit = rc.evaluate(rc.Threshold(cut, direction), x, y).fit
        assert [fit.tn, fit.fn, fit.fp, fit.tp] == np.bincount(2 * called + y, minlength=4).tolist()
    x[-1] = np.nan
    for rule in (rc.Threshold(0.5, direction), rc.Constant(True), np.isfinite):
        with pytest.raises(ValueError, match=f"x has missing .* first at row {m - 1}"):
            rc.evaluate(rule, x, y)


def test_one_row_reads_as_one():
    text = str(rc.certify(H, [1, np.nan], [0, 1], nan_policy="omit"))
    assert "new rows are drawn like this one and complete (1 with missing values was omitted)." in text


def test_evaluate_does_not_guess_whether_a_function_answers_in_labels():
    x, y = np.arange(4.0), np.array([0, 0, 1, 1])
    fit = rc.erm(rc.Thresholds("both"), x, y, positive=0)
    with pytest.raises(ValueError, match="could be labels"):
        rc.evaluate(fit.predict, x, y, positive=0)
    assert rc.evaluate(lambda rows: fit.predict(rows) == 0, x, y, positive=0).fit.loss == 0
    in_integers = rc.erm(rc.Finite([lambda rows: (rows < 2) * 1]), x, y, positive=0)
    assert rc.evaluate(in_integers, x, y).fit.loss == 0
    with pytest.raises(ValueError, match="return True where"):
        rc.evaluate(lambda rows: fit.predict(rows) + 1, x, y + 1, positive=2)
    with pytest.raises(ValueError, match="a rule's result has missing values"):
        rc.evaluate(lambda rows: rows * np.nan, x, y)
    with pytest.raises(ValueError, match="one of the labels"):
        fit.predict(x, missing=pd.NA)
