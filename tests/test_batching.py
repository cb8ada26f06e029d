import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

import radcore as rc

from .cases import CLASSES, column


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("workers", [1, 2])
def test_leading_axes_broadcast(name, workers):
    hypotheses, table, _ = CLASSES[name]
    rng = np.random.default_rng(0)
    x = rng.integers(0, 30, (3, 1, 40, 2) if table else (3, 1, 40)).astype(float)
    x[1, 0, 5] = np.nan
    y, weight, cost = (rng.choice([-1, 1], (4, 40)), rng.integers(0, 3, (3, 4, 40)) / 10, np.array([1, 2, 0.3, 9]))
    for weighted in (False, True):
        options = {"balanced": weighted, "nan_policy": "omit"}
        fits = rc.erm_many(
            hypotheses, x, y, weight=weight if weighted else None, cost_fn=cost, workers=workers, **options
        )
        assert fits.shape == fits.risk.shape == (3, 4)
        for i, j in np.ndindex(3, 4):
            fit = rc.erm(
                hypotheses, x[i, 0], y[j], weight=weight[i, j] if weighted else None, cost_fn=cost[j], **options
            )
            assert fits[i, j] == fits[i][j] == fit
            assert (fits.loss[i, j], fits.risk[i, j]) == (fit.loss, fit.risk)
        assert pickle.loads(pickle.dumps(fits)) == fits


@pytest.mark.parametrize("m", [2000, 40_000])
@pytest.mark.parametrize("shape", ["uniform", "huge int64", "float32", "nanoseconds"])
def test_a_shared_x_with_problems_that_do_and_do_not_prune(m, shape):
    x = column(m, shape)[0]
    y = np.stack([column(m, shape, labels)[1] for labels in ("step", "alternating", "noise")])
    assert list(rc.erm_many(rc.Thresholds(), x, y)) == [rc.erm(rc.Thresholds(), x, row) for row in y]


def test_the_core_shape_is_never_squeezed():
    assert rc.erm_many(rc.Thresholds(), np.ones((5, 1)), np.ones((5, 1))).shape == (5,)
    assert rc.erm_many(rc.Thresholds(), np.ones((0, 3)), [0, 1, 1]).shape == (0,)
    assert rc.erm_many(rc.Thresholds(), [1, 2], [0, 1])[()].cut == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.ones((3, 2))}, "do not broadcast"),
        ({"y": [0, 1, 1]}, "unequal lengths"),
        ({"x": [[1, 2], [3, np.nan]]}, r"first at row 1 of problem \(1,\)"),
        ({"weight": [[1, 1], [0, 0]]}, "total weight is zero"),
        ({"cost_fp": [1, -1]}, "cost_fp"),
        ({"y": [[0, 1], [1, 1]], "balanced": True}, "both classes"),
    ],
)
def test_a_bad_problem_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        rc.erm_many(rc.Thresholds(), **{"x": [[1, 2], [3, 4]], "y": [0, 1], **change})


def test_a_label_on_a_row_without_weight_is_ignored():
    x, y = [1, 2, 3, 4], [0, 1, 1, 2]
    assert rc.erm_many(rc.Thresholds(), x, y, weight=[[1, 1, 1, 0], [1, 0, 1, 0]]).loss.tolist() == [0, 0]
    with pytest.raises(ValueError, match="third label"):
        rc.erm_many(rc.Thresholds(), x, y, weight=[[1, 1, 1, 0], [1, 0, 1, 1]])


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("m", [3, 300, 40_000])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_one_nan_in_a_stack_is_found_on_every_path(name, m, dtype):
    hypotheses, table, _ = CLASSES[name]
    x = np.random.default_rng(0).random((2, 3, m, 2) if table else (2, 3, m)).astype(dtype)
    x.reshape(-1)[-1] = np.nan
    with pytest.raises(ValueError, match=rf"x has missing .* 1 row, first at row {m - 1} of problem \(1, 2\)"):
        rc.erm_many(hypotheses, x, np.arange(m) % 2)
    with pytest.raises(ValueError, match="x has missing"):
        rc.erm_many(hypotheses, x, np.arange(m) % 2, cost_fp=np.ones((0, 1, 1)))


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("gap", ["x", "y", "weight", "zero", "no weights"])
def test_memory_order_changes_nothing(name, gap):
    (hypotheses, table, _), rng = CLASSES[name], np.random.default_rng(0)
    given = {"x": rng.random((3, 9, 2) if table else (3, 9)), "y": rng.random((3, 9)).round()}
    given |= {} if gap == "no weights" else {"weight": rng.random((3, 9))}
    given[{"zero": "weight", "no weights": "x"}.get(gap, gap)][1, 4] = 0 if gap == "zero" else np.nan
    turned = {key: np.asfortranarray(values) for key, values in given.items()}
    assert rc.erm_many(hypotheses, **turned, nan_policy="omit") == rc.erm_many(hypotheses, **given, nan_policy="omit")


