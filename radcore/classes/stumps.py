"""Decision stumps: a threshold on any column."""

from __future__ import annotations

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from .. import kernels
from ..inputs import Features
from ..inputs.containers import Array
from ..kernels.arrays import ABOVE, BELOW
from ..rules import Rule
from .base import Listing, at_most_all_labellings, require_columns
from .runs import ALWAYS, NEVER, Runs
from .thresholds import Thresholds


@dataclass(frozen=True)
class Stumps(Runs):
    """A threshold on any column of x, in either direction, and the two constants. x has shape (m, d).

    Ties go to a constant (all-negative first), the lowest column, above before below, then the fewest
    positives. ERM takes O(md) on typical data.

    >>> import radcore as rc
    >>> print(rc.erm(rc.Stumps(), [[5, 1], [3, 2], [4, 3]], [1, 1, 0]).rule)
    x[:, 1] <= 2
    """

    _shape = ABOVE | BELOW

    def _best_run(self, gains: Array, order: Array, ends: Array) -> tuple[int, int, int]:
        return kernels.best_stump(gains, order, ends)[1:]

    def _expected_supremum(self, features: Features, budget: float) -> float | None:
        return Thresholds("both")._expected_supremum(features, budget) if features.d == 1 else None

    def _list(self, features: Features) -> Listing:
        members = np.flatnonzero(_first_appearances(*features.sorted()))
        member = functools.partial(self._member, features, members)
        return Listing(len(members) + 2, member, functools.partial(self._labellings, members))

    def _labellings(self, members: Array, features: Features) -> Array:
        m, (chains, lasts) = features.m, np.divmod(members, max(features.m - 1, 1))
        labellings, places = np.zeros((len(members) + 2, m), bool), np.empty(m, np.min_scalar_type(m))
        labellings[1], edges = True, chains.searchsorted(np.arange(2 * features.d + 1))
        for rows, first, stop in zip(_chains_of(features.sorted()[0]), edges, edges[1:]):
            places[rows] = np.arange(m)
            np.less_equal(places, lasts[first:stop, None].astype(places.dtype), out=labellings[first + 2 : stop + 2])
        return labellings

    def _member(self, features: Features, members: Array, index: int) -> Rule:
        if index < 2:
            return ALWAYS if index else NEVER
        chain, size = divmod(int(members[index - 2]), features.m - 1)
        start, stop = (0, size + 1) if chain % 2 else (features.m - size - 1, features.m)
        return self._rule_in_order(features, chain // 2, start, stop)

    def _growth(self, m: int, d: int | None) -> int:
        return at_most_all_labellings(2 * require_columns(self, d) * (m - 1) + 2, m)

    def _max_rademacher(self, m: int, d: int | None) -> float:
        one_column = Thresholds("both")._max_rademacher(m, 1)
        return one_column if d == 1 else super()._max_rademacher(m, d)

    def _brackets(self, cells: int, d: int) -> tuple[float, int]:
        return math.log(2 * d * cells), 1


def _chains_of(columns: Array) -> list[Array]:
    """Chain 2j takes sorted column j from the top, and chain 2j + 1 from the bottom."""
    return [chain for column in columns for chain in (column[::-1], column)]


def _first_appearances(order: Array, ends: Array) -> Array:
    """[c, s]: whether the first s + 1 rows of chain c are a labelling that no earlier chain gives.

    Sums of random keys propose which sets of rows are equal. Each proposal is checked, so the answer is exact.
    """
    d, m = order.shape
    chains, is_cut = _chains_of(order), np.stack(_chains_of(ends[:, :-1]))
    for seed in itertools.count():
        keys = np.random.default_rng(seed).integers(2**64, size=m + 2 * d, dtype=np.uint64)
        sums = np.stack([keys.take(rows[:-1]).cumsum() for rows in chains], axis=1)
        # A position inside a run of ties is no labelling, and gets a sum of its own.
        np.add(sums, keys[m:], out=sums, where=~is_cut.T)
        ascending = np.sort(sums, axis=1)
        sizes = np.flatnonzero((ascending[:, 1:] == ascending[:, :-1]).any(axis=1))
        _, first, inverse = np.unique(sums[sizes], return_index=True, return_inverse=True)
        source = first[inverse.ravel()]
        repeats = np.flatnonzero(source != np.arange(len(source)))
        (row, chain), (source_row, source_chain) = divmod(repeats, 2 * d), divmod(source[repeats], 2 * d)
        size = sizes[row]
        plausible = (row == source_row).all() and is_cut[source_chain, size].all()
        if plausible and _are_equal(chains, chain, source_chain, size):
            is_cut[chain, size] = False
            return is_cut
    raise AssertionError("unreachable")


def _are_equal(chains: list[Array], chain: Array, other: Array, size: Array) -> bool:
    """Whether, for each i, the first size[i] + 1 rows of chain[i] and of other[i] are the same set."""
    m = len(chains[0])
    pairs, ranks = chain * len(chains) + other, np.empty(m, np.int64)
    by_pair = np.argsort(pairs, kind="stable")
    for group in np.split(by_pair, np.flatnonzero(np.diff(pairs[by_pair])) + 1) if len(pairs) else []:
        first, second, sizes = chains[chain[group[0]]], chains[other[group[0]]], size[group]
        # A large set is checked by its complement, so the work is that of the smaller side.
        for step, lasts in ((1, sizes[sizes < m // 2]), (-1, m - 2 - sizes[sizes >= m // 2])):
            if lasts.size:
                reach = lasts.max() + 1
                ranks[first[::step][:reach]] = m
                ranks[second[::step][:reach]] = np.arange(reach)
                if (np.maximum.accumulate(ranks[first[::step][:reach]])[lasts] != lasts).any():
                    return False
    return True
