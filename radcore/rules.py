"""Rules: frozen values that are also functions from x to booleans."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from . import cuts, kernels, storage
from .cuts import Cut
from .inputs import Features, options, read_features
from .inputs.columns import read_columns
from .inputs.containers import Array, Name, missing_values
from .inputs.labels import predictions_of, read_predictions
from .kernels.arrays import LANES
from .sorting import is_ready
from .threads import interruptibly

FILL = "pass missing= to say what to predict there"
_COMPILED = 2**12  # rows from which reading x only once is worth loading Numba for
_FEW_INTERVALS = 8  # up to here, comparing with each beats a binary search


class Rule:
    """`rule(x)` is a boolean array, `str(rule)` reads as a condition, and `to_json` stores it."""

    _kind: ClassVar[str]

    def __call__(self, x: Any, *, missing: bool | None = None) -> Array:
        """Predict each row exactly, in O(m). A missing value is an error unless `missing` is its prediction."""
        features = self._read(x)
        if missing is None and (predictions := self._apply_unscreened(features)) is not None:
            return predictions
        return interruptibly(features.m, on_complete_rows, self._apply, features, missing)

    def _read(self, x: Any) -> Features:
        return read_features(x, "column", empty=True)

    def _apply(self, features: Features) -> Array:
        raise NotImplementedError

    def _apply_unscreened(self, features: Features) -> Array | None:
        """`_apply`, if the rule can look for NaNs on the way and finds none."""
        return None

    def _tally_unscreened(self, features: Features, labels: Array) -> tuple[int, int, int, int] | None:
        """Likewise for (fp, tp, negatives, positives), without holding the predictions."""
        return None

    def _fields(self) -> dict[str, Any]:
        return dict(vars(self))

    def to_json(self) -> str:
        """The rule as strict JSON, which `rule_from_json` reads back exactly."""
        stored = {"format": storage.FORMAT, "rule": self._kind, **self._fields()}
        return json.dumps(stored, allow_nan=False)


def on_complete_rows(predict: Callable[[Features], Array], features: Features, missing: Any) -> Array:
    """`predict` on the rows without a gap, and `missing` on the others."""
    if missing is None:
        features.require_complete(FILL)
        return predict(features)
    missing, gaps = options.flag(missing, "missing"), features.missing_rows()
    if gaps is None:
        return predict(features)
    predictions = np.full(features.m, missing)
    predictions[~gaps] = predict(features.take(~gaps))
    return predictions


def _subject(column: int | None, name: Name | None) -> str:
    if isinstance(name, int) and name != column:
        return f"x[{name}]"
    return name if isinstance(name, str) else "x" if column is None else f"x[:, {column}]"


def _check_column(rule: Any) -> None:
    if rule.column is None:
        raise ValueError("a rule with a name also needs column=, its position in an array")
    vars(rule)["column"] = options.count(rule.column, "column", least=0)
    if not isinstance(rule.name, (str, int, type(None))):
        raise TypeError(f"name must be a string or an integer, not {rule.name!r}")


def _compare(features: Features, cut: Cut, upward: bool) -> Array:
    column = features.column(0)
    limit = cuts.limit(cut, column.dtype, 0 in features.zoned, upward)
    if limit is None:
        return np.zeros(features.m, bool)
    return cuts.comparable(column) >= limit if upward else cuts.comparable(column) <= limit


@dataclass(frozen=True)
class Constant(Rule):
    """Predicts `value` for every row.

    >>> Constant(True)([1.0, 2.0])
    array([ True,  True])
    """

    value: bool
    _kind = "constant"

    def __post_init__(self) -> None:
        vars(self)["value"] = options.flag(self.value, "value")

    def _read(self, x: Any) -> Features:
        return read_features(x, "any", empty=True)

    def _apply(self, features: Features) -> Array:
        return np.full(features.m, self.value)

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Threshold(Rule):
    """x ≥ cut ("above") or x ≤ cut ("below").

    A stump also has a `column`. With a `name`, it finds that column in a frame by name.

    >>> rule = Threshold(0.5, "below", column=1)
    >>> print(rule, rule([[9, 0.5], [9, 0.6]]))
    x[:, 1] <= 0.5 [ True False]
    """

    cut: Cut
    direction: str = "above"
    column: int | None = None
    name: Name | None = None
    _kind = "threshold"

    def __post_init__(self) -> None:
        vars(self)["cut"] = cuts.as_cut(self.cut)
        options.choice(self.direction, "direction", ("above", "below"))
        if self.column is not None or self.name is not None:
            _check_column(self)

    def _read(self, x: Any) -> Features:
        if self.column is None:
            return read_features(x, "column", empty=True)
        return read_columns(x, [self.column], None if self.name is None else [self.name])

    def _apply(self, features: Features) -> Array:
        return _compare(features, self.cut, self.direction == "above")

    def _plain_floats(self, features: Features) -> Array | None:
        """The column, if it compares with the cut as it is, and only a NaN could be missing."""
        x = features.column(0)
        return x if type(self.cut) is float and features.masked is None and is_ready(x) else None

    def _apply_unscreened(self, features: Features) -> Array | None:
        if (x := self._plain_floats(features)) is None:
            return None
        cut, above = self.cut, self.direction == "above"
        if len(x) < _COMPILED:
            marks = x >= cut if above else x <= cut
            return marks if missing_values(x) is None else None
        marks = np.empty(len(x), bool)
        return marks if interruptibly(len(x) // 64, kernels.mark_side, x, cut, above, marks.view(np.int8)) else None

    def _tally_unscreened(self, features: Features, labels: Array) -> tuple[int, int, int, int] | None:
        if features.m < LANES or (x := self._plain_floats(features)) is None:
            return None
        counts = kernels.tally_side(x, self.cut, self.direction == "above", labels)
        return counts if any(counts) else None

    def _fields(self) -> dict[str, Any]:
        return {**vars(self), "cut": storage.encode(self.cut)}

    def __str__(self) -> str:
        relation = ">=" if self.direction == "above" else "<="
        return f"{_subject(self.column, self.name)} {relation} {cuts.show(self.cut)}"


@dataclass(frozen=True)
class IntervalUnion(Rule):
    """x lies in one of the closed, disjoint, ascending `intervals`. An open end is ±inf.

    >>> print(IntervalUnion([(-math.inf, 1), (4, 6)]))
    x <= 1 or 4 <= x <= 6
    """

    intervals: tuple[tuple[Cut, Cut], ...]
    _kind = "intervals"

    def __post_init__(self) -> None:
        if any(np.shape(pair) != (2,) for pair in self.intervals):
            raise ValueError(f"intervals must be a list of (low, high) pairs, not {self.intervals!r}")
        intervals = tuple((cuts.as_cut(low), cuts.as_cut(high)) for low, high in self.intervals)
        ends = [cuts.exact_value(end) for interval in intervals for end in interval]
        if len({family for family, _ in ends} - {None}) > 1:
            raise ValueError("the ends of the intervals must all be numbers, or all times of one kind")
        if any(ends[i][1] > ends[i + 1][1] for i in range(len(ends) - 1)):
            raise ValueError("intervals must be (low, high) pairs in ascending order")
        vars(self)["intervals"] = intervals

    def _apply(self, features: Features) -> Array:
        column, zoned = features.column(0), 0 in features.zoned
        values, inside = cuts.comparable(column), np.zeros(features.m, bool)
        limits = [
            (cuts.limit(low, column.dtype, zoned, True), cuts.limit(high, column.dtype, zoned, False))
            for low, high in self.intervals
        ]
        limits = [(low, high) for low, high in limits if low is not None and high is not None and low <= high]
        if len(limits) > _FEW_INTERVALS:
            lows, highs = np.array(limits).T
            nearest = np.searchsorted(lows, values, side="right") - 1
            return (nearest >= 0) & (values <= highs[nearest])
        for low, high in limits:
            inside |= (values >= low) & (values <= high)
        return inside

    def _fields(self) -> dict[str, Any]:
        return {"intervals": [[storage.encode(end) for end in interval] for interval in self.intervals]}

    def __str__(self) -> str:
        parts = []
        for low, high in self.intervals:
            if isinstance(low, float) and low == -math.inf:
                parts.append(f"x <= {cuts.show(high)}")
            elif isinstance(high, float) and high == math.inf:
                parts.append(f"x >= {cuts.show(low)}")
            else:
                parts.append(f"{cuts.show(low)} <= x <= {cuts.show(high)}")
        return " or ".join(parts) or "False"


@dataclass(frozen=True)
class Column(Rule):
    """The 0/1 predictions in one column of x: a member of `Finite()`.

    >>> Column(1)([[0, 1], [1, 0]])
    array([ True, False])
    """

    column: int
    name: Name | None = None
    _kind = "column"

    def __post_init__(self) -> None:
        _check_column(self)

    def _read(self, x: Any) -> Features:
        return read_columns(x, [self.column], None if self.name is None else [self.name])

    def _apply(self, features: Features) -> Array:
        return predictions_of(features.column(0), "x").copy()

    def __str__(self) -> str:
        return f"{_subject(self.column, self.name)} == 1"


@dataclass(frozen=True, eq=False)
class Lookup(Rule):
    """The memoriser: true on the stored rows, given column by column, and false on any other.

    >>> Lookup((np.array([1, 5]),))([5.0, 2.0])
    array([ True, False])
    """

    columns: tuple[Array, ...]
    names: tuple[Name, ...] | None = None
    zoned: frozenset[int] = frozenset()
    _kind = "lookup"

    def __post_init__(self) -> None:
        columns = tuple(np.array(column, np.asarray(column).dtype.newbyteorder("=")) for column in self.columns)
        for column in columns:
            column.flags.writeable = False
        names = None if self.names is None else tuple(self.names)
        vars(self).update(columns=columns, names=names, zoned=frozenset(self.zoned))

    def _read(self, x: Any) -> Features:
        if self.names is None and (d := read_features(x, "any", empty=True).d) != len(self.columns):
            raise ValueError(f"the rule reads {len(self.columns)} column(s), but x has {d}")
        return read_columns(x, range(len(self.columns)), self.names)

    def _apply(self, features: Features) -> Array:
        matched = [self._in_dtype(j, features.column(j).dtype, j in features.zoned) for j in range(features.d)]
        possible = np.logical_and.reduce([held for _, held in matched])
        joined = [
            np.concatenate([cuts.comparable(x), own[possible]]) for x, (own, _) in zip(features.columns(), matched)
        ]
        groups, _ = row_groups(joined)
        stored = np.zeros(len(groups), bool)
        stored[groups[features.m :]] = True
        return stored[groups[: features.m]]

    def _in_dtype(self, position: int, dtype: np.dtype, zoned: bool) -> tuple[Array, Array]:
        """A stored column as comparable values of `dtype`, and which of them that dtype holds exactly."""
        column = self.columns[position]
        if column.dtype == dtype and zoned == (position in self.zoned):
            return cuts.comparable(column), np.ones(len(column), bool)
        values = self._values(position)
        lows = [cuts.limit(value, dtype, zoned, True) for value in values]
        held = [low is not None and low == cuts.limit(value, dtype, zoned, False) for low, value in zip(lows, values)]
        plain = cuts.comparable(np.empty(0, dtype)).dtype
        return np.array([0 if low is None else low for low in lows], plain), np.array(held, bool)

    def _values(self, position: int) -> list[Cut]:
        column = self.columns[position]
        numbers = cuts.comparable(column).tolist()
        return [cuts.from_number(number, column.dtype, position in self.zoned) for number in numbers]

    def _fields(self) -> dict[str, Any]:
        columns = [storage.encode_column(column) for column in self.columns]
        return {"columns": columns, "names": self.names, "zoned": sorted(self.zoned)}

    def _identity(self) -> tuple[Any, ...]:
        return self.names, *(tuple(map(cuts.exact_value, self._values(j))) for j in range(len(self.columns)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lookup) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __str__(self) -> str:
        return f"x is among the stored rows ({len(self.columns[0]):,})"


def row_groups(columns: list[Array]) -> tuple[Array, Array]:
    """Number the distinct rows in ascending order. Returns each row's number, and a row for each number."""
    groups = None
    for column in columns:
        distinct, ranks = np.unique(cuts.comparable(column), return_inverse=True)
        if groups is not None:
            distinct, ranks = np.unique(groups * len(distinct) + ranks, return_inverse=True)
        groups = ranks
        if len(distinct) == len(ranks):
            break
    members = np.empty(len(distinct), np.intp)
    members[ranks] = np.arange(len(ranks))
    return ranks, members


