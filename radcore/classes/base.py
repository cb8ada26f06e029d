"""What the verbs ask of a class. Only `_maximize` is required; the rest have defaults built on it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from .. import kernels
from ..inputs import Features, Layout, Sample
from ..inputs.containers import Array
from ..kernels.arrays import LANES
from ..matrices import unpack_signs
from ..rules import apply

Tallied = tuple[Any, int, int, int, int]  # a rule, then fp, tp, negatives and positives in units


class Listing(NamedTuple):
    """H_S: its size, its member at an index, and optionally a quick way from the rows to all its labellings."""

    size: int
    member: Callable[[int], Any]
    labellings: Callable[[Features], Array] | None = None


class SignMaximiser(NamedTuple):
    """`run` maps words (blocks, m) of sign bits to suprema (blocks, 64), at about `cost` nanoseconds a draw."""

    run: Callable[[Array], Array]
    cost: float
    magnitude: float = 1.0  # the largest |h(x)|
    # A quicker `run` from (seed, first block, blocks), which draws the signs itself, a whole bundle at a time.
    bundled: Callable[[int, int, int], Array] | None = None


class Hypotheses:
    _layout: ClassVar[Layout] = "table"
    _by_order: ClassVar[bool] = False  # whether H_S depends only on the order of each column's values
    _lists_by_value: ClassVar[bool] = False  # whether `_list` keeps no rows, and so may read the caller's own
    # If every rule is one run of one sorted column, the shapes it may take (see kernels.arrays). `_erm` then looks
    # for NaNs itself, in its first pass.
    _shape: int | None = None

    @property
    def _runs(self) -> tuple[int, int] | None:
        """If every rule is at most k runs of one sorted column: (their shapes, k)."""
        return None if self._shape is None else (self._shape, 1)

    def _maximize(self, features: Features, gains: Array) -> Any:
        """A rule with the largest Σ gains·h(x), for complete rows and float64 or int64 gains."""
        raise NotImplementedError

    def _erm(self, sample: Sample) -> Tallied:
        rule = self._maximize(sample.features, sample.gains())
        return rule, *sample.tally(apply(rule, sample.features))

    def _chains(self, d: int) -> list[tuple[int, int]]:
        """If every rule is a threshold: the (column, direction) of each nested family, in the order of ties."""
        return []

    def _rule(self, features: Features, column: int, solution: Any) -> Any:
        """If `_shape` is set: the rule of a `pruning.Solution`. Of `features` it needs no rows."""
        raise NotImplementedError

    def _families(self, d: int) -> int | None:
        """If `_erm_within` is provided: into how many nested families, fixed in advance, the rules fall."""
        return len(self._chains(d)) or None

    def _erm_within(self, sample: Sample, most_fp: int, most_fn: int) -> Tallied | None:
        """The best rule with at most these errors of each kind, or None if there is none."""
        raise NotImplementedError

    def _predictions_from(self, sample: Sample, subsets: Array) -> Array:
        """For each subset of the rows, what ERM on that subset predicts for every row."""
        return np.array([apply(self._erm(sample.take(rows))[0], sample.features) for rows in subsets])

    def _suprema(self, features: Features, gains: Array) -> Array:
        """The largest value for each row of gains."""
        return np.array([row @ apply(self._maximize(features, row), features) for row in gains], gains.dtype)

    def _sign_maximiser(self, features: Features) -> SignMaximiser:
        return by_unpacking(lambda signs: self._suprema(features, signs), 4000 + features.m * features.d)

    def _expected_supremum(self, features: Features, budget: float) -> float | None:
        """E sup Σ ε·h(x) exactly, if a formula gives it within about `budget` nanoseconds."""
        return None

    def _list(self, features: Features) -> Listing:
        raise TypeError(f"{self!r} cannot list its labellings: it only maximises")

    def _growth(self, m: int, d: int | None) -> int:
        raise TypeError(f"{self!r} has no known growth function")

    def _max_rademacher(self, m: int, d: int | None) -> float:
        """The largest R on m points, or a bound on it: here Massart's lemma for h − ½."""
        return min(1.0, math.sqrt(2 * math.log(self._growth(m, d)) / m))

    def _brackets(self, cells: int, d: int) -> tuple[float, int] | None:
        """With each axis in `cells` cells of equal mass: ln of the number of rules up to the cells that hold
        their end points, and the number of such cells. None if the class has no such cover."""
        return None

    def _given_rules(self) -> tuple[Any, ...] | None:
        """The rules, if they can be listed without a sample."""
        return None

    def _size(self, d: int | None) -> int | None:
        """The number of rules, if finite."""
        return None


def by_unpacking(suprema: Callable[[Array], Array], cost: float) -> SignMaximiser:
    """A sign maximiser from one for int64 gains."""

    def run(words: Array) -> Array:
        group = max(1, min(LANES, 2**18 // words.shape[1]))  # draws unpacked at once
        parts = [
            suprema(unpack_signs(block, slice(first, first + group)).astype(np.int64))
            for block in words
            for first in range(0, LANES, group)
        ]
        return np.concatenate(parts).reshape(len(words), LANES)

    return SignMaximiser(run, cost)


def whole_gains(gains: Array) -> tuple[Array, Any]:
    """Gains (m,) or (n, m) as int64 whose sums are exact, and the scale of each row (None if already so)."""
    if gains.dtype == np.int64:
        return gains, None
    rows = gains.reshape(-1, gains.shape[-1])
    whole, scales = np.empty(rows.shape, np.int64), np.empty(len(rows))
    kernels.round_gain_rows(rows, whole, scales)
    return whole.reshape(gains.shape), scales


def exactly(suprema: Callable[[Array], Array], gains: Array) -> Array:
    """Suprema of rows of real gains, from a function that finds them for integers."""
    whole, scales = whole_gains(gains)
    return suprema(whole) if scales is None else suprema(whole) / scales


def require_columns(hypotheses: Hypotheses, d: int | None) -> int:
    if d is None:
        raise ValueError(f"{hypotheses!r} needs d=, the number of columns")
    return d


def at_most_all_labellings(count: int, m: int) -> int:
    """min(count, 2^m), without building a huge power."""
    return count if count.bit_length() <= m else 2**m
