"""Thresholds on one column."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import kernels, random_walks
from ..inputs import Features, options
from ..inputs.containers import Array
from ..inputs.features import MAX_ROWS
from ..kernels.arrays import ABOVE, BELOW, places_about
from ..rules import Rule
from ..sorting import all_distinct, distinct_values, run_sizes
from .base import Listing
from .runs import Runs, labellings_from

_SHAPES = {"above": ABOVE, "below": BELOW, "both": ABOVE | BELOW}


@dataclass(frozen=True)
class Thresholds(Runs):
    """The rules x ≥ cut ("above"), x ≤ cut ("below") or both, and the two constants. x has shape (m,).

    Ties go to a constant (all-negative first), above before below, then the fewest positives. ERM takes
    O(m) on typical data and O(m log m) at worst.

    >>> import radcore as rc
    >>> print(rc.erm(rc.Thresholds("both"), [0.1, 0.2, 0.7], [1, 0, 0]).rule)
    x <= 0.15
    """

    direction: str = "above"
    _layout = "column"
    _lists_by_value = True

    def __post_init__(self) -> None:
        vars(self)["_shape"] = _SHAPES[options.choice(self.direction, "direction", tuple(_SHAPES))]

    def _best_run(self, gains: Array, order: Array, ends: Array) -> tuple[int, int, int]:
        _, start, stop = kernels.best_threshold(gains, order[0], ends[0], self._shape)
        return 0, start, stop

    def _expected_supremum(self, features: Features, budget: float) -> float | None:
        if all_distinct(column := features.column(0)):
            return self._on_distinct_points(features.m)
        if self.direction == "both" or random_walks.suffix_cost(sizes := run_sizes(column)) > budget:
            return None
        return random_walks.largest_suffix(sizes if self.direction == "above" else sizes[::-1])

    def _on_distinct_points(self, m: int) -> float:
        return random_walks.two_sided_maximum(m) if self.direction == "both" else random_walks.maximum(m)

    def _list(self, features: Features) -> Listing:
        values = distinct_values(features.column(0))
        member = functools.partial(self._member, features.schema(), values)
        return Listing(self._growth(len(values), 1), member, functools.partial(self._labellings, values))

    def _run_at(self, index: Any, u: int) -> tuple[Any, Any]:
        """From all-negative to all-positive, and then for "both" the other rules below a cut."""
        above = (index <= u) & (index > 0) & (self.direction != "below")
        return np.where(above, u - index, 0), np.where(above, u, np.where(index > u, index - u, index))

    def _member(self, features: Features, values: Array, index: int) -> Rule:
        (start, stop), u = map(int, self._run_at(index, len(values))), len(values)
        neighbours = values.take(places_about(start, stop, u)).tolist()
        return self._rule(features, 0, (start, stop, u, 0, 0, 0, 0, *neighbours))

    def _labellings(self, values: Array, features: Features) -> Array:
        starts, stops = self._run_at(np.arange(self._growth(len(values), 1)), len(values))
        if self.direction == "above":
            return labellings_from(features.column(0), values, np.where(stops, starts, len(values))[:, None])
        return labellings_from(features.column(0), values, np.stack([starts, stops], axis=1))

    def _growth(self, m: int, d: int | None) -> int:
        return 2 * m if self.direction == "both" else m + 1

    def _max_rademacher(self, m: int, d: int | None) -> float:
        return 2 * self._on_distinct_points(m) / m if m <= MAX_ROWS else super()._max_rademacher(m, d)

    def _brackets(self, cells: int, d: int) -> tuple[float, int]:
        return math.log(cells * (2 if self.direction == "both" else 1)), 1
