import numpy as np
import pandas as pd
import polars as pl
import pytest

import radcore as rc

H, X = rc.Thresholds(), [0.1, 0.3, 0.6, 0.9]


@pytest.mark.parametrize(
    ("y", "positive"),
    [
        ([False, False, True, True], None),
        ([True, True, False, False], False),
        ([0.0, 0.0, 1.0, 1.0], None),
        (np.array([-1, -1, 1, 1], np.int8), None),
        ([1, 1, 0, 0], 0),
        ([2, 2, 1, 1], np.int64(1)),
        (["sound", "sound", "cracked", "cracked"], "cracked"),
        (pd.Series(["b", "b", "a", "a"], dtype="category"), "a"),
        (pd.Series([False, False, True, True], dtype="boolean"), None),
        (pl.Series(["no", "no", "yes", "yes"], dtype=pl.Categorical), "yes"),
        (np.array([0, 0, "x", "x"], object), "x"),
    ],
)
def test_predictions_come_in_the_callers_labels(y, positive):
    fit = rc.erm(H, X, y, positive=positive)
    assert (fit.cut, fit.loss, fit.predict(X).tolist()) == (0.45, 0, list(y))


@pytest.mark.parametrize(
    ("label", "positive", "value"),
    [(0, None, False), (1, None, True), (-1, None, False), ("a", "a", True), ("a", "b", False), (0, 0, True)],
)
def test_one_class_alone(label, positive, value):
    fit = rc.erm(H, X, [label] * 4, positive=positive)
    assert (fit.rule, fit.loss, fit.predict(X).tolist()) == (rc.Constant(value), 0, [label] * 4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [0, 1, 2, 1]}, "third label, 2"),
        ({"y": [-1, 0, 1, 1]}, "third label"),
        ({"y": [1, 1, 2, 2]}, "positive="),
        ({"y": ["a"] * 4}, "positive="),
        ({"positive": 2}, "positive=2 is not among"),
        ({"y": [1] * 4, "positive": "1"}, "not among"),
        ({"y": [0, np.nan, None, 1]}, "y has missing .* 2 rows, first at row 1"),
        ({"y": ["a", np.nan, "b", "b"], "positive": "a"}, "y has missing"),
        ({"y": [0, 1]}, "unequal lengths: 4 and 2"),
        ({"y": np.ones((4, 2))}, "y must have shape"),
        ({"y": [None] * 4, "nan_policy": "omit"}, "no rows are left"),
        ({"weight": [1, -2, 1, 1]}, "negative at row 1"),
        ({"weight": [1, 1, np.inf, 1]}, "infinite at row 2"),
        ({"weight": [1, 1, np.nan, 1]}, "weight has missing"),
        ({"weight": [0] * 4}, "total weight is zero"),
        ({"weight": [1e308] * 4}, "overflows"),
        ({"weight": list("abcd")}, "weight holds text; it must hold real numbers$"),
        ({"weight": 2}, "weight must have shape"),
        ({"cost_fp": -1}, "cost_fp"),
        ({"cost_fn": np.nan}, "cost_fn"),
        ({"cost_fn": "2"}, "cost_fn"),
        ({"cost_fp": 0, "cost_fn": 0}, "both zero"),
        ({"y": [1] * 4, "balanced": True}, "both classes"),
        ({"nan_policy": "drop"}, "nan_policy"),
        ({"balanced": "False"}, "True or False"),
        ({"weight": "balanced"}, "balanced=True"),
        ({"cost_fn": 10**400}, "cost_fn"),
        ({"positive": pd.NA}, "one label"),
        ({"x": pd.Series(X), "y": pd.Series([1, 1, 0, 0], [3, 2, 1, 0])}, "indexes of x and y differ"),
        ({"y": pd.Series([0, 0, 1, 1]), "weight": pd.Series(1, list("abcd"))}, "indexes of y and weight"),
        ({"hypotheses": rc.Thresholds}, "instance"),
        ({"hypotheses": X}, "hypothesis class"),
        ({"hypotheses": rc.Finite()}, "each 0 or 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.erm(**{"hypotheses": H, "x": X, "y": [0, 0, 1, 1], **change})


def test_a_zero_weight_is_no_row_at_all():
    fit = rc.erm(H, [0.1, 0.2, 0.45, np.nan, 0.8], [0, 0, 1, 7, 1], weight=[1, 1, 0, 0, 1])
    assert fit == rc.erm(H, [0.1, 0.2, 0.8], [0, 0, 1])


@pytest.mark.parametrize("gains", [[1, 2, 3], [1, 2, 3, np.nan], [1, 2, 3, np.inf], [1e308] * 4, list("abcd")])
def test_bad_gains_are_refused(gains):
    for verb in (rc.maximize, rc.supremum):
        with pytest.raises((ValueError, TypeError), match="gains"):
            verb(H, X, gains)


@pytest.mark.parametrize("make", [lambda: rc.Thresholds("up"), lambda: rc.Intervals(0), lambda: rc.Finite([])])
def test_bad_classes_are_refused(make):
    with pytest.raises(ValueError):
        make()
