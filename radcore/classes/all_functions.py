"""The memoriser, which fits any sample and learns nothing from it."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from .. import random_walks
from ..inputs import Features, Sample
from ..inputs.containers import Array
from ..inputs.features import check_rows
from ..profiles import full_profile
from ..rules import Lookup, Rule, row_groups
from .base import Hypotheses, Listing, SignMaximiser, Tallied, by_unpacking, exactly, whole_gains
from .runs import NEVER


@dataclass(frozen=True)
class AllFunctions(Hypotheses):
    """Every function of x, which has shape (m,) or (m, d).

    ERM predicts the majority label of each row it has seen, and negative for a tie or a new row. It takes
    O(dm log m), and its rule stores the positive rows.

    >>> import radcore as rc
    >>> rc.erm(rc.AllFunctions(), [1, 2, 3], [1, 0, 1]).predict([1, 2, 3, 4])
    array([1, 0, 1, 0])
    """

    _by_order = True

    def _maximize(self, features: Features, gains: Array) -> Rule:
        groups, members = row_groups(features.columns())
        return _remember(features, members[_group_sums(groups, len(members), whole_gains(gains)[0]) > 0])

    def _erm(self, sample: Sample) -> Tallied:
        features = sample.features
        if features.d > 1:
            return super()._erm(sample)
        profile, dtype = full_profile(sample), features.column(0).dtype
        chosen = profile.gains(sample) > 0
        values = profile.values.view(dtype) if dtype.kind in "mM" else profile.values.astype(dtype)
        rule = _remember(Features(values, features.names, features.zoned), np.flatnonzero(chosen))
        fp, tp = int(profile.negative @ chosen), int(profile.positive @ chosen)
        return rule, fp, tp, int(profile.negative.sum()), int(profile.positive.sum())

    def _suprema(self, features: Features, gains: Array) -> Array:
        groups, members = row_groups(features.columns())
        return exactly(functools.partial(_positive_sums, groups, len(members)), gains)

    def _sign_maximiser(self, features: Features) -> SignMaximiser:
        groups, members = row_groups(features.columns())
        return by_unpacking(functools.partial(_positive_sums, groups, len(members)), 2000 + 4 * features.m)

    def _expected_supremum(self, features: Features, budget: float) -> float:
        sizes, counts = np.unique(np.bincount(row_groups(features.columns())[0]), return_counts=True)
        return sum(count * random_walks.positive_part(size) for size, count in zip(sizes.tolist(), counts.tolist()))

    def _list(self, features: Features) -> Listing:
        members = row_groups(features.columns())[1]
        return Listing(2 ** len(members), functools.partial(_subset, features, members))

    def _growth(self, m: int, d: int | None) -> int:
        check_rows(m, "the sample")
        return 1 << m

    def _max_rademacher(self, m: int, d: int | None) -> float:
        return 1.0


def _group_sums(groups: Array, count: int, gains: Array) -> Array:
    sums = np.zeros(count, np.int64)
    np.add.at(sums, groups, gains)
    return sums


def _positive_sums(groups: Array, count: int, gains: Array) -> Array:
    if count == len(groups):
        return np.maximum(gains, 0).sum(axis=1)
    return np.array([np.maximum(_group_sums(groups, count, row), 0).sum() for row in gains])


def _remember(features: Features, rows: Array) -> Rule:
    if not rows.size:
        return NEVER
    names = None if features.names is None else tuple(features.names)
    return Lookup(tuple(column[rows] for column in features.columns()), names, features.zoned)


def _subset(features: Features, members: Array, index: int) -> Rule:
    """The distinct rows that the bits of `index` pick."""
    octets = np.frombuffer(index.to_bytes(-(-len(members) // 8), "little"), np.uint8)
    return _remember(features, members[np.unpackbits(octets, count=len(members), bitorder="little").view(bool)])
