"""Many learning problems, whose leading axes broadcast."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import containers, labels, options
from .columns import from_raw, read_features
from .containers import Array, Raw, missing_entries
from .features import Features, Layout, check_rows, shared
from .samples import UNWEIGHTED, Sample, check_aligned, check_kept, rows_to_drop, zero_weights


@dataclass
class Batch:
    """Problem i has x[index[i, 0]], labels[index[i, 1]], weight[index[i, 2]] and costs[i]."""

    shape: tuple[int, ...]
    m: int
    x: Features | Raw  # one x for all, or a stack of them
    labels: Array
    weight: Array  # zero on the rows dropped; without columns if every row counts once
    weighted: bool  # whether the caller gave weights
    index: Array
    costs: Array
    balanced: bool
    names: tuple[Any, Any]
    kept: Array
    omitted: Array

    def features(self, problem: int) -> Features:
        if isinstance(self.x, Features):
            return self.x
        return from_raw(Raw(self.x.values[self.index[problem, 0]], None, self.x.zoned), "x")

    def sample(self, problem: int) -> Sample:
        features, (_, label_row, weight_row) = self.features(problem), self.index[problem]
        truth, weight = self.labels[label_row], self.weight[weight_row]
        if self.kept[problem] < self.m:
            keep = weight > 0
            features, truth, weight = features.take(keep), truth[keep], weight[keep]
        costs, omitted = tuple(self.costs[problem].tolist()), int(self.omitted[problem])
        weight = weight if self.weighted else UNWEIGHTED
        return Sample(features, truth, weight, costs, self.balanced, self.names, omitted)


def read_batch(
    x: Any, y: Any, layout: Layout, weight: Any, positive: Any, cost_fp: Any, cost_fn: Any,
    balanced: Any, nan_policy: Any,
) -> Batch:  # fmt: skip
    omit = options.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    stack, x_shape, m, x_gaps = _read_stack(x, layout)
    x_index = stack.index if isinstance(stack, Features) else None
    series = {name: data for name, data in (("y", y), ("weight", weight)) if not containers.is_frame(data)}
    check_aligned(x=x_index, **{name: containers.row_index(data) for name, data in series.items()})
    raw = _rows_last(containers.unwrap(y, "y"), "y", m)
    gaps = {"x": x_gaps, "y": missing_entries(raw)}
    weights, absent = np.empty(0), None
    if weight is not None:
        given = _rows_last(Raw(*containers.real(weight, "weight")), "weight", m)
        weights, gaps["weight"] = np.require(given.values, np.float64, ["C", "A"]), given.masked
        absent = zero_weights(weights, given.masked) if weights.size else None
    costs = _read_cost(cost_fp, "cost_fp"), _read_cost(cost_fn, "cost_fn")
    shapes = x_shape, raw.values.shape[:-1], weights.shape[:-1], costs[0].shape, costs[1].shape
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        raise ValueError(f"the leading axes of x, y, weight and the costs do not broadcast: {shapes}") from None
    options.check_costs(*costs)

    dropped, missing = rows_to_drop(gaps, absent, omit)
    kept, omitted = (np.broadcast_to(count, shape).ravel() for count in (m - _count(dropped), _count(missing)))
    if dropped is not None and kept.size:
        check_kept(int(kept.min()), int(omitted[kept.argmin()]))
        weights = np.where(dropped, 0.0, 1.0 if weight is None else weights)
    values = raw.values
    if dropped is not None and kept.size:  # a label that no problem uses may be anything
        unused = _in_every_problem(dropped, values.shape)
        values = np.where(unused, values.flat[unused.argmin()], values)
    truth, names = labels.encode(values, positive) if values.size else (values.astype(bool), (False, True))
    leading = x_shape, truth.shape[:-1], weights.shape[:-1]
    index = np.stack([np.broadcast_to(np.arange(math.prod(s)).reshape(s), shape).ravel() for s in leading], 1)
    return Batch(
        shape, m, stack, truth.reshape(-1, m), weights.reshape(math.prod(leading[2]), weights.shape[-1]),
        weight is not None, index, np.stack([np.broadcast_to(cost, shape).ravel() for cost in costs], 1),
        options.flag(balanced, "balanced"), names, kept, omitted,
    )  # fmt: skip


def _read_stack(x: Any, layout: Layout) -> tuple[Features | Raw, tuple[int, ...], int, Array | None]:
    """x, its leading shape, its number of rows, and its missing rows."""
    core = 1 if layout == "column" else 2
    if not (isinstance(x, Features) or layout == "any" or (core == 2 and containers.is_frame(x))):
        raw = containers.unwrap(x, "x")
        if raw.values.ndim > core:
            raw = containers.ordered(raw, "x")
            shape, gaps = raw.values.shape, missing_entries(raw)
            check_rows(shape[-core], "x")
            if shape[-1] == 0:
                raise ValueError("x is empty: it has no columns")
            stack = Raw(raw.values.reshape(-1, *shape[-core:]), None, raw.zoned)
            rows = gaps if gaps is None or core == 1 else np.asarray(gaps.any(axis=-1))
            return stack, shape[:-core], shape[-core], rows
    features = shared(read_features(x, layout))
    return features, (), features.m, features.missing_rows()


def _rows_last(raw: Raw, name: str, m: int) -> Raw:
    if raw.values.shape[-1:] != (m,):
        raise ValueError(
            f"x and {name} have unequal lengths: x has {m} rows, and {name} has shape {raw.values.shape}, "
            "whose last axis must be the rows"
        )
    return raw


def _read_cost(cost: Any, name: str) -> Array:
    values, missing = containers.real(cost, name)
    if missing is not None:
        raise ValueError(f"{name} has a missing value")
    small = values.dtype.kind != "f" and values.max(initial=0) < 2**31  # so that an integer loss cannot overflow
    return values.astype(np.int64 if small else np.float64)


def _in_every_problem(rows: Array, shape: tuple[int, ...]) -> Array:
    """`rows` reduced to `shape`: true where it is for every problem that shares that entry."""
    rows = np.broadcast_to(rows, np.broadcast_shapes(rows.shape, shape))
    padded = (1,) * (rows.ndim - len(shape)) + shape
    return np.asarray(rows.all(axis=tuple(axis for axis, size in enumerate(padded) if size == 1))).reshape(shape)


def _count(rows: Array | None) -> Any:
    return 0 if rows is None else np.count_nonzero(rows, axis=-1)
