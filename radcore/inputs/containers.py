"""Lists, arrays, pandas and Polars objects as NumPy arrays, without rounding and where possible without a copy."""

import datetime
import numbers
import sys
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Name = str | int

_PLAIN = frozenset([np.ndarray, list, int, float, type(None)])
_SCALARS = frozenset([bool, int, float, str, type(None)])
_SHORT = 2**14
_WHOLE_FLOATS = 2**53  # every integer up to here is a float64


class Raw(NamedTuple):
    """Values, the entries that their container marks as missing, and whether times are UTC instants."""

    values: Array
    masked: Array | None = None
    zoned: bool = False


def _is(data: Any, library: str, *kinds: str) -> bool:
    """Whether `data` is one of a library's types. A library that is not loaded cannot have made it."""
    module = None if type(data) in _PLAIN else sys.modules.get(library)
    return module is not None and isinstance(data, tuple(getattr(module, kind) for kind in kinds))


def is_frame(data: Any) -> bool:
    return _is(data, "pandas", "DataFrame") or _is(data, "polars", "DataFrame")


def is_series(data: Any) -> bool:
    return _is(data, "pandas", "Series") or _is(data, "polars", "Series")


def members(data: Any, name: str) -> Array | None:
    """The items of nested lists as an array of objects, if they include Series or frames."""
    shape, level = [], data
    while isinstance(level, (list, tuple)) and level:
        shape.append(len(level))
        if any(is_series(item) or is_frame(item) for item in dict(zip(map(type, level), level)).values()):
            break
        level = level[0]
    else:
        return None
    items = [data]
    for size in shape:
        if not all(isinstance(item, (list, tuple)) and len(item) == size for item in items):
            raise ragged_error(name)
        items = [inner for item in items for inner in item]
    return np.fromiter(items, object).reshape(shape)


def frame_names(frame: Any) -> list[Name]:
    return [int(name) if isinstance(name, numbers.Integral) else str(name) for name in frame.columns]


def frame_column(frame: Any, position: int) -> Any:
    return frame.iloc[:, position] if _is(frame, "pandas", "DataFrame") else frame.to_series(position)


def frame_matrix(frame: Any) -> Array | None:
    """A frame as one array, if all its columns have one plain numeric dtype."""
    if _is(frame, "pandas", "DataFrame") and frame.shape[1] > 1:
        dtype, *others = set(frame.dtypes.tolist())
        if not others and isinstance(dtype, np.dtype) and dtype.kind in "biuf":
            return frame.to_numpy()
    return None


def take_rows(frame: Any, keep: Array) -> Any:
    """A copy of the rows of an array, a column or a frame that `keep` marks or lists."""
    rows = np.flatnonzero(keep) if keep.dtype == bool else keep
    return frame.iloc[rows] if _is(frame, "pandas", "DataFrame", "Series") else frame[rows]


def frame_concat(first: Any, second: Any) -> Any:
    library = sys.modules["pandas" if _is(first, "pandas", "DataFrame") else "polars"]
    return library.concat([first, second])


def column_name(data: Any) -> Name | None:
    return getattr(data, "name", None) if is_series(data) else None


def as_given(data: Any, zoned_or_mixed: bool) -> Any:
    """`data` itself if an array would lose its names, time zone or dtypes; otherwise None."""
    if is_frame(data):
        return data
    if not zoned_or_mixed:
        return None
    return np.array(data, dtype=object) if isinstance(data, (list, tuple)) else data


def as_objects(data: Any) -> Any:
    """A Polars column of times as Python's own, which is how its users would name them."""
    temporal = _is(data, "polars", "Series") and data.dtype.is_temporal()
    return np.array(data.to_list(), dtype=object) if temporal else data


def factorized(data: Any) -> tuple[list[Any], Array] | None:
    """A pandas column's sorted distinct values, and each row's position among them (−1 if missing)."""
    if not _is(data, "pandas", "Series"):
        return None
    codes, distinct = data.factorize(sort=True)
    return distinct.tolist(), codes