@pytest.mark.parametrize("y", [[False, True], [0, 1], [0, 7]])
def test_the_label_of_a_row_without_weight_is_not_seen(y):
    problem = rc.Thresholds(), [1, 2], np.array(y)
    many, one = rc.erm_many(*problem, weight=[1, 0], positive=1.0)[()], rc.erm(*problem, weight=[1, 0], positive=1.0)
    assert repr(many) == repr(one)


_DAYS = pd.date_range("2020", periods=4)
_HUGE = [2**60 + i for i in range(4)]
_ZONED = pl.Series(_DAYS.to_numpy()).dt.replace_time_zone("Asia/Tokyo")
_TABLE = {"a": [0.1, 0.2, 0.6, 0.8], "b": [8, 6, 2, 1]}
LISTS = {
    "large integers with a null": [pl.Series([_HUGE[0], None, *_HUGE[2:]]), pl.Series(_HUGE)],
    "zoned": [_ZONED, _ZONED.reverse()],
    "zoned and naive": [_ZONED, pd.Series(_DAYS)],
    "several dtypes": [pd.Series([1, 2, 5, 9]), np.array([0.5, np.nan, 2, 3], np.float32)],
    "floats with a gap": [pd.Series([1, np.nan, 5, 9]), pd.Series([4, 3, None, 1], dtype="Float64")],
    "frames with large integers": [kind({"t": _HUGE, "b": [0.5] * 4}) for kind in (pd.DataFrame, pl.DataFrame)],
    "frames with times": [pl.DataFrame({"t": _ZONED, "b": [0.5] * 4})] * 2,
    "frames alike": [pd.DataFrame(_TABLE), pd.DataFrame(_TABLE) * 3],
    "frames in another order": [pd.DataFrame(_TABLE), pd.DataFrame(_TABLE)[["b", "a"]]],
}


@pytest.mark.parametrize("name", LISTS)
@pytest.mark.parametrize("nested", [False, True])
def test_each_series_or_frame_of_a_list_is_read_as_erm_reads_it(name, nested):
    items, y = LISTS[name], [[0, 0, 1, 1], [1, 1, 1, 0]]
    hypotheses = rc.Stumps() if name.startswith("frames") else rc.Thresholds("both")
    fits = rc.erm_many(hypotheses, [[item] for item in items] if nested else items, y, nan_policy="omit")
    assert fits.shape == (2, 2)[: 1 + nested]
    for key in np.ndindex(fits.shape):
        fit = rc.erm(hypotheses, items[key[0]], y[key[-1]], nan_policy="omit")
        assert (fits[key], repr(fits[key].rule), fits.loss[key]) == (fit, repr(fit.rule), 0)


def test_lists_of_series_name_their_faults():
    whole, y = pl.Series([1, 2, 3]), [0, 1, 1]
    with pytest.raises(ValueError, match=r"row 1 of problem \(1,\)"):
        rc.erm_many(rc.Thresholds(), [whole, pl.Series([1, None, 3])], y)
    for ragged in ([whole, whole[:2]], [[whole], [whole, whole]], [whole, 3]):
        with pytest.raises(ValueError, match="unequal lengths"):
            rc.erm_many(rc.Thresholds(), ragged, y)


def test_rows_given_as_series_are_not_rounded():
    rows = [pl.Series([value, None if i == 1 else 0]) for i, value in enumerate(_HUGE)]
    assert rc.erm(rc.Stumps(), rows, [0, 0, 0, 1], nan_policy="omit").cut == _HUGE[3]


def test_indexes_are_checked_problem_by_problem():
    x, y, turn = pd.Series([1.0, 2, 3, 4]), pd.Series([0, 0, 1, 1]), slice(None, None, -1)
    wide_x, wide_y = pd.DataFrame([x, x]), pd.DataFrame([y, y])
    for given in (
        {"x": [x, x], "y": y[turn]},
        {"x": x, "y": [y, y[turn]]},
        {"x": x.to_numpy(), "y": [y, y], "weight": [[x], [x[turn]]]},
        {"x": wide_x, "y": y[turn]},
        {"x": x[turn], "y": wide_y},
        {"x": wide_x, "y": wide_y[turn]},
        {"x": x[turn], "y": [wide_y] * 3},
    ):
        with pytest.raises(ValueError, match="indexes"):
            rc.erm_many(rc.Thresholds(), **given)
    for given in (([x, x[turn]], [y, y[turn]]), (wide_x, y), (x, wide_y), (wide_x, wide_y), ([x, x], [wide_y] * 3)):
        assert not rc.erm_many(rc.Thresholds(), *given).loss.any()


@pytest.mark.parametrize("cost", [Fraction(1, 4), 2**40, 2**70])
def test_any_cost_that_erm_takes(cost):
    fits = rc.erm_many(rc.Thresholds(), [1, 2, 3], [1, 0, 0], cost_fn=cost)
    assert fits.loss == min(cost, 2)
    with pytest.raises(TypeError, match="holds one fit"):
        list(fits)