def apply(rule: Any, features: Features, names: tuple[Any, Any] | None = None) -> Array:
    """The predictions of one of radcore's rules, or of any function, on complete rows.

    `names` are the labels, if the function might answer in them.
    """
    if isinstance(rule, Rule):
        return rule(features if features.ordered else features.plain())
    return read_predictions(rule(features.plain()), features.m, names)


def rule_from_json(text: str | bytes) -> Rule:
    """The rule that `rule.to_json()` stored. Every format that a release has written stays readable.

    >>> rule_from_json(Threshold(0.15).to_json())
    Threshold(cut=0.15, direction='above', column=None, name=None)
    """
    fields = json.loads(text)
    if not isinstance(fields, dict) or "format" not in fields:
        raise ValueError("this JSON is not a stored rule: it has no format version")
    if (version := fields.pop("format")) != storage.FORMAT:
        raise ValueError(f"the rule has format version {version!r}; this radcore reads {storage.FORMAT}")
    kinds = {kind._kind: kind for kind in (Constant, Threshold, IntervalUnion, Column, Lookup)}
    try:
        kind = kinds[fields.pop("rule")]
        if kind is Threshold:
            fields["cut"], fields["direction"] = storage.decode(fields["cut"]), fields["direction"]
        elif kind is IntervalUnion:
            fields["intervals"] = [tuple(map(storage.decode, pair)) for pair in fields["intervals"]]
        elif kind is Lookup:
            fields["columns"] = [storage.decode_column(column) for column in fields["columns"]]
        return kind(**fields)
    except (KeyError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError(f"the stored rule is malformed ({type(error).__name__}: {error})") from error
