"""x as columns, each in its own dtype."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np

from ..sorting import sort_rows
from ..threads import interruptibly
from . import containers
from .containers import Array, Name, Raw, either, missing_error, missing_values

# What a class takes as x: (m,); (m, d), of which (m,) is one column; or anything with a length.
Layout = Literal["column", "table", "any"]

MAX_ROWS = 2**31 - 1
_SMALL_MATRIX = 2**17  # values
_NO_ROWS = np.zeros(0, np.intp)
DROP = "drop those rows first"
OMIT = 'pass nan_policy="omit" to drop those rows'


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

    def contiguous_columns(self) -> Iterable[Array]:
        """The columns, made contiguous by one copy if x is a small matrix."""
        data = self.data
        small = isinstance(data, np.ndarray) and data.ndim == 2 and data.size < _SMALL_MATRIX
        return np.ascontiguousarray(data.T) if small else self.columns()  # type: ignore[union-attr]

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
        for part in self.data if isinstance(self.data, list) else (self.data,):
            if (entries := missing_values(part)) is not None:
                rows = either(rows, by_row(entries))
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
        return self.take(_NO_ROWS)

    def sorted(self) -> tuple[Array, Array]:
        """For each column, the rows in ascending order, and the positions that end a run of equal values."""
        if self._sorted is None:
            self.require_complete()
            self._sorted = interruptibly(self.m * self.d, self._sort)
        return self._sorted

    def _sort(self) -> tuple[Array, Array]:
        order, ends = np.empty((self.d, self.m), np.uint32), np.empty((self.d, self.m), bool)
        if isinstance(columns := self.contiguous_columns(), np.ndarray):
            sort_rows(columns, order, ends)
        else:
            for j, column in enumerate(columns):
                sort_rows(column[None], order[j : j + 1], ends[j : j + 1])
        order.flags.writeable = ends.flags.writeable = False
        return order, ends


class Prepared(Features):
    """x that `prepare` has checked, copied and sorted. It is accepted wherever x is."""

    original: Any = None  # a copy of x as it was given, where an array would not do for users' own code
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
        return super().plain() if isinstance(self.data, np.ndarray) else self.data

    def missing_rows(self) -> Array | None:
        return self.masked

    def copy(self) -> Features:
        return self.take(np.ones(self.m, bool))

    def take(self, keep: Array) -> Features:
        return Opaque(containers.take_rows(self.data, keep), None)


def by_row(entries: Array | None) -> Array | None:
    if entries is None or not entries.any():
        return None
    return entries if entries.ndim == 1 else np.asarray(entries.reshape(len(entries), -1).any(axis=1))


def check_rows(m: int, name: str, empty: bool = False) -> None:
    if m > MAX_ROWS:
        raise ValueError(f"{name} has {m:,} rows; the limit is {MAX_ROWS:,}. Fit a sample of the rows")
    if m == 0 and not empty:
        raise ValueError(f"{name} is empty: it has no rows")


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
