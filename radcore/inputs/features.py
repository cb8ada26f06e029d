"""x as columns, each in its own dtype."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ..sorting import sort_rows
from ..threads import interruptibly
from . import containers
from .containers import Array, Name, Raw, either, missing_entries, missing_error

# What a class takes as x: (m,); (m, d), of which (m,) is one column; or anything with a length.
Layout = Literal["column", "table", "any"]

MAX_ROWS = 2**31 - 1
OMIT = 'pass nan_policy="omit" to drop those rows'
_FLOAT = np.dtype(np.float64)


class Features:
    """m rows of d ordered columns. NaNs may remain until `require_complete` has been called."""

    __slots__ = ("_sorted", "complete", "d", "data", "index", "m", "masked", "names", "zoned")
    keeps_sort = False
    ordered = True

    def __init__(
        self,
        data: Array | list[Array],
        names: Sequence[Name] | None = None,
        zoned: frozenset[int] = frozenset(),
        masked: Array | None = None,
        index: Any = None,
    ) -> None:
        self.data = data  # (m,), (m, d), or a list of columns
        self.names = names
        self.zoned = zoned  # the columns whose times are UTC instants
        self.masked = masked  # the rows that a container marked as missing
        self.index = index
        self.complete = False
        self._sorted: tuple[Array, Array] | None = None
        if isinstance(data, list):
            self.m, self.d = len(data[0]), len(data)
        else:
            self.m, self.d = len(data), 1 if data.ndim == 1 else data.shape[1]

    def __len__(self) -> int:
        return self.m

    def column(self, position: int) -> Array:
        data: Any = self.data
        return data[position] if type(data) is list else data if data.ndim == 1 else data[:, position]

    def columns(self) -> list[Array]:
        return [self.column(position) for position in range(self.d)]

    def name(self, position: int) -> Name | None:
        return None if self.names is None else self.names[position]

    def matrix(self, name: str) -> Array:
        """Predictions or losses, as one array of shape (m, d)."""
        data = self.data
        if any(part.dtype.kind in "mM" for part in (data if isinstance(data, list) else [data])):
            raise TypeError(f"{name} holds times; it must hold predictions or losses")
        return np.stack(data).T if isinstance(data, list) else data.reshape(self.m, self.d)

    def plain(self) -> Any:
        """One read-only array, for users' own code."""
        data = self.data
        if isinstance(data, list):
            alike = len({column.dtype for column in data}) == 1
            data = np.stack([column if alike else column.astype(object) for column in data], axis=1)
            data = data if alike else containers.ordered(Raw(data), "x").values
        view = data.view()
        view.flags.writeable = False
        return view

    def missing_rows(self) -> Array | None:
        if self.complete:
            return None
        rows = self.masked
        for part in self.data if isinstance(self.data, list) else [self.data]:
            rows = either(rows, _by_row(missing_entries(Raw(part))))
        self.complete = rows is None
        return rows

    def require_complete(self, remedy: str = OMIT) -> None:
        if (rows := self.missing_rows()) is not None:
            raise missing_error("x", rows, remedy)

    def take(self, keep: Array) -> Features:
        """The rows that `keep` marks or lists, which must include no missing one."""
        data = self.data
        rows = np.flatnonzero(keep) if keep.dtype == bool else keep
        kept = [column[rows] for column in data] if isinstance(data, list) else data[rows]
        taken = Features(kept, self.names, self.zoned)
        taken.complete = True
        return taken

    def copy(self) -> Features:
        """Complete rows that the caller can no longer change."""
        data = self.data
        own = [column.copy() for column in data] if isinstance(data, list) else np.array(data, order="F")
        copy = Prepared(own, self.names, self.zoned, None, self.index)
        copy.complete, copy._sorted = True, self._sorted
        return copy

    def schema(self) -> Features:
        """The dtypes and names, without any row."""
        return self.take(np.zeros(0, bool))

    def sorted(self) -> tuple[Array, Array]:
        """For each column, the rows in ascending order, and the positions that end a run of equal values."""
        if self._sorted is None:
            self.require_complete()
            self._sorted = interruptibly(self.m * self.d, self._sort)
        return self._sorted

    def _sort(self) -> tuple[Array, Array]:
        order, ends = np.empty((self.d, self.m), np.uint32), np.empty((self.d, self.m), bool)
        for position in range(self.d):
            sort_rows(self.column(position), order[position], ends[position])
        order.flags.writeable = ends.flags.writeable = False
        return order, ends