def row_index(data: Any) -> Any:
    return data.index if _is(data, "pandas", "Series", "DataFrame") else None


def last_index(data: Any) -> Any:
    """The pandas index along the last axis."""
    return data.columns if _is(data, "pandas", "DataFrame") else row_index(data)


def unwrap(data: Any, name: str) -> Raw:
    """`data` as one array, of any dtype."""
    if type(data) is np.ndarray:
        return Raw(data)
    if isinstance(data, np.ndarray):
        return Raw(np.asarray(data), np.asarray(np.ma.getmask(data)) if np.ma.is_masked(data) else None)
    if _is(data, "pandas", "Series", "Index") or _is(data, "pandas.api.extensions", "ExtensionArray"):
        return _from_pandas(data)
    if _is(data, "polars", "Series"):
        return _from_polars(data)
    if is_frame(data):
        return _from_frame(data, name)
    if _is(data, "pyarrow", "Array", "ChunkedArray", "Table", "RecordBatch"):  # NumPy would round or drop names
        raise TypeError(f"{name} is an Arrow object; pass {name}.to_pandas(types_mapper=pandas.ArrowDtype)")
    if hasattr(data, "toarray") and hasattr(data, "nnz"):
        raise TypeError(f"{name} is a sparse matrix; pass {name}.toarray()")
    return _from_sequence(data, name)


def _from_pandas(data: Any) -> Raw:
    dtype = data.dtype
    if isinstance(dtype, np.dtype):
        return Raw(data.to_numpy())
    array = getattr(data, "array", data)
    masked = np.asarray(array.isna())
    if hasattr(dtype, "categories") and len(dtype.categories):
        categories = _from_pandas(dtype.categories)
        return Raw(categories.values[array.codes], masked, categories.zoned)
    if dtype.kind == "M" and hasattr(dtype, "tz"):
        return Raw(array.tz_convert(None).to_numpy(), masked, zoned=True)
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        return Raw(array.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)), masked)
    return Raw(np.asarray(array) if dtype.kind in "biuf" else array.to_numpy(object), masked)


def _from_polars(series: Any) -> Raw:
    masked = series.is_null().to_numpy() if series.null_count() else None
    if str(series.dtype) in ("Int128", "UInt128"):
        return Raw(np.array(series.to_list(), dtype=object), masked)
    if masked is not None and (series.dtype.is_integer() or str(series.dtype) == "Boolean"):
        series = series.fill_null(strategy="zero")  # or integers would come back as floats
    return Raw(series.to_numpy(), masked, getattr(series.dtype, "time_zone", None) is not None)


def _from_frame(frame: Any, name: str) -> Raw:
    if (matrix := frame_matrix(frame)) is not None:
        return Raw(matrix)
    parts = [unwrap(frame_column(frame, j), name) for j in range(frame.shape[1])]
    if not parts:
        raise ValueError(f"{name} is empty: it has no columns")
    return _stacked(parts, 1, name)


def _stacked(parts: list[Raw], axis: int, name: str) -> Raw:
    if len({part.values.shape for part in parts}) > 1:
        raise ragged_error(name)
    alike = len({(part.values.dtype, part.zoned) for part in parts}) == 1
    if not alike and any(part.values.dtype.kind in "mM" for part in parts):
        raise TypeError(f"{name} is read as one array here, but mixes times with other types or other kinds of time")
    values = np.stack([part.values if alike else part.values.astype(object) for part in parts], axis)
    masks = [np.zeros(part.values.shape, bool) if part.masked is None else part.masked for part in parts]
    return Raw(values, np.stack(masks, axis), parts[0].zoned)


