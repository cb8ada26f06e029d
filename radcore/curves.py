"""Every cut of one column, and the best of them for any objective."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from . import kernels
from .chains import Chain
from .classes import Thresholds
from .cuts import cuts_between
from .fits import Fit, Terms, confusion, fit_from_weights, loss_and_risk, make_fit
from .inputs import Features, containers, options, read_sample
from .inputs.containers import Array
from .kernels.arrays import Tariff
from .profiles import full_profile
from .records import trusted
from .refinement import float_cells, has_light_rows
from .threads import interruptibly

# Each objective as (numerator, denominator) of the four counts. Division rounds equal ratios alike.
_RATIOS: dict[str, Callable[..., tuple[Any, Any]]] = {
    "youden": lambda tp, fp, tn, fn: (tp * tn - fp * fn, (tp + fn) * (fp + tn)),
    "f1": lambda tp, fp, tn, fn: (2 * tp, 2 * tp + fp + fn),
    "precision": lambda tp, fp, tn, fn: (tp, tp + fp),
    "recall": lambda tp, fp, tn, fn: (tp, tp + fn),
    "specificity": lambda tp, fp, tn, fn: (tn, tn + fp),
}
_CLASSES = {direction: Thresholds(direction) for direction in ("above", "below")}
_FLOATS_SUFFICE = 2**24  # units; below it, different ratios are different floats


def _frozen(compute: Callable[[Any], Array]) -> Any:
    """An array made on first use and read-only."""

    @functools.wraps(compute)
    def once(self: Any) -> Array:
        array = compute(self)
        array.flags.writeable = False
        return array

    return functools.cached_property(once)


@dataclass(frozen=True, eq=False, repr=False)
class Curve:
    """All u + 1 thresholds in one direction, from all-negative to all-positive. `curve[i]` is a `Fit`.

    `cuts`, `tp`, `fp`, `tn`, `fn`, `risk`, `recall`, `specificity` and `precision` are arrays over them.
    """

    direction: str
    _chain: Chain = field(repr=False)
    _schema: Features
    _terms: Terms
    _tariff: Tariff
    _float_cells: tuple[Array, Array, Array, Array] | None  # where some weights are too light for the grid

    def __len__(self) -> int:
        return len(self._chain.fp)

    def __getitem__(self, index: int) -> Fit:
        solution = self._chain.solution(range(len(self))[operator.index(index)])
        rule = _CLASSES[self.direction]._rule(self._schema, 0, solution)
        if self._float_cells:
            return fit_from_weights(self._terms, rule, *(float(cell[index]) for cell in self._float_cells))
        return make_fit(self._terms, rule, *solution[3:7])

    def __repr__(self) -> str:
        return f"Curve(direction={self.direction!r}, rules={len(self)}, m={self._terms.m})"

    @functools.cached_property
    def _cells(self) -> tuple[Array, Array, Array, Array]:
        chain = self._chain
        return self._float_cells or confusion(chain.fp, chain.tp, chain.fp[-1], chain.tp[-1], self._terms.scales)

    tp = _frozen(lambda self: self._cells[0])
    fp = _frozen(lambda self: self._cells[1])
    tn = _frozen(lambda self: self._cells[2])
    fn = _frozen(lambda self: self._cells[3])
    risk = _frozen(
        lambda self: loss_and_risk(self.tp, self.fp, self.tn, self.fn, self._terms.costs, self._terms.balanced)[1]
    )
    recall = _frozen(lambda self: self._ratio("recall"))
    specificity = _frozen(lambda self: self._ratio("specificity"))
    precision = _frozen(lambda self: self._ratio("precision"))

    @_frozen
    def cuts(self) -> Array:
        """Comparing x with cuts[i] gives rule i. The constants get ±inf, or NaN or NaT where nothing else can
        exclude every row. Integers past 2⁵³ come as Python ints, and zoned times in UTC."""
        values, dtype = np.ascontiguousarray(self._chain.values), self._schema.column(0).dtype
        inner, beyond = cuts_between(values[1:], values[:-1], dtype), np.inf if self.direction == "above" else -np.inf
        if dtype.kind in "mM":
            return np.concatenate([[np.iinfo(np.int64).min], inner, values[-1:]]).view(dtype)
        exact = dtype.kind == "f" or max(abs(int(values[0])), abs(int(values[-1]))) <= 2**53
        cuts = np.empty(len(self), np.float64 if exact else object)
        cuts[0], cuts[1:-1], cuts[-1] = np.nan if values[0] == beyond else beyond, inner, -beyond
        return cuts

    def _ratio(self, name: str) -> Array:
        ratio, chain = _RATIOS[name], self._chain
        if self._terms.scales is not None:
            shift = -np.frexp(self.tp[-1] + self.fp[-1])[1]  # so that products of weights cannot overflow
            with np.errstate(invalid="ignore"):
                return np.divide(*ratio(*(np.ldexp(cell, shift) for cell in self._cells)))
        # Both parts of a ratio are linear in (tp, fp), so three points fix them.
        negatives, positives, out = chain.fp.item(-1), chain.tp.item(-1), np.empty(len(chain.fp))
        a, b = ratio(0, 0, negatives, positives)
        (a_tp, b_tp), (a_fp, b_fp) = ratio(1, 0, negatives, positives - 1), ratio(0, 1, negatives - 1, positives)
        kernels.fill_ratio(chain.tp, chain.fp, (a, a_tp - a, a_fp - a), (b, b_tp - b, b_fp - b), out)
        return out

    def best(
        self, objective: Any = "accuracy", *, recall: Any = None, specificity: Any = None, precision: Any = None
    ) -> Fit:
        """The cut with the top `objective` among those that meet the constraints on this sample, in O(u).

        Objectives are "accuracy" (the least loss, at the curve's costs), "youden", "f1", "precision",
        "recall", "specificity", or a function of the arrays (tp, fp, tn, fn). A constraint is a floor or a
        (low, high) pair. Ties go to a constant (all-negative first), then the fewest positives.

        >>> import radcore as rc
        >>> rc.curve([1, 2, 3, 4, 5], [0, 1, 0, 0, 1]).best("precision", recall=0.9).cut
        2
        """
        scores, allowed = self._scores(objective), None
        constraints = {"recall": recall, "specificity": specificity, "precision": precision}
        constraints = {name: limits for name, limits in constraints.items() if limits is not None}
        for name, limits in constraints.items():
            (low, high), rate = options.rate_range(limits, name), getattr(self, name)
            allowed = (low <= rate) & (rate <= high) & (True if allowed is None else allowed)
        if allowed is not None and not allowed.any():
            wanted = " and ".join(f"{name}={limits}" for name, limits in constraints.items())
            raise ValueError(f"no cut meets {wanted} on this sample")
        index = self._chain.best(scores, allowed)
        if index is None:
            raise ValueError(f"the objective {objective!r} is undefined at every cut allowed; is a class absent?")
        units = self._chain.fp.item(-1) + self._chain.tp.item(-1)
        if units > _FLOATS_SUFFICE and not callable(objective) and objective in _RATIOS and not self._float_cells:
            close = (scores >= scores[index] - 1e-14) & (True if allowed is None else allowed)
            index = self._chain.best(np.zeros(len(self)), self._exactly_best(objective, close))
        return self[index or 0]

    def _scores(self, objective: Any) -> Array:
        if not callable(objective):
            name = options.choice(objective, "objective", ("accuracy", *_RATIOS))
            if name == "accuracy":
                return -self.risk if self._float_cells else self._chain.values_at(self._tariff)
            return self._ratio(name)
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = containers.real(objective(self.tp, self.fp, self.tn, self.fn), "the objective's result")[0]
        if scores.shape != (len(self),):
            raise ValueError(f"the objective must return one score for each cut, not shape {scores.shape}")
        return scores

    def _exactly_best(self, name: str, close: Array) -> Array:
        """Which of the `close` rules are best in exact arithmetic."""
        chain, rules = self._chain, np.flatnonzero(close)
        if name in ("recall", "specificity"):
            scores = chain.tp[rules] if name == "recall" else -chain.fp[rules]
        else:
            fp, tp = chain.fp[rules].astype(object), chain.tp[rules].astype(object)
            scales = tuple(map(Fraction, self._terms.scales or (1, 1)))
            scores = np.divide(*_RATIOS[name](*confusion(fp, tp, int(chain.fp[-1]), int(chain.tp[-1]), scales)))
        best = np.zeros(len(self), bool)
        best[rules[scores == scores.max()]] = True
        return best


def curve(
    x: Any,
    y: Any,
    *,
    direction: str = "above",
    weight: Any = None,
    positive: Any = None,
    cost_fp: float = 1,
    cost_fn: float = 1,
    balanced: bool = False,
    nan_policy: str = "raise",
) -> Curve:
    """The confusion counts of every threshold in one direction, in O(m log m). Options are those of `erm`.

    >>> import radcore as rc
    >>> found = rc.curve([0.1, 0.2, 0.2, 0.6], [0, 0, 1, 1])
    >>> found.cuts, found.tp
    (array([ inf, 0.4 , 0.15, -inf]), array([0, 1, 2, 2]))
    """
    shape = _CLASSES[options.choice(direction, "direction", ("above", "below"))]._shape
    sample = read_sample(x, y, "column", weight, positive, cost_fp, cost_fn, balanced, nan_policy)
    chain = interruptibly(sample.m, lambda: Chain.of(full_profile(sample), shape))
    cells = interruptibly(4 * sample.m, float_cells, sample, chain) if has_light_rows(sample, 2**20) else None
    fields = {
        "direction": direction, "_chain": chain, "_schema": sample.features.schema(), "_terms": Terms.of(sample),
        "_tariff": sample.tariff, "_float_cells": cells,
    }  # fmt: skip
    return trusted(Curve, fields)
