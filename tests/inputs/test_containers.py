import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow
import pytest
from scipy import sparse

import radcore as rc

H, X, Y = rc.Thresholds(), [7, 1, 4, 2], [1, 0, 1, 0]
BIG = [2**60 + value for value in (3, 0, 2, 1)]


def read_only(values):
    array = np.array(values)
    array.flags.writeable = False
    return array


def unaligned(values):
    return np.frombuffer(b"\0" + np.array(values, float).tobytes(), float, offset=1)


HOLDERS = {
    "tuple": tuple,
    "read-only": read_only,
    "unaligned": unaligned,
    "byte-swapped": lambda v: np.array(v, np.dtype(float).newbyteorder()),
    "byte-swapped int": lambda v: np.array(v, np.dtype(np.int32).newbyteorder()),
    "backwards": lambda v: np.array(v[::-1])[::-1],
    "long double": lambda v: np.array(v, np.longdouble),
    "objects": lambda v: np.array(v, object),
    "decimals": lambda v: [Decimal(item) for item in v],
    "column": lambda v: np.array(v)[:, None],
    "masked": lambda v: np.ma.array(v, mask=False),
    "series": pd.Series,
    "index": pd.Index,
    "nullable": lambda v: pd.array(v, "Int64"),
    "arrow": lambda v: pd.Series(v, dtype="float64[pyarrow]"),
    "categorical": lambda v: pd.Series(v, dtype="category"),
    "sparse series": lambda v: pd.Series(v, dtype=pd.SparseDtype(float, 0)),
    "frame": lambda v: pd.DataFrame({"a": v}),
    "polars": pl.Series,
    "polars frame": lambda v: pl.DataFrame({"a": v}),
}


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_any_container_gives_the_same_fit_and_is_left_alone(hold):
    given = [hold(values) for values in (X, Y, [1, 2, 0, 4])]
    before = repr(given)
    for hypotheses in (H, rc.Intervals(2)):
        fit = rc.erm(hypotheses, given[0], given[1], weight=given[2])
        assert str(fit.rule) in ("x >= 4.5", "x >= 5")  # as floats or as integers
        assert (fit.m, fit.tn, fit.predict(given[0]).tolist()) == (3, 6, [1, 0, 0, 0])
    assert repr(given) == before


@pytest.mark.parametrize(
    "x",
    [
        [*BIG, None],
        [*BIG, np.nan],
        [*BIG, pd.NA],
        [*BIG, np.ma.masked],
        np.ma.array([*BIG, 0], mask=[0, 0, 0, 0, 1]),
        pd.Series([*BIG, None], dtype="Int64"),
        pd.Series([*BIG, None], dtype="int64[pyarrow]"),
        pd.Series([*BIG, None], dtype="Int64").astype("category"),
        pl.Series([*BIG, None]),
        pl.Series([*BIG, None], dtype=pl.Int128),
        np.array([*BIG, "NaT"], "M8[ns]"),
        np.array([*BIG, "NaT"], ">m8[ns]"),
        pd.Series(np.array([*BIG, "NaT"], "M8[ns]")).dt.tz_localize("UTC"),
        pd.Series(np.array([*BIG, "NaT"], "M8[ns]")).astype("timestamp[ns][pyarrow]"),
        [*map(pd.Timestamp, BIG), pd.NaT],
        pl.Series([*BIG, None]).cast(pl.Duration("ns")),
        pl.Series([*(datetime.date(2031, 1, day) for day in X), None]),
        pl.Series([True, False, True, False, None]),
        pd.Series([*X, None], dtype="Float32"),
    ],
    ids=lambda x: f"{type(x).__name__}-{getattr(x, 'dtype', '')}",
)
def test_every_kind_of_gap_is_missing_and_rounds_nothing(x):
    with pytest.raises(ValueError, match=r"x has missing values .* in 1 row, first at row 4"):
        rc.erm(H, x, [*Y, 0])
    fit = rc.erm(H, x, [*Y, 0], nan_policy="omit")
    assert (fit.loss, fit.m, fit.omitted) == (0, 4, 1)
    assert fit.predict(x, missing=0).tolist() == [*Y, 0]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, lambda data: list(zip(*data.values()))])
