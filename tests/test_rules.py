import datetime
import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import radcore as rc

from .cases import SHAPES, column

UTC = datetime.timezone.utc


def cut_of(low, high, dtype=float, direction="above"):
    y = [0, 1] if direction == "above" else [1, 0]
    return rc.erm(rc.Thresholds(direction), np.array([low, high], dtype), y).cut


@pytest.mark.parametrize(
    ("low", "high", "dtype", "above", "below"),
    [
        (0.1, 0.2, float, 0.15, 0.15),
        (0.1, 0.2, np.float32, 0.15, 0.15),
        (16.77, 16.82, np.float32, 16.795, 16.795),
        (-1.1, 1.2, float, 0.05, 0.05),
        (4e-12, 6e-12, float, 5e-12, 5e-12),
        (0.5, 0.5 + 2**-53, float, 0.5 + 2**-53, 0.5),
        (1, 1 + 2**-23, np.float32, 1 + 2**-23, 1),
        (3, math.inf, float, math.inf, 3),
        (-math.inf, math.inf, float, math.inf, -math.inf),
        (2, 5, int, 4, 3),
        (-5, -2, np.int8, -3, -4),
        (2**63 - 2, 2**63 - 1, np.int64, 2**63 - 1, 2**63 - 2),
        (0, 2**64 - 1, np.uint64, 2**63, 2**63 - 1),
        (False, True, bool, 1, 0),
        ("2031-01-01", "2031-01-04", "M8[D]", np.datetime64("2031-01-03"), np.datetime64("2031-01-02")),
        (1, 2, "m8[ns]", np.timedelta64(2, "ns"), np.timedelta64(1, "ns")),
    ],
)
def test_where_the_cut_goes(low, high, dtype, above, below):
    assert (cut_of(low, high, dtype), cut_of(low, high, dtype, "below")) == (above, below)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@given(data=st.data())
def test_every_form_of_a_cut_separates_its_neighbours(dtype, data):
    floats = st.floats(width=np.finfo(dtype).bits, allow_nan=False)
    low = high = dtype(data.draw(floats))
    with np.errstate(over="ignore"):
        for _ in range(data.draw(st.integers(0, 3))):
            high = np.nextafter(high, dtype(np.inf))
    x = np.sort(np.array([low, high if high != low else data.draw(floats)], dtype))
    assume(x[0] != x[1])
    for y in ([False, True], [True, False]):
        rule = rc.erm(rc.Thresholds("both"), x, y).rule
        assert rule(x).tolist() == rule(x.astype(float)).tolist() == y
        assert eval(str(rule), {"x": x, "inf": math.inf}).tolist() == y
        assert rc.rule_from_json(rule.to_json()) == rule


NUMBERS = [-math.inf, -(2**63) - 1, -129, -0.5, 0, 0.1, 1, 255.5, 2**24 + 1, 2**53 + 1, 2**63, 1e39, math.inf]


@pytest.mark.parametrize("dtype", [bool, "i1", "u1", ">i4", "i8", "u8", "f2", "f4", ">f8"])
@pytest.mark.parametrize("cut", NUMBERS)
def test_rules_compare_exact_values(dtype, cut):
    with np.errstate(all="ignore"):
        whole = np.array([-(2**63), -128, -1, 0, 1, 255, 2**24, 2**53, 2**53 + 1, 2**63 - 1]).astype(dtype)
        x = np.append(whole, np.array([0.1, np.inf]).astype(dtype)) if whole.dtype.kind == "f" else whole
    assert rc.Threshold(cut)(x).tolist() == [value >= cut for value in x.tolist()]
    assert rc.Threshold(cut, "below")(x).tolist() == [value <= cut for value in x.tolist()]
    assert rc.IntervalUnion([(cut, cut)])(x).tolist() == [value == cut for value in x.tolist()]


def test_times_compare_across_units_without_overflow():
    rule = rc.Threshold(np.datetime64("2031-07-03T00:00:00.000000001"))
    assert rule(np.array(["1000-01-01", "2031-07-03", "2031-07-04", "9000-01-01"], "M8[D]")).tolist() == [0, 0, 1, 1]
    assert rule(np.array(["2031-07", "2031-08"], "M8[M]")).tolist() == [0, 1]
    assert not rc.Threshold(np.datetime64("9000-01-01"))(np.array(["2200-01-01"], "M8[ns]")).any()
    assert rc.Threshold(np.timedelta64(90, "m"))(np.array([1, 2], ">m8[h]")).tolist() == [0, 1]


@pytest.mark.parametrize("step", ["1h", "1ns"])
def test_a_zoned_cut_is_an_instant(step):
    x = pd.Series(pd.date_range("2031-03-30", periods=4, freq=step, tz="Europe/Paris", unit="ns"))
    fit = rc.erm(rc.Thresholds(), x, [0, 0, 1, 1])
    stored = rc.rule_from_json(fit.rule.to_json())
    for called in (x >= fit.cut, stored(x.dt.tz_convert("Asia/Tokyo")), stored(pl.from_pandas(x)), stored(list(x))):
        assert called.tolist() == [0, 0, 1, 1]
    for other in (x.dt.tz_localize(None), [1.0]):
        with pytest.raises(TypeError, match="with a time zone"):
            fit.rule(other)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("hypotheses", [rc.Stumps(), rc.Intervals(12), rc.AllFunctions()], ids=repr)
