"""Unions of intervals on one column."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import kernels, random_walks
from ..cuts import cuts_between, from_number
from ..inputs import Features, Sample, options
from ..inputs.containers import Array
from ..inputs.features import MAX_ROWS
from ..kernels.arrays import INSIDE, LANES, MAX_INTERVALS
from ..profiles import full_profile
from ..records import trusted
from ..rules import IntervalUnion, Rule
from ..sorting import all_distinct, distinct_values, sort_keys
from .base import Hypotheses, Listing, SignMaximiser, Tallied, exactly, whole_gains
from .runs import ALWAYS, NEVER, Runs, labellings_from


@dataclass(frozen=True)
class Intervals(Runs):
    """Unions of at most k closed intervals, and the two constants. x has shape (m,).

    Ties go to a constant (all-negative first), then the fewest intervals. One interval is the best that ends
    first, as short as it can be; each further one comes from the best new interval or gap, leftmost first.
    ERM takes O(m) on typical data for k = 1, and a sort and O(m log k) otherwise.

    >>> import radcore as rc
    >>> print(rc.erm(rc.Intervals(2), [1, 3, 5, 7, 9], [0, 1, 0, 1, 1]).rule)
    2 <= x <= 4 or x >= 6
    """

    k: int = 1
    _layout = "column"
    _lists_by_value = True

    def __post_init__(self) -> None:
        vars(self)["k"] = options.count(self.k, "k")
        vars(self)["_shape"] = INSIDE if self.k == 1 else None

    @property
    def _runs(self) -> tuple[int, int]:
        return INSIDE, self.k

    def _best_run(self, gains: Array, order: Array, ends: Array) -> tuple[int, int, int]:
        _, start, stop = kernels.best_interval(gains, order[0], ends[0])
        return 0, start, stop

    def _erm(self, sample: Sample) -> Tallied:
        if self.k == 1:
            return super()._erm(sample)
        profile = full_profile(sample)
        ends = self._best_ends(profile.gains(sample))
        stretches = np.concatenate([[0], ends[ends < len(profile.values)]])
        fp, tp = (int(np.add.reduceat(weight, stretches)[1::2].sum()) for weight in profile[1:])
        rule = union_rule(sample.features, profile.values, ends)
        return rule, fp, tp, int(profile.negative.sum()), int(profile.positive.sum())

    def _best_ends(self, gains: Array) -> Array:
        """The ascending cuts of the best union, for sorted and grouped gains."""
        heights, pairs = tallest_pairs(gains, self.k)
        return np.array([0, len(gains)]) if 0 < heights.sum() <= gains.sum() else np.sort(pairs, axis=None)

    def _maximize(self, features: Features, gains: Array) -> Rule:
        if self.k == 1:
            return super()._maximize(features, gains)
        ends = self._best_ends(_grouped(features, whole_gains(gains)[0]))
        order, is_end = features.sorted()
        return union_rule(features, sort_keys(features.column(0)[order[0, is_end[0]]]), ends)

    def _suprema(self, features: Features, gains: Array) -> Array:
        def values(whole: Array) -> Array:
            return np.array([tallest_pairs(_grouped(features, row), self.k)[0].sum() for row in whole])

        return super()._suprema(features, gains) if self.k == 1 else exactly(values, gains)

    def _sign_maximiser(self, features: Features) -> SignMaximiser:
        if self.k == 1:
            return super()._sign_maximiser(features)
        (order, ends), k = features.sorted(), min(self.k, features.m)
        if k > MAX_INTERVALS:
            return Hypotheses._sign_maximiser(self, features)

        def run(words: Array) -> Array:
            out = np.empty((len(words), LANES), np.int64)
            kernels.walk_unions(words, order[0], ends[0], k, out)
            return out

        return SignMaximiser(run, 2 + 4 * k * features.m / LANES)

    def _expected_supremum(self, features: Features, budget: float) -> float | None:
        if self.k == 1 and all_distinct(features.column(0)):
            return random_walks.largest_rise(features.m)
        return None

    def _list(self, features: Features) -> Listing:
        values = distinct_values(features.column(0))
        member = functools.partial(self._member, features.schema(), values)
        return Listing(self._growth(len(values), 1), member, functools.partial(self._labellings, values))

    def _labellings(self, values: Array, features: Features) -> Array:
        u, cuts, parts = len(values), np.zeros((1, 0), np.int64), [np.zeros((1, features.m), bool)]
        for size in range(1, min(2 * self.k, u + 1) + 1):  # each set of cuts is a smaller set below its last cut
            counts = [math.comb(last, size - 1) for last in range(u + 1)]
            cuts = np.column_stack(
                [np.concatenate([cuts[:count] for count in counts]), np.repeat(range(u + 1), counts)]
            )
            if size % 2 == 0:
                parts.append(labellings_from(features.column(0), values, cuts))
        return np.concatenate(parts)

    def _member(self, features: Features, values: Array, index: int) -> Rule:
        """By number of intervals, and then in the combinatorial number system on their cuts."""
        for intervals, count in enumerate(self._counts(len(values))):  # noqa: B007
            if index < count:
                break
            index -= count
        ends, above = [], len(values) + 1
        for size in range(2 * intervals, 0, -1):
            cut = size - 1
            while above - cut > 1:  # the largest cut with comb(cut, size) ≤ index
                middle = (cut + above) // 2
                cut, above = (middle, above) if math.comb(middle, size) <= index else (cut, middle)
            ends.append(cut)
            index, above = index - math.comb(cut, size), cut
        return union_rule(features, values, np.array(ends[::-1], np.int64))

    def _counts(self, u: int) -> Iterator[int]:
        """C(u + 1, 2i): the labellings of u values with exactly i = 0, 1, ... intervals."""
        count = 1
        for i in range(min(self.k, (u + 1) // 2) + 1):
            yield count
            count = count * (u + 1 - 2 * i) * (u - 2 * i) // ((2 * i + 1) * (2 * i + 2))

    def _growth(self, m: int, d: int | None) -> int:
        return 2**m if 2 * self.k >= m else sum(self._counts(m))

    def _max_rademacher(self, m: int, d: int | None) -> float:
        if 2 * self.k >= m:
            return 1.0
        if self.k == 1 and m <= MAX_ROWS:
            return 2 * random_walks.largest_rise(m) / m
        return super()._max_rademacher(m, d)

    def _brackets(self, cells: int, d: int) -> tuple[float, int]:
        ends = 2 * self.k
        return math.lgamma(cells + ends) - math.lgamma(cells) - math.lgamma(ends + 1), ends


def tallest_pairs(gains: Array, k: int) -> tuple[Array, Array]:
    """Heights and (left, right) cuts of the pairs that make the best k intervals; see kernels.pairing."""
    most = len(gains) // 2 + 1
    heights, (stack, pairs) = np.empty(most, np.int64), np.empty((2, most, 2), np.int64)
    found = kernels.pair_extremes(gains, np.empty(len(gains) + 1, np.int64), stack, heights, pairs)
    kept = found if k >= found else kernels.keep_tallest(heights, pairs, found, k)
    return heights[:kept], pairs[:kept]


def union_rule(features: Features, values: Array, ends: Array) -> Rule:
    """The rule that starts and stops at the ascending cuts `ends` among the distinct `values`."""
    return union_between(features, ends, len(values), values[ends - 1], values[ends % len(values)])


def union_between(features: Features, ends: Array, size: int, before: Array, after: Array) -> Rule:
    """The same, from the sort keys on each side of each cut. Of `features` it needs no rows."""
    if len(ends) == 0 or (len(ends) == 2 and ends[1] - ends[0] == size):
        return ALWAYS if len(ends) else NEVER
    dtype, stops = features.column(0).dtype, np.arange(len(ends)) % 2 == 1
    numbers = cuts_between(np.where(stops, after, before), np.where(stops, before, after), dtype).tolist()
    cuts: list[Any] = [from_number(number, dtype, 0 in features.zoned) for number in numbers]
    cuts[0], cuts[-1] = -math.inf if ends[0] == 0 else cuts[0], math.inf if ends[-1] == size else cuts[-1]
    return trusted(IntervalUnion, {"intervals": tuple(zip(cuts[::2], cuts[1::2]))})


def _grouped(features: Features, gains: Array) -> Array:
    order, ends = features.sorted()
    grouped = np.empty(features.m, np.int64)
    return grouped[: kernels.group_gains(gains, order[0], ends[0], grouped)]
