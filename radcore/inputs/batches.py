"""Many learning problems, whose leading axes broadcast."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ..workspace import repeated
from . import containers, labels, options
from .columns import from_raw, read_features
from .containers import Array, Raw, missing_entries
from .features import Features, Layout, check_rows, shared
from .samples import UNWEIGHTED, Sample, check_aligned, check_kept, check_weights, rows_to_drop

_WHOLE_COST = 2**31  # below it, an integer loss cannot overflow


@dataclass
class Stack:
    """An x for each index of the leading axes `shape`."""

    raw: Raw
    shape: tuple[int, ...]
    m: int
    values: Array  # with the leading axes as one

    def missing_rows(self) -> Array | None:
        gaps = missing_entries(self.raw)
        return gaps if gaps is None or self.values.ndim == 2 else np.asarray(gaps.any(axis=-1))

    def __getitem__(self, position: int) -> Features:
        return from_raw(Raw(self.values[position], None, self.raw.zoned), "x")


@dataclass
class Listed:
    """Likewise from Series or frames, each of which keeps its own dtypes, time zones and names."""

    items: list[Features]
    shape: tuple[int, ...]
    m: int

    def missing_rows(self) -> Array | None:
        gaps = [item.missing_rows() for item in self.items]
        if all(rows is None for rows in gaps):
            return None
        return np.stack([np.zeros(self.m, bool) if rows is None else rows for rows in gaps]).reshape(*self.shape, -1)

    def __getitem__(self, position: int) -> Features:
        return self.items[position]

    def alike(self) -> bool:
        """Whether one schema serves every item."""
        schemas = {(tuple(x.names or ()), x.zoned, *(column.dtype for column in x.columns())) for x in self.items}
        return len(schemas) == 1


@dataclass
class Batch:
    """Problem i has x[index[0, i]], labels[index[1, i]], weight[index[2, i]], and item i of each cost."""

    shape: tuple[int, ...]
    m: int
    x: Features | Stack | Listed
    screened: bool  # if not, x may hold NaNs, which a kernel reports by giving the problem up
    labels: Array
    weight: Array  # zero on the rows dropped; without columns if every row counts once
    weighted: bool  # whether the caller gave weights
    index: Array
    costs: tuple[Array, Array]
    balanced: bool
    names: tuple[Any, Any]
    kept: Array
    omitted: Array

    @property
    def count(self) -> int:
        return self.index.shape[1]

    def require_complete(self) -> None:
        if not self.screened:
            rows_to_drop({"x": self.x.missing_rows()}, None, omit=False)

    def features(self, problem: int) -> Features:
        return self.x if isinstance(self.x, Features) else self.x[self.index[0, problem]]

    def sample(self, problem: int) -> Sample:
        features, (_, label_row, weight_row) = self.features(problem), self.index[:, problem]
        truth, weight = self.labels[label_row], self.weight[weight_row]
        if self.kept[problem] < self.m:
            keep = weight > 0
            features, truth, weight = features.take(keep), truth[keep], weight[keep]
        costs, omitted = (self.costs[0].item(problem), self.costs[1].item(problem)), int(self.omitted[problem])
        weight = weight if self.weighted else UNWEIGHTED
        return Sample(features, truth, weight, costs, self.balanced, self.names, omitted)


def read_batch(
    x: Any, y: Any, layout: Layout, weight: Any, positive: Any, cost_fp: Any, cost_fn: Any,
    balanced: Any, nan_policy: Any,
) -> Batch:  # fmt: skip
    omit = options.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    stack = _read_stack(x, layout)
    m, x_shape = stack.m, () if isinstance(stack, Features) else stack.shape
    raw = _rows_last(containers.unwrap(y, "y"), "y", m)
    floats = isinstance(stack, Stack) and stack.raw.masked is None and stack.values.dtype.kind == "f"
    y_gaps = missing_entries(raw)
    screened = omit or weight is not None or y_gaps is not None or not floats
    gaps = {"x": stack.missing_rows() if screened else None, "y": y_gaps}
    weights, absent = np.empty(0), None
    if weight is not None:
        weights, gaps["weight"], absent = check_weights(_rows_last(containers.numeric(weight, "weight"), "weight", m))
    costs = _read_cost(cost_fp, "cost_fp"), _read_cost(cost_fn, "cost_fn")
    shapes = x_shape, raw.values.shape[:-1], weights.shape[:-1], costs[0].shape, costs[1].shape
    shape = _common_shape(shapes)
    _check_indexes(stack, x, y, weight)
    options.check_costs(*(cost if cost.ndim else cost.item() for cost in costs))

    dropped, missing = rows_to_drop(gaps, absent, omit)
    kept, omitted = (_spread(count, shape) for count in (m - _count(dropped), _count(missing)))
    if dropped is not None and kept.size:
        check_kept(int(kept.min()), int(omitted[kept.argmin()]))
        if missing is not None:
            weights = np.ascontiguousarray(np.where(dropped, 0.0, 1.0 if weight is None else weights))
    values = raw.values
    plain = values.dtype == bool and positive is None
    if dropped is not None and kept.size and not plain:  # a label that no problem uses may be anything
        unused = _in_every_problem(dropped, values.shape)
        values = np.where(unused, values.flat[unused.argmin()], values)
    truth, names = labels.encode(values, positive) if values.size else (values.astype(bool), (False, True))
    leading, index = (x_shape, truth.shape[:-1], weights.shape[:-1]), np.empty((3, *shape), np.int64)
    for part, own in enumerate(leading):
        index[part] = np.arange(math.prod(own)).reshape(own) if own else 0
    common = np.promote_types(costs[0].dtype, costs[1].dtype)
    each_fp, each_fn = (_spread(cost.astype(common, copy=False), shape) for cost in costs)
    return Batch(
        shape, m, stack, screened, truth.reshape(-1, m), weights.reshape(math.prod(leading[2]), weights.shape[-1]),
        weight is not None, index.reshape(3, -1), (each_fp, each_fn), options.flag(balanced, "balanced"), names,
        kept, omitted,
    )  # fmt: skip


def _common_shape(shapes: tuple[tuple[int, ...], ...]) -> tuple[int, ...]:
    if len(set(shapes) - {()}) <= 1:
        return max(shapes)
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise ValueError(f"the leading axes of x, y, weight and the costs do not broadcast: {shapes}") from None


def _check_indexes(stack: Features | Stack | Listed, x: Any, y: Any, weight: Any) -> None:
    """Each problem's rows must agree, and so must the problems of frames that hold one in each row."""
    pairs = ("y", y), ("weight", weight)
    rows_last = {name: data for name, data in pairs if data is not None and type(data) is not np.ndarray}
    if not rows_last:
        return
    indexes = {}
    if isinstance(stack, Listed):
        indexes["x"] = np.fromiter((item.index for item in stack.items), object).reshape(stack.shape)
    elif isinstance(stack, Features):
        indexes["x"] = np.fromiter([stack.index], object)
    elif stack.values.ndim == 2:
        rows_last = {"x": x, **rows_last}
    check_aligned(**{name: containers.row_index(data) for name, data in rows_last.items() if containers.is_frame(data)})
    indexes |= {name: _last_indexes(data, name) for name, data in rows_last.items()}
    indexes = {name: each for name, each in indexes.items() if any(index is not None for index in each.flat)}
    if len(indexes) > 1:
        for together in np.broadcast(*indexes.values()):
            check_aligned(**dict(zip(indexes, together)))