def _from_sequence(data: Any, name: str) -> Raw:
    listed = isinstance(data, (list, tuple))
    if listed and np.ma.MaskedArray in (kinds := set(map(type, data))):
        return unwrap(np.ma.array(data), name)
    if listed and kinds - _SCALARS and members(data, name) is not None:  # NumPy would round them, or drop zones
        return _stacked([unwrap(item, name) for item in data], 0, name)
    if listed and type(np.ma.masked) in kinds:
        data = [None if item is np.ma.masked else item for item in data]
    try:
        values = np.asarray(data)
    except ValueError as error:
        raise ragged_error(name) from error
    if values.ndim == 0 and values.dtype == object:
        raise TypeError(f"{name} must be an array, a list or a column of a frame, not {type(data).__name__}")
    if listed and kinds not in ({float}, {str}) and _may_have_changed(values, kinds):
        values = np.array(data, dtype=object)
    return Raw(values)


def _may_have_changed(values: Array, kinds: set[type]) -> bool:
    """Whether NumPy's common dtype for a list may have rounded an integer, overflowed a time or made NaN text."""
    kind = values.dtype.kind
    if kind == "f":
        return bool((np.abs(values) >= np.float64(_WHOLE_FLOATS)).any())
    return kind in "US" or (kind in "mM" and np.ndarray not in kinds)


def is_missing(item: Any) -> bool:
    return item is None or item is np.ma.masked or type(item).__name__ == "NAType" or bool(item != item)


def missing_entries(raw: Raw) -> Array | None:
    """Where NaN, NaT, None, NA or a mask marks an entry missing; None if nowhere."""
    found = either(raw.masked, missing_values(raw.values))
    return found if found is not None and found.any() else None


def missing_values(values: Array) -> Array | None:
    """Where the values themselves are NaN, NaT, None or NA; None if nowhere."""
    kind = values.dtype.kind
    if kind == "f" and values.size:  # on a short array, setting up a reduction takes longer than doing it
        least = values.item(values.argmin()) if values.size < _SHORT else values.min()
        return None if least == least else np.isnan(values)
    if kind in "mM" and values.size and values.view(values.dtype.byteorder + "i8").min() == -(2**63):
        return np.isnat(values)
    if kind in "OT" and _may_be_missing(flat := values.astype(object, copy=False).ravel().tolist()):
        marks = np.array([is_missing(item) for item in flat], bool).reshape(values.shape)
        return marks if marks.any() else None
    return None


def _may_be_missing(items: list[Any]) -> bool:
    return bool(set(map(type, items)) - {str, int, bool})


def either(first: Array | None, second: Array | None) -> Array | None:
    return second if first is None else first if second is None else first | second


def ordered(raw: Raw, name: str, wanted: str = "real numbers, booleans or times") -> Raw:
    """`raw` with a real, bool, datetime or timedelta dtype that holds every value exactly."""
    values = raw.values
    kind = values.dtype.kind
    if kind in "biuf" and values.itemsize <= 8:
        return raw
    if kind == "O":
        return _from_objects(raw, name)
    if kind == "f":
        with np.errstate(over="ignore"):
            narrow = values.astype(np.float64)
        if ((narrow != values) & ~np.isnan(values)).any():
            raise ValueError(f"{name} has extended-precision values that float64 cannot hold exactly")
        return raw._replace(values=narrow)
    if kind in "mM":
        unit = np.datetime_data(values.dtype)[0]
        if kind == "m" and unit in ("Y", "M", "generic"):
            raise TypeError(f"{name} has dtype {values.dtype}, whose unit is not a fixed length of time")
        unit = "D" if unit in ("Y", "M", "W", "generic") else unit
        return raw._replace(values=values.astype(f"{kind}8[{unit}]", copy=False))
    what = {"U": "text", "S": "text", "T": "text", "c": "complex numbers"}.get(kind, f"dtype {values.dtype}")
    raise TypeError(f"{name} holds {what}; it must hold {wanted}")


