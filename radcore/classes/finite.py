"""A finite list of rules."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs import Features, Layout, Sample, labels
from ..inputs.containers import Array
from ..matrices import ZeroOneMatrix, loss_matrix
from ..rules import Column, apply
from .base import Hypotheses, Listing, SignMaximiser, Tallied, at_most_all_labellings, require_columns, whole_gains


@dataclass(frozen=True)
class Finite(Hypotheses):
    """N rules fixed in advance: the 0/1 columns of an (m, N) x, or else the given `rules` on their own x.

    Each rule predicts a row from that row alone. `rademacher` and `supremum` also take columns of real losses.
    Ties go to the first rule. ERM takes O(mN).

    >>> import radcore as rc
    >>> rc.erm(rc.Finite(), [[1, 0], [1, 1]], [0, 1]).rule
    Column(column=1, name=None)
    >>> print(rc.erm(rc.Finite([rc.Threshold(1), rc.Threshold(2)]), [1, 2], [0, 1]).rule)
    x >= 2
    """

    rules: Iterable[Callable[[Any], Any]] | None = None

    def __post_init__(self) -> None:
        if self.rules is not None:
            if not isinstance(self.rules, Iterable) or not all(map(callable, rules := tuple(self.rules))):
                raise TypeError("rules must be a list of functions from x to 0/1 predictions")
            if not rules:
                raise ValueError("rules is empty: a class needs at least one rule")
            vars(self)["rules"] = rules

    @property
    def _layout(self) -> Layout:  # type: ignore[override]
        return "table" if self.rules is None else "any"

    def _member(self, features: Features, position: int) -> Any:
        return Column(position, features.name(position)) if self.rules is None else vars(self)["rules"][position]

    def _values(self, features: Features) -> Array:
        """Rule j's values in column j."""
        if self.rules is not None:
            return np.stack([apply(rule, features) for rule in self.rules]).T
        return features.matrix("x")

    def _predictions(self, features: Features) -> ZeroOneMatrix:
        return ZeroOneMatrix(labels.predictions_of(self._values(features), "x"))

    def _maximize(self, features: Features, gains: Array) -> Any:
        return self._member(features, int(self._predictions(features).sums(whole_gains(gains)[0]).argmax()))

    def _erm_within(self, sample: Sample, most_fp: int, most_fn: int) -> Tallied | None:
        matrix, truth = self._predictions(sample.features), sample.labels.astype(np.int64)
        fp, tp, positives = matrix.sums(1 - truth), matrix.sums(truth), int(truth.sum())
        allowed = np.flatnonzero((fp <= most_fp) & (positives - tp <= most_fn))
        if not allowed.size:
            return None
        best = int(allowed[(tp * sample.tariff[3] - fp * sample.tariff[2])[allowed].argmax()])
        return (self._member(sample.features, best), int(fp[best]), int(tp[best]), sample.m - positives, positives)

    def _families(self, d: int) -> int:
        return self._size(d)

    def _suprema(self, features: Features, gains: Array) -> Array:
        return loss_matrix(self._values(features)).largest_products(gains)

    def _sign_maximiser(self, features: Features) -> SignMaximiser:
        matrix = loss_matrix(self._values(features))

        def run(words: Array) -> Array:
            return np.array([np.max([sums.max(axis=0) for sums in matrix.sign_sums(block)], axis=0) for block in words])

        return SignMaximiser(run, matrix.cost, matrix.magnitude)

    def _list(self, features: Features) -> Listing:
        packed = self._predictions(features).packed
        members = np.sort(np.unique(packed.view(f"V{packed[0].nbytes}"), return_index=True)[1])
        return Listing(len(members), functools.partial(self._listed, features.schema(), members))

    def _listed(self, features: Features, members: Array, index: int) -> Any:
        return self._member(features, int(members[index]))

    def _given_rules(self) -> tuple[Any, ...] | None:
        return vars(self)["rules"]

    def _size(self, d: int | None) -> int:
        return require_columns(self, d) if self.rules is None else len(vars(self)["rules"])

    def _growth(self, m: int, d: int | None) -> int:
        return at_most_all_labellings(self._size(d), m)
