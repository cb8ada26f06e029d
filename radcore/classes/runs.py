"""What thresholds, intervals and stumps share: each rule is a run of one sorted column."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .. import kernels, pruning
from ..chains import Chain
from ..cuts import comparable, cut_between, cuts_between
from ..inputs import Features, Sample
from ..inputs.containers import Array
from ..inputs.samples import UNIT_TARIFF
from ..kernels.arrays import ABOVE, BELOW, INSIDE, LANES, places_about
from ..profiles import full_profile
from ..records import trusted
from ..rules import Constant, IntervalUnion, Rule, Threshold
from ..small_problems import solve_many, unit_tariffs
from ..sorting import sort_keys
from ..walking import Walker
from .base import Hypotheses, SignMaximiser, Tallied, exactly, whole_gains

NEVER, ALWAYS = Constant(False), Constant(True)


class Runs(Hypotheses):
    _by_order = True

    def _erm(self, sample: Sample) -> Tallied:
        column, solution = pruning.solve(sample, self._shape)  # type: ignore[arg-type]
        return self._rule(sample.features, column, solution), solution[3], solution[4], solution[5], solution[6]

    def _rule(self, features: Features, column: int, solution: Any) -> Rule:
        start, stop, size, _, _, _, _, before, first, last, after = solution
        if start == stop or stop - start == size:
            return ALWAYS if stop else NEVER
        dtype, zoned = features.column(column).dtype, column in features.zoned
        low = cut_between(before, first, dtype, zoned) if start else -math.inf
        high = cut_between(after, last, dtype, zoned) if stop < size else math.inf
        if self._shape == INSIDE:
            return trusted(IntervalUnion, {"intervals": ((low, high),)})
        position, name = (None, None) if self._layout == "column" else (column, features.name(column))
        cut, direction = (low, "above") if start else (high, "below")
        return trusted(Threshold, {"cut": cut, "direction": direction, "column": position, "name": name})

    def _rule_in_order(self, features: Features, column: int, start: int, stop: int) -> Rule:
        """The rule that takes positions [start, stop) of the sorted column."""
        rows = features.sorted()[0][column].take(places_about(start, stop, features.m))
        neighbours = comparable(features.column(column))[rows].tolist()
        return self._rule(features, column, (start, stop, features.m, 0, 0, 0, 0, *neighbours))

    def _maximize(self, features: Features, gains: Array) -> Rule:
        whole = whole_gains(gains)[0]
        if not features.keeps_sort and (sample := _as_sample(features, whole)) is not None:
            return self._erm(sample)[0]
        return self._rule_in_order(features, *self._best_run(whole, *features.sorted()))

    def _chains(self, d: int) -> list[tuple[int, int]]:
        return [(column, shape) for column in range(d) for shape in (ABOVE, BELOW) if shape & (self._shape or 0)]

    def _erm_within(self, sample: Sample, most_fp: int, most_fn: int) -> Tallied | None:
        best, rank = None, (-math.inf, False)
        for column, shape in self._chains(sample.features.d):
            chain = Chain.of(full_profile(sample, column), shape)
            index = chain.best(chain.values_at(sample.tariff), (chain.fp <= most_fp) & (chain.fn <= most_fn))
            if index is not None:
                solution = chain.solution(index)
                own = pruning.value_of(solution, sample), index in (0, len(chain.values))
                if own > rank:
                    best, rank = (self._rule(sample.features, column, solution), *solution[3:7]), own
        return best

    def _best_run(self, gains: Array, order: Array, ends: Array) -> tuple[int, int, int]:
        """(column, start, stop) of the best rule on sorted columns."""
        raise NotImplementedError

    def _predictions_from(self, sample: Sample, subsets: Array) -> Array:
        features, count = sample.features, len(subsets)
        small = self._shape and features.d == 1 and features.m <= pruning.SMALL
        x = pruning.exact_floats(features.column(0)) if small else None
        if x is None:
            return super()._predictions_from(sample, subsets)
        index = np.zeros((3, count), np.int64)
        index[2] = np.arange(count)
        problems = x[None], 1, sample.labels[None], subsets.astype(np.float64), index, *unit_tariffs(count)
        found = solve_many(problems, self._shape, features)
        (start, stop, size), dtype = found.counts[:3], features.column(0).dtype
        before, first, last, after = found.neighbours.astype(np.float64 if dtype.kind == "f" else np.int64)
        low = np.where(start > 0, cuts_between(before, first, dtype), -np.inf)
        high = np.where(stop < size, cuts_between(after, last, dtype), np.inf)
        predictions = (x >= np.where(start < stop, low, np.nan)[:, None]) & (x <= high[:, None])
        if not size.all():
            predictions[size == 0] = super()._predictions_from(sample, subsets[size == 0])
        return predictions

    def _suprema(self, features: Features, gains: Array) -> Array:
        def values(whole: Array) -> Array:
            out = np.empty(len(whole), np.int64)
            kernels.best_values(whole, *features.sorted(), self._shape, out)
            return out

        if len(gains) == 1 and not features.keeps_sort and features.m > pruning.SMALL:
            return super()._suprema(features, gains)  # pruning beats sorting for one row
        return exactly(values, gains)

    def _sign_maximiser(self, features: Features) -> SignMaximiser:
        walker = Walker(features, self._shape)  # type: ignore[arg-type]
        bundled = walker.sketch if walker.sketching_pays() else None
        return SignMaximiser(walker.walk, 2 + features.m * features.d / LANES, bundled=bundled)


def _as_sample(features: Features, gains: Array) -> Sample | None:
    """The ERM problem with exactly these gains, which can be pruned. None if a row has no gain."""
    weight = np.abs(gains, dtype=np.float64)
    if weight.min() == 0 or (weight.max() > 2**53 and (weight.astype(np.int64) != np.abs(gains)).any()):
        return None
    return Sample(features, gains > 0, weight, tariff=UNIT_TARIFF)


def labellings_from(column: Array, values: Array, ends: Array) -> Array:
    """A labelling for each row of `ends`, which lists the cuts among the distinct `values` where it changes."""
    narrow = np.min_scalar_type(len(values))
    ranks, ends = values.searchsorted(sort_keys(column)).astype(narrow), ends.astype(narrow)
    labellings = ranks >= ends[:, :1]
    for side in range(1, ends.shape[1]):
        labellings ^= ranks >= ends[:, side, None]
    return labellings