def test_rules_survive_storage(shape, hypotheses):
    x, y = column(100, shape)
    fit = rc.erm(hypotheses, x, y)
    json.loads(fit.rule.to_json(), parse_constant=pytest.fail)
    for copy in (rc.rule_from_json(fit.rule.to_json()), pickle.loads(pickle.dumps(fit.rule))):
        assert (copy, hash(copy), str(copy)) == (fit.rule, hash(fit.rule), str(fit.rule))
        assert (copy(x) != y).sum() == fit.loss


# Format 1, as released. Never edit these: every later release must read them.
FORMAT_1 = {
    '{"format": 1, "rule": "constant", "value": true}': rc.Constant(True),
    '{"format": 1, "rule": "column", "column": 2, "name": "é"}': rc.Column(2, "é"),
    '{"format": 1, "rule": "threshold", "cut": 0.15, "direction": "below", "column": 3, "name": "a"}': (
        rc.Threshold(0.15, "below", 3, "a")
    ),
    '{"format": 1, "rule": "intervals", "intervals": [[{"float": "-inf"}, {"int": "9007199254740993"}]]}': (
        rc.IntervalUnion([(-math.inf, 2**53 + 1)])
    ),
    '{"format": 1, "rule": "intervals", "intervals": [[{"datetime": "2031-07-03", "unit": "D"}, {"float": "inf"}]]}': (
        rc.IntervalUnion([(np.datetime64("2031-07-03"), math.inf)])
    ),
    '{"format": 1, "rule": "threshold", "cut": {"utc": "2031-07-03T00:00:00.000000", "unit": "us"}, '
    '"direction": "above", "column": null, "name": null}': rc.Threshold(datetime.datetime(2031, 7, 3, tzinfo=UTC)),
    '{"format": 1, "rule": "threshold", "cut": {"timedelta": "-5", "unit": "ms"}, '
    '"direction": "above", "column": null, "name": null}': rc.Threshold(np.timedelta64(-5, "ms")),
    '{"format": 1, "rule": "lookup", "columns": [{"dtype": "int16", "values": [1, 5]}], "names": ["a"], '
    '"zoned": []}': rc.Lookup((np.array([1, 5], np.int16),), ("a",)),
}


@pytest.mark.parametrize(("text", "rule"), FORMAT_1.items())
def test_format_1_opens_and_is_written(text, rule):
    assert rc.rule_from_json(text) == rule
    assert json.loads(rule.to_json()) == json.loads(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"format": 2, "rule": "constant", "value": true}',
        '{"format": 1, "rule": "tree"}',
        '{"format": 1, "rule": "constant", "value": "no"}',
        '{"format": 1, "rule": "threshold", "cut": 1}',
        '{"format": 1, "rule": "threshold", "cut": NaN, "direction": "above"}',
        '{"format": 1, "rule": "intervals", "intervals": [[2, 1]]}',
    ],
)
def test_a_damaged_rule_is_refused(text):
    with pytest.raises(ValueError):
        rc.rule_from_json(text)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_named_rule_reads_only_its_own_column(frame):
    rule = rc.erm(rc.Stumps(), frame({"a": [1, 1], "b": [1.0, 2.0]}), [0, 1]).rule
    assert str(rule) == "b >= 1.5"
    assert rule(frame({"b": [3, 0], "a": [None, 1], "c": ["x", "y"]})).tolist() == [1, 0]
    assert rule([[np.nan, 3]]).tolist() == [1]
    with pytest.raises(ValueError, match="no column named 'b'"):
        rule(frame({"a": [1], "c": [1]}))
    with pytest.raises(ValueError, match="reads column 1"):
        rule([1, 2])


@pytest.mark.parametrize(
    "rule", [rc.Constant(True), rc.Threshold(0), rc.IntervalUnion([(0, 2)]), rc.Column(0), rc.Lookup(([1],))], ids=str
)
def test_a_missing_value_needs_a_prediction(rule):
    with pytest.raises(ValueError, match="first at row 1; pass missing="):
        rule([1, None])
    assert rule([1, None], missing=False).tolist() == [1, 0]
    assert rule([None], missing=True).tolist() == [1]
    assert rule([]).shape == (0,)


def test_the_memoriser_matches_exact_values():
    rule = rc.erm(rc.AllFunctions(), [[2**53 + 1, 1], [7, 2], [7, 3]], [1, 1, 0]).rule
    assert rule(np.array([[2.0**53, 1], [7, 2], [7, 1]])).tolist() == [0, 1, 0]
    assert rule([[Fraction(7), 2]]).tolist() == [1]


@pytest.mark.parametrize("m", [63, 64, 65, 127, 4095, 4096, 4097, 5000])
@pytest.mark.parametrize("cut", [0.0, 0.5, np.inf, -np.inf])
def test_a_long_column_is_compared_and_screened_to_its_last_row(m, cut):
    x = np.random.default_rng(m).choice([-np.inf, -1, -0.0, 0.0, 0.5, np.finfo(float).max, np.inf], m)
    for rule, expected in ((rc.Threshold(cut), x >= cut), (rc.Threshold(cut, "below"), x <= cut)):
        assert rule(x).tobytes() == expected.tobytes()
        y = np.arange(m) % 3 == 1
        fit = rc.evaluate(rule, x, y).fit
        assert [fit.tn, fit.fn, fit.fp, fit.tp] == np.bincount(2 * expected + y, minlength=4).tolist()
        for row, nan in ((0, np.nan), (m - 1, -np.nan), (m // 2, np.int64(0x7FF0000000000001).view(float))):
            gap = np.where(np.arange(m) == row, nan, x)
            with pytest.raises(ValueError, match=f"first at row {row};"):
                rule(gap)
            with pytest.raises(ValueError, match=f"first at row {row};"):
                rc.evaluate(rule, gap, expected)