class Prepared(Features):
    """x that `prepare` has checked, copied and sorted. It is accepted wherever x is."""

    __slots__ = ()
    keeps_sort = True

    def __repr__(self) -> str:
        return f"Prepared(m={self.m}, d={self.d})"


class Opaque(Features):
    """x for users' own classes and rules, which radcore only counts, checks for gaps and hands on."""

    __slots__ = ()
    ordered = False

    def __init__(self, data: Any, missing: Array | None, index: Any = None) -> None:
        self.data, self.masked, self.index = data, missing, index
        self.m, self.d = len(data), data.shape[1] if len(data.shape) > 1 else 1
        self.names, self.zoned, self.complete, self._sorted = None, frozenset(), missing is None, None

    def plain(self) -> Any:
        return self.data if containers.is_frame(self.data) else super().plain()

    def missing_rows(self) -> Array | None:
        return self.masked

    def copy(self) -> Features:
        return self.take(np.ones(self.m, bool))

    def take(self, keep: Array) -> Features:
        data: Any = self.data
        return Opaque(containers.frame_rows(data, keep) if containers.is_frame(data) else data[keep], None)


def _by_row(entries: Array | None) -> Array | None:
    if entries is None or not entries.any():
        return None
    return entries if entries.ndim == 1 else np.asarray(entries.reshape(len(entries), -1).any(axis=1))


def read_features(x: Any, layout: Layout, *, name: str = "x", empty: bool = False) -> Features:
    """x in the given layout. Missing values are not looked for yet. `empty` allows no rows."""
    if type(x) is np.ndarray and x.dtype is _FLOAT and x.ndim == 1:
        features = Features(x)
    elif isinstance(x, Features):
        features = x
    elif layout == "any":
        features = _opaque(x, name)
    elif containers.is_frame(x):
        features = from_frame(x, range(x.shape[1]), name)
    else:
        features = from_raw(containers.unwrap(x, name), name, containers.row_index(x))
    if not 0 < features.m <= MAX_ROWS:
        check_rows(features.m, name, empty)
    if layout == "column" and features.d != 1:
        raise ValueError(f"{name} must be one column, but has shape ({features.m}, {features.d})")
    return features


def check_rows(m: int, name: str, empty: bool = False) -> None:
    if m > MAX_ROWS:
        raise ValueError(f"{name} has {m:,} rows; the limit is {MAX_ROWS:,}. Fit a sample of the rows")
    if m == 0 and not empty:
        raise ValueError(f"{name} is empty: it has no rows")


def from_raw(raw: Raw, name: str, index: Any = None) -> Features:
    shape = raw.values.shape
    if len(shape) not in (1, 2):
        raise ValueError(f"{name} must have shape (m,) or (m, d), not {shape}")
    check_rows(shape[0], name, empty=True)
    if shape[1:] == (0,):
        raise ValueError(f"{name} is empty: it has no columns")
    if len(shape) == 2 and raw.values.dtype == object:
        masks = [None] * shape[1] if raw.masked is None else raw.masked.T
        parts = [Raw(column, mask) for column, mask in zip(raw.values.T, masks)]
        return _from_columns(parts, None, name, index)
    raw = containers.ordered(raw, name)
    zoned = frozenset(range(shape[1] if shape[1:] else 1)) if raw.zoned else frozenset()
    return Features(raw.values, None, zoned, _by_row(raw.masked), index)


def from_frame(frame: Any, positions: Sequence[int], name: str) -> Features:
    """The columns of a frame at `positions`."""
    every = containers.frame_names(frame)
    names = [every[position] for position in positions]
    if not names:
        raise ValueError(f"{name} is empty: it has no columns")
    if len(set(every)) < len(every) and (repeated := [label for label in names if every.count(label) > 1]):
        raise ValueError(f"{name} has more than one column named {repeated[0]!r}")
    index = containers.row_index(frame)
    if names == every and (matrix := containers.frame_matrix(frame)) is not None:
        return Features(matrix, names, index=index)
    parts = [containers.unwrap(containers.frame_column(frame, position), name) for position in positions]
    return _from_columns(parts, names, name, index)


def _from_columns(parts: list[Raw], names: list[Name] | None, name: str, index: Any) -> Features:
    labels = names or range(len(parts))
    parts = [containers.ordered(part, f"column {label!r} of {name}") for part, label in zip(parts, labels)]
    masked = None
    for part in parts:
        if part.values.ndim != 1:
            raise TypeError(f"{name} has a column of arrays; each entry must be a single value")
        masked = either(masked, _by_row(part.masked))
    zoned = frozenset(position for position, part in enumerate(parts) if part.zoned)
    return Features([part.values for part in parts], names, zoned, masked, index)