def _from_objects(raw: Raw, name: str) -> Raw:
    masked = missing_entries(raw)
    present = raw.values.ravel().tolist() if masked is None else raw.values[~masked].tolist()
    kinds = set(map(type, present))
    times = (datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)
    zoned = False
    if kinds and all(issubclass(kind, times) for kind in kinds):
        held, zoned = _exact_times(present, name)
    else:
        for kind in kinds:
            if not issubclass(kind, (numbers.Real, np.bool_, Decimal)) or issubclass(kind, times):
                what = "text" if issubclass(kind, (str, bytes)) else f"{kind.__name__} values"
                raise TypeError(f"{name} holds {what}, not only numbers, only datetimes or only durations")
        held = _exact_numbers(present, name)
    values = np.zeros(raw.values.shape, held.dtype)
    values[np.ones(values.shape, bool) if masked is None else ~masked] = held
    return Raw(values, masked, zoned)


def _exact_numbers(items: list[Any], name: str) -> Array:
    items = [item.item() if isinstance(item, np.generic) else item for item in items]
    whole = all(isinstance(item, int) for item in items)
    for dtype in (np.int64, np.uint64, np.float64) if whole else (np.float64, np.int64, np.uint64):
        try:
            if dtype is np.uint64 and min(items) < 0:
                continue
            held = np.array(items, dtype=dtype)
        except OverflowError:
            continue
        if held.tolist() == items:
            return held
    raise ValueError(
        f"{name} has values that neither float64 nor 64-bit integers hold exactly; "
        "convert it to float yourself if rounding is acceptable"
    )


def _exact_times(items: list[Any], name: str) -> tuple[Array, bool]:
    converted = [as_time(item) for item in items]
    if len({(type(time), zoned) for time, zoned in converted}) > 1:
        raise TypeError(f"{name} mixes durations, times with a time zone and times without one")
    held = np.array([time for time, _ in converted])
    if any(kept.astype(time.dtype) != time for kept, (time, _) in zip(held, converted)):
        raise ValueError(f"{name} has times that no single unit holds exactly")
    return ordered(Raw(held), name).values, converted[0][1]


def as_time(item: Any) -> tuple[Any, bool]:
    """A time or duration as a NumPy scalar, and whether it had a time zone (it is then in UTC)."""
    if isinstance(item, (np.datetime64, np.timedelta64)):
        return item, False
    zoned = isinstance(item, datetime.datetime) and item.utcoffset() is not None
    if _is(item, "pandas", "Timestamp", "Timedelta"):
        return item.to_numpy(), zoned
    if isinstance(item, datetime.timedelta):
        if abs(item // datetime.timedelta(microseconds=1)) >= 2**63:
            raise ValueError(f"the duration {item} is too long for 64 bits of microseconds")
        return np.timedelta64(item), False
    return np.datetime64(item.astimezone(datetime.timezone.utc).replace(tzinfo=None) if zoned else item), zoned


def numeric(data: Any, name: str) -> Raw:
    """Weights, gains or losses as a numeric array. NaNs are not looked for yet."""
    raw = unwrap(data, name)
    if raw.values.dtype == object and any(isinstance(item, Decimal) for item in raw.values.flat):
        masked = missing_entries(raw)
        raw = Raw(np.where(False if masked is None else masked, 0, raw.values).astype(np.float64), masked)
    raw = ordered(raw, name, "real numbers")
    if raw.values.dtype.kind in "mM":
        raise TypeError(f"{name} holds times; it must hold real numbers")
    return raw


def real(data: Any, name: str) -> tuple[Array, Array | None]:
    """`numeric`, as values and their missing entries."""
    raw = numeric(data, name)
    return raw.values, missing_entries(raw)


def ragged_error(name: str) -> ValueError:
    return ValueError(f"{name} has rows of unequal lengths")


def missing_error(name: str, missing: Array, remedy: str) -> ValueError:
    """The error for the rows that `missing` marks; its last axis runs over rows."""
    count, first = int(np.count_nonzero(missing)), np.unravel_index(missing.argmax(), missing.shape)
    problem = f" of problem {tuple(map(int, first[:-1]))}" if len(first) > 1 else ""
    rows = "1 row" if count == 1 else f"{count} rows"
    return ValueError(
        f"{name} has missing values (NaN, NaT, None, NA or masked) in {rows}, "
        f"first at row {first[-1]}{problem}; {remedy}"
    )
