"""Thresholds on one column."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

from .. import kernels, random_walks
from ..inputs import Features, options
from ..inputs.containers import Array
from ..inputs.features import MAX_ROWS
from ..kernels.arrays import ABOVE, BELOW
from ..rules import Rule
from .base import Listing
from .runs import Runs, cut_positions, group_sizes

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

    def __post_init__(self) -> None:
        options.choice(self.direction, "direction", tuple(_SHAPES))

    @property
    def _shape(self) -> int:
        return _SHAPES[self.direction]

    def _best_run(self, gains: Array, order: Array, ends: Array) -> tuple[int, int, int]:
        return 0, *kernels.best_threshold(gains, order[0], ends[0], self._shape)[1:]

    def _expected_supremum(self, features: Features, budget: float) -> float | None:
        sizes = group_sizes(features)
        if len(sizes) == features.m:
            return self._on_distinct_points(features.m)
        if self.direction == "both" or random_walks.suffix_cost(sizes) > budget:
            return None
        return random_walks.largest_suffix(sizes if self.direction == "above" else sizes[::-1])

    def _on_distinct_points(self, m: int) -> float:
        return random_walks.two_sided_maximum(m) if self.direction == "both" else random_walks.maximum(m)

    def _list(self, features: Features) -> Listing:
        positions = cut_positions(features)
        return self._growth(len(positions) - 1, 1), functools.partial(self._member, features, positions)

    def _member(self, features: Features, positions: Array, index: int) -> Rule:
        """From all-negative to all-positive, and then for "both" the other rules below a cut."""
        u = len(positions) - 1
        if self.direction == "below" or index > u:
            return self._rule_in_order(features, 0, 0, int(positions[index if index <= u else index - u]))
        return self._rule_in_order(features, 0, int(positions[u - index]) if index else 0, features.m * (index > 0))

    def _growth(self, m: int, d: int | None) -> int:
        return 2 * m if self.direction == "both" else m + 1

    def _max_rademacher(self, m: int, d: int | None) -> float:
        return 2 * self._on_distinct_points(m) / m if m <= MAX_ROWS else super()._max_rademacher(m, d)

    def _brackets(self, cells: int, d: int) -> tuple[float, int]:
        return math.log(cells * (2 if self.direction == "both" else 1)), 1
