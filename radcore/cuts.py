"""Cuts: where one goes between two values, and how it compares exactly with any dtype."""

import datetime
import math
from fractions import Fraction
from typing import Any

import numpy as np

from . import kernels
from .inputs.containers import Array, as_time
from .threads import interruptibly

Cut = Any  # a float, an int, a NumPy time or duration, or a datetime with a time zone

_FLOAT = np.dtype(np.float64)
_SECOND = 10**18
_ATTOSECONDS = {
    "W": 604800 * _SECOND, "D": 86400 * _SECOND, "h": 3600 * _SECOND, "m": 60 * _SECOND, "s": _SECOND,
    "ms": 10**15, "us": 10**12, "ns": 10**9, "ps": 10**6, "fs": 10**3, "as": 1,
}  # fmt: skip
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)


def cut_between(negative: Any, positive: Any, dtype: np.dtype, zoned: bool = False) -> Cut:
    """The cut between neighbouring values, given as numbers (ticks for times), on each side of a rule."""
    if dtype.kind == "f":
        return kernels.midpoint(negative, positive, dtype.itemsize)
    return from_number(_whole_midpoint(int(negative), int(positive)), dtype, zoned)


def cuts_between(negative: Array, positive: Array, dtype: np.dtype) -> Array:
    """`cut_between` for contiguous arrays of sort keys, as sort keys."""
    if dtype.kind != "f":
        return _whole_midpoint(negative, positive)
    between = np.empty(len(negative))
    interruptibly(len(between), kernels.midpoints, negative, positive, dtype.itemsize, between)
    return between


def _whole_midpoint(negative: Any, positive: Any) -> Any:
    """Rounded toward `positive`, with no sum that could overflow."""
    return (negative & positive) + (negative ^ positive) // 2 + ((negative ^ positive) & (positive > negative))


def from_number(number: Any, dtype: np.dtype, zoned: bool = False) -> Cut:
    """A column's value, given as a number (ticks for times), in the form that cuts have."""
    if dtype.kind not in "mM":
        return float(number) + 0.0 if dtype.kind == "f" else int(number)
    time = dtype.type(int(number), np.datetime_data(dtype)[0])
    return in_utc(time) if zoned else time


def in_utc(time: np.datetime64) -> datetime.datetime:
    """An instant that compares with time-zoned columns. Only pandas has one finer than a microsecond."""
    microseconds, rest = divmod(_attoseconds(time), _ATTOSECONDS["us"])
    if rest == 0:
        return _EPOCH + datetime.timedelta(microseconds=microseconds)
    import pandas

    return pandas.Timestamp(time, tz="UTC")


def as_cut(value: Any) -> Cut:
    """A user's cut in its standard form."""
    if type(value) is float and value == value:
        return value
    if isinstance(value, (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)) and value == value:
        time, zoned = as_time(value)
        unit = np.datetime_data(time.dtype)[0]
        if isinstance(time, np.datetime64):
            time = time.astype(f"M8[{unit if unit in _ATTOSECONDS else 'D'}]")
            return in_utc(time) if zoned else time
        if unit in _ATTOSECONDS:
            return time.astype(f"m8[{unit}]")
    elif isinstance(value, (int, np.integer, np.bool_)) and abs(int(value)) < 1e308:
        return int(value)
    elif isinstance(value, (float, np.floating)) and value == value:
        return float(value)
    raise ValueError(f"a cut must be a number, a time or a duration, not {value!r}")


def _attoseconds(time: Any) -> int:
    return int(time.astype(np.int64)) * _ATTOSECONDS[np.datetime_data(time.dtype)[0]]


def _family(kind: str, zoned: bool) -> str:
    times = "times with a time zone" if zoned else "times without a time zone"
    return {"M": times, "m": "durations"}.get(kind, "numbers")


def exact_value(cut: Cut) -> tuple[str | None, Any]:
    """What a cut compares with (None for an infinity: anything), and its exact value."""
    if isinstance(cut, (int, float)):
        return None if abs(cut) == math.inf else "numbers", cut
    time, zoned = as_time(cut)
    return _family(time.dtype.kind, zoned), _attoseconds(time)


def limit(cut: Cut, dtype: np.dtype, zoned: bool, upward: bool) -> Any:
    """The least value of `dtype` that is ≥ cut if `upward`, else the greatest ≤ cut; None if there is none.

    It is in the dtype of `comparable` values, so comparing with it is exact.
    """
    if type(cut) is float and dtype == _FLOAT:
        return cut
    family, value = exact_value(cut)
    if family not in (None, held := _family(dtype.kind, zoned)):
        raise TypeError(f"the rule compares {family}, but x holds {held}")
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            nearest = dtype.type(value)
            if float(nearest) < value if upward else float(nearest) > value:
                nearest = np.nextafter(nearest, dtype.type(math.inf if upward else -math.inf))
        return nearest
    if dtype.kind in "mM" and family is not None:
        value = Fraction(value, _ATTOSECONDS[np.datetime_data(dtype)[0]])
    span = np.iinfo(comparable(np.empty(0, dtype)).dtype.type)
    if value > span.max if upward else value < span.min:
        return None
    return span.dtype.type(math.ceil(max(value, span.min)) if upward else math.floor(min(value, span.max)))


def comparable(column: Array) -> Array:
    """A column as plain numbers, without a copy."""
    kind = column.dtype.kind
    return column.view(np.int64) if kind in "mM" else column.view(np.uint8) if kind == "b" else column


def show(cut: Cut) -> str:
    return cut.isoformat() if isinstance(cut, datetime.datetime) else str(cut)
