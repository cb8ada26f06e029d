"""Reading x, in the layout that a class or a rule takes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import containers
from .containers import Name, Raw, either, missing_entries, missing_error
from .features import DROP, MAX_ROWS, Features, Layout, Opaque, Prepared, by_row, check_rows

_FLOAT = np.dtype(np.float64)


def read_features(x: Any, layout: Layout, *, name: str = "x", empty: bool = False) -> Features:
    """x in the given layout. Missing values are not looked for yet. `empty` allows no rows."""
    if type(x) is np.ndarray and x.dtype is _FLOAT and x.ndim == 1:
        features = Features(x)
    elif isinstance(x, Features):
        original = getattr(x, "original", None) if layout == "any" else None
        features = x if original is None else Opaque(original, None, x.index)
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
    return Features(raw.values, None, zoned, by_row(raw.masked), index)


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
        masked = either(masked, by_row(part.masked))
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
        data = containers.as_given(x, True) if parts[0].zoned else data
    missing = None
    for part in parts:
        missing = either(missing, by_row(missing_entries(part)))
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
        if names is not None and (label := containers.column_name(x)) not in (None, "") and [label] != list(names):
            raise ValueError(f"the rule reads the column {names[0]!r}, but x is a single column named {label!r}")
        if names is not None and len(names) == 1 and label == names[0]:
            positions = [0]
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
        return Features([x.column(position) for position in positions], None, zoned, None, x.index)
    if raw.values.ndim == 1:
        return from_raw(raw, "x", containers.row_index(x))
    parts = [Raw(raw.values[:, j], None if raw.masked is None else raw.masked[:, j]) for j in positions]
    return _from_columns(parts, None, "x", None)


def read_complete(x: Any, layout: Layout, name: str = "x") -> Features:
    """x for a call that has no `nan_policy`."""
    features = read_features(x, layout, name=name)
    if (rows := features.missing_rows()) is not None:
        raise missing_error(name, rows, DROP)
    return features


def prepare(x: Any) -> Features:
    """Check, copy and sort x once, for many calls. The result is accepted wherever x is.

    It costs O(dm log m) time, and 5 bytes a value beside the copy (two copies of a frame).
    Missing values are an error.

    >>> import radcore as rc
    >>> x = rc.prepare([0.3, 0.1, 0.9])
    >>> [rc.erm(rc.Thresholds(), x, y).cut for y in ([0, 0, 1], [1, 0, 1])]
    [0.6, 0.2]
    """
    features = read_complete(x, "table")
    prepared = features if isinstance(features, Prepared) else own_copy(x, features, None)
    prepared.sorted()
    return prepared


def own_copy(x: Any, features: Features, kept: Any) -> Any:
    """Prepared, but not yet sorted: `features`, which were read from the `kept` rows of x (None for all)."""
    copy: Any = features.copy()
    zoned_or_mixed = bool(features.zoned) or isinstance(features.data, list)
    given = getattr(x, "original", None) if isinstance(x, Features) else containers.as_given(x, zoned_or_mixed)
    if given is not None:
        copy.original = containers.take_rows(given, np.arange(features.m) if kept is None else kept)
    return copy