def _last_indexes(data: Any, name: str) -> Array:
    """The pandas index of each problem's rows, or None, in an array that broadcasts as the leading axes do."""
    items = containers.members(data, name)
    if items is None:
        items = np.fromiter([data], object)
    indexes = np.fromiter(map(containers.last_index, items.flat), object).reshape(items.shape)
    return indexes[..., None] if containers.is_frame(items.flat[0]) else indexes  # a frame is itself a leading axis


def _spread(values: Any, shape: tuple[int, ...]) -> Array:
    """One item for each problem. A single value takes no memory."""
    values = np.asarray(values)
    if values.ndim == 0:
        return repeated(values, (math.prod(shape),))
    return (values if values.shape == shape else np.broadcast_to(values, shape)).reshape(-1)


def _read_stack(x: Any, layout: Layout) -> Features | Stack | Listed:
    core = 1 if layout == "column" else 2
    items = None if layout == "any" else containers.members(x, "x")
    if items is not None and all(len(np.shape(item)) == core for item in items.flat):
        each = [read_features(item, layout) for item in items.flat]
        if len({(features.m, features.d) for features in each}) > 1:
            raise containers.ragged_error("x")
        return Listed(each, items.shape, each[0].m)
    if not (isinstance(x, Features) or layout == "any" or (core == 2 and containers.is_frame(x))):
        raw = containers.unwrap(x, "x")
        if raw.values.ndim > core:
            raw, shape = containers.ordered(raw, "x"), raw.values.shape
            check_rows(shape[-core], "x")
            if shape[-1] == 0:
                raise ValueError("x is empty: it has no columns")
            return Stack(raw, shape[:-core], shape[-core], raw.values.reshape(-1, *shape[-core:]))
    return shared(read_features(x, layout))


def _rows_last(raw: Raw, name: str, m: int) -> Raw:
    if raw.values.shape[-1:] != (m,):
        raise ValueError(
            f"x and {name} have unequal lengths: x has {m} rows, and {name} has shape {raw.values.shape}, "
            "whose last axis must be the rows"
        )
    return raw


def _read_cost(cost: Any, name: str) -> Array:
    if type(cost) is int and 0 <= cost < _WHOLE_COST:
        return np.array(cost, np.int64)
    if type(cost) is Fraction or (type(cost) is int and cost >= _WHOLE_COST):
        return np.array(cost if -1e308 < cost < 1e308 else math.inf, np.float64)
    values, missing = containers.real(cost, name)
    if missing is not None:
        raise ValueError(f"{name} has a missing value")
    small = values.dtype.kind != "f" and values.max(initial=0) < _WHOLE_COST
    return values.astype(np.int64 if small else np.float64)


def _in_every_problem(rows: Array, shape: tuple[int, ...]) -> Array:
    """`rows` reduced to `shape`: true where it is for every problem that shares that entry."""
    rows = np.broadcast_to(rows, np.broadcast_shapes(rows.shape, shape))
    padded = (1,) * (rows.ndim - len(shape)) + shape
    return np.asarray(rows.all(axis=tuple(axis for axis, size in enumerate(padded) if size == 1))).reshape(shape)


def _count(rows: Array | None) -> Any:
    return 0 if rows is None else rows.view(np.uint8).sum(axis=-1, dtype=np.uint32).astype(np.int64)
