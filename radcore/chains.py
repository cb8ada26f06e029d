"""A chain: every threshold in one direction on one column, from all-negative to all-positive."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from . import kernels
from .inputs.containers import Array
from .kernels.arrays import ABOVE, Tariff
from .profiles import Profile
from .pruning import Solution


class Chain(NamedTuple):
    """Rule i calls the first i of `values` positive, with `fp[i]` and `tp[i]` units of each label."""

    values: Array
    fp: Array
    tp: Array
    shape: int | None

    @staticmethod
    def of(profile: Profile, shape: int | None) -> Chain:
        fp, tp = np.empty((2, len(profile.values) + 1), np.int64)
        kernels.accumulate(profile.negative, profile.positive, shape == ABOVE, fp, tp)
        return Chain(profile.values[::-1] if shape == ABOVE else profile.values, fp, tp, shape)

    @property
    def fn(self) -> Array:
        return self.tp[-1] - self.tp

    def values_at(self, tariff: Tariff) -> Array:
        """Each rule's sum of gains."""
        return self.tp - self.fp if tariff[2] == tariff[3] else self.tp * tariff[3] - self.fp * tariff[2]

    def best(self, scores: Array, allowed: Array | None = None) -> int | None:
        """The allowed rule with the top score: a constant first, then the fewest positives. NaN never wins."""
        first = int(scores.argmax())
        if allowed is not None or scores[first] != scores[first]:
            candidates = np.flatnonzero((scores == scores) & (True if allowed is None else allowed))
            if not candidates.size:
                return None
            first = int(candidates[scores[candidates].argmax()])
        last_ties = scores[-1] == scores[first] and (allowed is None or allowed[-1])
        return len(self.values) if first and last_ties else first

    def solution(self, index: int) -> Solution:
        size = len(self.values)
        inside, outside = self.values.item(index - 1), self.values.item(index % size)
        start, stop = (size - index, size) if self.shape == ABOVE and index else (0, index)
        counts = self.fp.item(index), self.tp.item(index), self.fp.item(-1), self.tp.item(-1)
        return Solution(start, stop, size, *counts, outside, inside, inside, outside)