def _opaque(x: Any, name: str) -> Features:
    if containers.is_frame(x):
        data, parts = x, [containers.unwrap(containers.frame_column(x, j), name) for j in range(x.shape[1])]
    else:
        parts = [containers.unwrap(x, name)]
        data = parts[0].values
        if data.ndim == 0:
            raise ValueError(f"{name} must have one entry for each row, but is a single value")
    missing = None
    for part in parts:
        missing = either(missing, _by_row(missing_entries(part)))
    return Opaque(data, missing, containers.row_index(x))


def read_columns(x: Any, positions: Sequence[int], names: Sequence[Name] | None) -> Features:
    """Only the columns that a rule reads: by name if the rule and x both have names, else by position."""
    frame = containers.is_frame(x)
    if frame:
        available, d = containers.frame_names(x), x.shape[1]
    elif isinstance(x, Features):
        available, d = x.names, x.d  # type: ignore[assignment]
    else:
        raw = containers.unwrap(x, "x")
        if raw.values.ndim not in (1, 2):
            raise ValueError(f"x must have shape (m,) or (m, d), not {raw.values.shape}")
        available, d = None, raw.values.shape[1] if raw.values.ndim == 2 else 1
    if names is not None and available is not None:
        if absent := [name for name in names if name not in available]:
            raise ValueError(f"x has no column named {absent[0]!r}")
        positions = [available.index(name) for name in names]
    elif max(positions) >= d:
        raise ValueError(f"the rule reads column {max(positions)}, but x has {d} column(s)")
    if frame:
        return from_frame(x, positions, "x")
    if isinstance(x, Features):
        zoned = frozenset(i for i, position in enumerate(positions) if position in x.zoned)
        return Features([x.column(position) for position in positions], None, zoned)
    if raw.values.ndim == 1:
        return from_raw(raw, "x", containers.row_index(x))
    parts = [Raw(raw.values[:, j], None if raw.masked is None else raw.masked[:, j]) for j in positions]
    return _from_columns(parts, None, "x", None)


def read_complete(x: Any, layout: Layout, name: str = "x") -> Features:
    """x for a call that has no `nan_policy`."""
    features = read_features(x, layout, name=name)
    if (rows := features.missing_rows()) is not None:
        raise missing_error(name, rows, "drop those rows first")
    return features


def shared(features: Features) -> Features:
    """`features` for many problems: if one of them needs it sorted, the sort is kept for the rest."""
    if type(features) is not Features:
        return features
    return Prepared(features.data, features.names, features.zoned, features.masked, features.index)


def ascending(m: int) -> Features:
    """m distinct values that are already in order."""
    order = np.arange(m, dtype=np.uint32)
    features = Prepared(order)
    features.complete, features._sorted = True, (order[None], np.ones((1, m), bool))
    return features


def prepare(x: Any) -> Features:
    """Check, copy and sort x once, for many calls. The result is accepted wherever x is.

    It costs O(dm log m) time, and 5 bytes a value beside the copy. Missing values are an error.

    >>> import radcore as rc
    >>> x = rc.prepare([0.3, 0.1, 0.9])
    >>> [rc.erm(rc.Thresholds(), x, y).cut for y in ([0, 0, 1], [1, 0, 1])]
    [0.6, 0.2]
    """
    features = read_complete(x, "table")
    prepared = features if isinstance(features, Prepared) else features.copy()
    prepared.sorted()
    return prepared


def join(first: Features, second: Features) -> Features:
    """The complete rows of both, with every value exact."""
    if first.d != second.d:
        raise ValueError(f"x has {second.d} column(s), but the population has {first.d}")
    if not (first.ordered and second.ordered):
        parts = first.plain(), second.plain()
        frames = containers.is_frame(parts[0]) and containers.is_frame(parts[1])
        return Opaque(containers.frame_concat(*parts) if frames else np.concatenate(parts), None)
    columns = []
    for j, pair in enumerate(zip(first.columns(), second.columns())):
        kinds = {part.dtype.kind if part.dtype.kind in "mM" else "number" for part in pair}
        if len(kinds) > 1 or (j in first.zoned) != (j in second.zoned):
            raise TypeError(f"x holds {pair[1].dtype} where the population holds {pair[0].dtype}")
        if pair[0].dtype != pair[1].dtype:
            pair = tuple(np.array(list(part), object) for part in pair)  # type: ignore[assignment]
        columns.append(containers.ordered(Raw(np.concatenate(pair)), "x").values)
    return Features(columns if len(columns) > 1 else columns[0], first.names, first.zoned)
