"""One learning problem: rows, labels, weights and costs."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import kernels
from ..kernels.arrays import Tariff
from ..sorting import made_ready
from . import containers, labels, options
from .columns import read_features
from .containers import Array, Raw, either, missing_entries, missing_error
from .features import OMIT, Features, Layout

UNWEIGHTED = np.empty(0)
_NO_UNITS = np.empty(0, np.int64)
UNIT_TARIFF = (1.0, 1.0, 1, 1)
_BOOL = np.dtype(bool)


class TooFewRows(ValueError):
    """The rows given cannot support what was asked, though more rows like them might."""


class Sample:
    """The rows kept, none of them with zero weight. An empty `weight` means one for every row."""

    __slots__ = (
        "balanced",
        "costs",
        "features",
        "kept",
        "labels",
        "m",
        "names",
        "omitted",
        "scales",
        "tariff",
        "weight",
    )

    def __init__(
        self,
        features: Features,
        labels: Array,
        weight: Array = UNWEIGHTED,
        costs: tuple[float, float] = (1, 1),
        balanced: bool = False,
        names: tuple[Any, Any] = (False, True),
        omitted: int = 0,
        tariff: Tariff | None = None,
    ) -> None:
        self.features, self.labels, self.weight, self.m = features, labels, weight, features.m
        self.costs, self.balanced, self.names, self.omitted = costs, balanced, names, omitted
        self.kept: Array | None = None  # which of the caller's rows these are, if not all
        self.tariff: Tariff = tariff or UNIT_TARIFF
        if tariff is None and (weight is not UNWEIGHTED or balanced or costs[0] != costs[1]):
            self.tariff = kernels.choose_tariff(labels, weight, float(costs[0]), float(costs[1]), balanced)
            check_scale(self.tariff[0])
        self.scales = None if weight is UNWEIGHTED else self.tariff[:2]

    def take(self, keep: Array, omitted: int = 0) -> Sample:
        weight = self.weight[keep] if self.weight.size else UNWEIGHTED
        return Sample(
            self.features.take(keep), self.labels[keep], weight, self.costs, self.balanced, self.names, omitted
        )

    def units(self, rows: Any = slice(None)) -> Array:
        """The rows' weights as integers on the tariff's grid; empty if each is 1."""
        if not self.weight.size:
            return _NO_UNITS
        weight = self.weight[rows]
        units = np.empty(weight.size, np.int64)
        kernels.row_units(self.labels[rows], weight, self.tariff, units)
        return units

    def tally(self, predictions: Array) -> tuple[int, int, int, int]:
        """(fp, tp, negatives, positives) of the predictions, in units."""
        return kernels.tally(np.ascontiguousarray(predictions), self.labels, self.units())

    def gains(self) -> Array:
        """Integer gains whose maximiser is the ERM rule."""
        gains = np.array([-self.tariff[2], self.tariff[3]]).take(self.labels.view(np.uint8))
        units = self.units()
        return np.multiply(gains, units, out=gains) if units.size else gains


def check_scale(scale: float) -> None:
    """Raise the error that `kernels.choose_tariff` reported through a scale, if any."""
    if scale == 0:
        raise TooFewRows("balanced=True needs both classes, but y has only one among the rows kept")
    if scale != scale:
        raise ValueError("the total weight overflows float64; rescale weight")


def read_sample(
    x: Any,
    y: Any,
    layout: Layout,
    weight: Any = None,
    positive: Any = None,
    cost_fp: Any = 1,
    cost_fn: Any = 1,
    balanced: Any = False,
    nan_policy: Any = "raise",
    screened_later: bool = False,
    gaps: dict[str, Array | None] | None = None,
) -> Sample:
    """Check one problem. With `screened_later`, the caller's first pass over x looks for its NaNs.

    `gaps` gives the missing rows of any further arguments.
    """
    features = read_features(x, layout)
    default_costs = type(cost_fp) is type(cost_fn) is int and cost_fp == cost_fn == 1
    costs = (1, 1) if default_costs else options.costs(cost_fp, cost_fn)
    balanced = balanced is not False and options.flag(balanced, "balanced")
    omit = nan_policy != "raise" and options.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    ready = type(y) is np.ndarray and y.dtype is _BOOL and y.strides == (1,) and len(y) == features.m
    if ready and screened_later and weight is positive is gaps is features.masked is None and not omit:
        return Sample(features, y, UNWEIGHTED, costs, balanced)  # nothing below applies
    gaps = {} if gaps is None else dict(gaps)
    if not ready:
        check_aligned(x=features.index, y=containers.row_index(y), weight=containers.row_index(weight))
        raw = per_row(containers.unwrap(y, "y"), "y", features.m)
        y, gaps["y"] = raw.values, missing_entries(raw)
    elif weight is not None:
        check_aligned(x=features.index, weight=containers.row_index(weight))
    absent = None
    if weight is None:
        weight = UNWEIGHTED
    else:
        if isinstance(weight, str):
            raise TypeError(f"weight must be one number a row, not {weight!r}; see also balanced=True")
        weight, gaps["weight"], absent = check_weights(
            per_row(containers.numeric(weight, "weight"), "weight", features.m)
        )

    omitted, keep = 0, None
    untidy = absent is not None or (gaps and any(gap is not None for gap in gaps.values()))
    if untidy or omit or not screened_later or features.masked is not None:
        dropped, missing = rows_to_drop({"x": features.missing_rows(), **gaps}, absent, omit)
        if dropped is not None:
            keep, omitted = ~dropped, 0 if missing is None else int(np.count_nonzero(missing))
            check_kept(int(np.count_nonzero(keep)), omitted)
            features, y = features.take(keep), y.compress(keep)
            weight = weight.compress(keep) if weight.size else weight
    encoded, names = (y, (False, True)) if ready and positive is None else labels.encode(y, positive)
    sample = Sample(features, encoded, weight, costs, balanced, names, omitted)
    sample.kept = keep
    return sample


def per_row(raw: Raw, name: str, m: int) -> Raw:
    """One value for each of m rows; an (m, 1) column serves."""
    shape = raw.values.shape
    if len(shape) == 2 and shape[1] == 1:
        raw = Raw(raw.values[:, 0], None if raw.masked is None else raw.masked[:, 0])
    elif len(shape) != 1:
        raise ValueError(f"{name} must have shape (m,), not {shape}")
    if shape[0] != m:
        raise ValueError(f"x and {name} have unequal lengths: {m} and {shape[0]} rows")
    return raw


def check_aligned(**indexes: Any) -> None:
    """Rows are matched by position, so pandas indexes must agree with that."""
    given = [(name, index) for name, index in indexes.items() if index is not None]
    for name, index in given[1:]:
        if len(index) == len(given[0][1]) and not index.equals(given[0][1]):
            raise ValueError(
                f"the pandas indexes of {given[0][0]} and {name} differ; "
                "align them, or pass .to_numpy() to match rows by position"
            )


def check_weights(raw: Raw) -> tuple[Array, Array | None, Array | None]:
    """Weights as float64, where they are missing and where zero (None if nowhere). Refuses other bad ones."""
    weight = made_ready(raw.values)
    if raw.masked is None and kernels.all_positive(weight.reshape(-1)):
        return weight, None, None
    missing = missing_entries(raw)
    present = weight if missing is None else np.where(missing, 1.0, weight)
    least = present.min(initial=1)
    if least < 0 or present.max(initial=0) == np.inf:
        bad = present < 0 if least < 0 else present == np.inf
        row = np.unravel_index(bad.argmax(), bad.shape)
        what = "negative" if least < 0 else "infinite"
        raise ValueError(f"weight is {what} at row {row[-1]} ({weight[row]}); weights must be finite and >= 0")
    return weight, missing, present == 0 if least == 0 else None


def rows_to_drop(gaps: dict[str, Array | None], absent: Array | None, omit: bool) -> tuple[Array | None, Array | None]:
    """The rows to drop, and those of them that count as omitted. A row of zero weight is no row at all."""
    missing = None
    for name, gap in gaps.items():
        gap = gap if gap is None or absent is None else gap & ~absent
        if gap is not None and gap.any():
            if not omit:
                raise missing_error(name, gap, OMIT)
            missing = either(missing, gap)
    return either(missing, absent), missing


def check_kept(kept: int, omitted: int) -> None:
    if kept == 0 and omitted:
        raise ValueError("no rows are left: every row with weight has a missing value")
    if kept == 0:
        raise ValueError("the total weight is zero: every weight is zero, so there are no rows")


def read_gains(gains: Any, features: Features, *, stacked: bool) -> tuple[Array, float]:
    """Finite gains of shape (m,) or, if `stacked`, (..., m), and their largest size. Small integers stay so."""
    if containers.row_index(gains) is not None and not (stacked and containers.is_frame(gains)):
        check_aligned(x=features.index, gains=containers.row_index(gains))
    values, missing = containers.real(gains, "gains")
    if missing is not None:
        raise missing_error("gains", missing, "gains must be finite")
    if not stacked or values.ndim == 0 or (values.shape[-1] != features.m and values.shape[1:] == (1,)):
        values = per_row(Raw(values), "gains", features.m).values
    if values.shape[-1] != features.m:
        raise ValueError(f"x and gains have unequal lengths: {features.m} and {values.shape[-1]} rows")
    largest = max(-values.min(initial=0).item(), values.max(initial=0).item())
    if largest * features.m > 1e308:
        raise ValueError("gains must be finite, and small enough that their sum is")
    whole = values.dtype.kind != "f" and largest * features.m < 2**62
    return made_ready(values, np.int64 if whole else np.float64), largest