def test_each_column_keeps_its_own_dtype(frame):
    x = frame({"noise": [0.5, 0.5, 0.25, 0.25], "id": BIG})
    fit = rc.erm(rc.Stumps(), x, Y)
    assert (fit.cut, fit.loss, fit.predict(x).tolist()) == (2**60 + 2, 0, Y)


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (["1", "2"], "text"),
        ([1, "2"], "text"),
        (pd.Series(["a", "b"]), "text"),
        (pd.DataFrame({"city": ["a", "b"]}), "column 'city' of x holds text"),
        ([1j, 2], "complex"),
        ([2**60 + 1, 0.5], "exactly"),
        ([2**63 + 1, -1], "exactly"),
        ([10**400, 1], "exactly"),
        ([Decimal("0.1"), 1], "exactly"),
        ([datetime.date(2031, 1, 1), 1], "only datetimes"),
        ([datetime.datetime(2031, 1, 1), pd.Timestamp(0, tz="UTC")], "time zone"),
        (np.array([1, 2], "m8[M]"), "fixed length"),
        ([[1, 2], [3]], "unequal lengths"),
        ([[1, 2], [3, 4]], "one column"),
        (np.ones((2, 1, 1)), "shape"),
        (np.ones((2, 0)), "no columns"),
        (3.0, "shape"),
        ({1, 2}, "not set"),
        (None, "not NoneType"),
        (sparse.eye(2), "sparse"),
        ([], "empty"),
        (np.broadcast_to(0.0, 2**31), "limit"),
        (np.broadcast_to(np.int8(0), 2**31), "limit"),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["a", "a"]), "more than one column named 'a'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_x_is_refused_with_its_cause(x, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.erm(H, x, [0, 1])


def test_prepared_data_is_a_copy():
    x = np.array(X, float)
    prepared = rc.prepare(x)
    x[:] = 0
    assert rc.erm(H, prepared, Y).cut == 3


@pytest.mark.parametrize(
    "x",
    [
        [np.datetime64("2020-01-01", "ns"), np.datetime64("9999-12-31")],
        [datetime.timedelta(1), datetime.timedelta.max],
        pyarrow.array([2**60, None]),
    ],
)
def test_what_numpy_would_silently_change_is_refused(x):
    with pytest.raises((ValueError, TypeError), match=r"no single unit|too long|Arrow"):
        rc.erm(H, x, [0, 1], nan_policy="omit")


@pytest.mark.parametrize("hold", [lambda x: x, pl.from_pandas, list, rc.prepare, lambda x: rc.prepare(list(x))])
def test_a_time_zone_reaches_users_rules_and_samples(hold):
    times = pd.Series(pd.to_datetime(X, unit="D", utc=True))
    rule = rc.Threshold(times[2])
    assert rc.erm(rc.Finite([rule, lambda x: [time >= times[0] for time in x]]), hold(times), Y).loss == 0
    x, y = rc.Population(hold(times), Y).sample(9, 0)
    assert [time >= times[2] for time in x] == y.tolist()


def test_a_prepared_frame_is_still_a_frame():
    prepared = rc.prepare(pd.DataFrame({"a": X, "b": Y}))
    assert rc.evaluate(lambda x: x["a"] > 3, prepared, Y).fit.loss == 0
    with pytest.raises(ValueError, match="indexes"):
        rc.evaluate(rc.Threshold(3, column=0, name="a"), prepared, pd.Series(Y, [3, 2, 1, 0]))


def test_a_named_rule_checks_a_lone_column():
    rule = rc.Threshold(3, column=1, name="a")
    assert rule(pd.Series(X, name="a")).tolist() == Y
    with pytest.raises(ValueError, match="named 'b'"):
        rc.Threshold(3, column=0, name="a")(pl.Series("b", X))
