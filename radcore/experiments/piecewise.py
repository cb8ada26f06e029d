"""A continuous x with a step function for P(y = 1 | x)."""

from __future__ import annotations

import hashlib
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import kernels
from ..classes import Hypotheses
from ..inputs import Sample, containers
from ..inputs.containers import Array
from ..inputs.features import ascending
from ..kernels.arrays import UNIT
from ..profiles import full_profile
from ..rules import Constant, IntervalUnion, Lookup, Threshold, apply
from .distributions import Distribution, Outcomes, gain_of_runs, workspaces


@dataclass(frozen=True, repr=False)
class Piecewise(Distribution):
    """P(y = 1 | x) is p[j] between the inner `edges`; x is uniform on [0, 1], or follows `marginal`, a
    continuous distribution of scipy.stats. It scores thresholds, intervals, constants and the memoriser.

    >>> import radcore as rc
    >>> noisy = rc.Piecewise([0.5], [0.25, 0.75])
    >>> noisy.risk(rc.Threshold(0.75)), noisy.best_risk(rc.Thresholds())
    (0.375, 0.25)
    """

    edges: tuple[float, ...]
    p: tuple[float, ...]
    marginal: Any = None
    name: str | None = None
    _p: Array = field(init=False, compare=False)
    _knots: Array = field(init=False, compare=False)  # the quantiles of the edges, from 0 to 1
    _gains: Array = field(init=False, compare=False)  # `_gain_below` at the knots
    _positive: float = field(init=False, compare=False)  # P(y = 1)

    def __post_init__(self) -> None:
        edges, p = (_numbers(getattr(self, name), name) for name in ("edges", "p"))
        if len(p) != len(edges) + 1:
            raise ValueError(f"p needs one more entry than the inner edges, but has {len(p)} for {len(edges)}")
        if not ((p >= 0) & (p <= 1)).all():
            raise ValueError(f"p must hold probabilities, not {p.tolist()}")
        if not (np.diff(edges) > 0).all():
            raise ValueError(f"edges must be strictly ascending, not {edges.tolist()}")
        if self.marginal is None and not ((edges >= 0) & (edges <= 1)).all():
            raise ValueError("edges must lie in [0, 1] when x is uniform; give a marginal for any other x")
        if self.marginal is not None and not _is_continuous(self.marginal):
            raise TypeError("marginal must be a continuous distribution of scipy.stats, such as norm(0, 1)")
        knots = np.concatenate([[0.0], self._quantile_of(edges), [1.0]])
        vars(self).update(
            edges=tuple(edges.tolist()), p=tuple(p.tolist()), _p=p, _knots=knots, _positive=float(np.diff(knots) @ p),
            _gains=np.concatenate([[0.0], (np.diff(knots) * (2 * p - 1)).cumsum()]),
            _digest=hashlib.sha256(np.concatenate([edges, p]).astype("<f8").tobytes()).digest(),
        )  # fmt: skip

    def __repr__(self) -> str:
        if self.name is not None:
            return self.name
        marginal = "" if self.marginal is None else f", {_describe(self.marginal)}"
        return f"Piecewise({list(self.edges)}, {list(self.p)}{marginal})"

    def _quantile_of(self, x: Array) -> Array:
        if self.marginal is None:
            return x.clip(0.0, 1.0)
        quantiles = np.ascontiguousarray(self.marginal.cdf(x), np.float64)
        if np.isnan(quantiles).any():
            raise ValueError(f"the marginal's cdf is NaN at {x[np.isnan(quantiles)][0]}")
        return quantiles.clip(0.0, 1.0)  # that of a circular distribution runs on past 1

    def _value_at(self, quantile: Array) -> Array:
        return quantile if self.marginal is None else _inverse(self.marginal)(quantile)

    def _gain_below(self, x: Array) -> Array:
        """P(y = 1, X < x) − P(y = 0, X < x)."""
        return np.interp(self._quantile_of(x), self._knots, self._gains)

    def _draw(self, seed: int, trial: int, m: int) -> tuple[Array, Array]:
        points, signs = np.empty(m), np.empty(m, np.int64)
        kernels.draw_points(seed, trial, self._knots, self._p, points, signs)
        order = np.random.default_rng([seed, trial, 1]).permutation(m)
        return self._value_at(points[order]), signs[order] > 0

    def _risk(self, rule: Any) -> float:
        ends = self._gain_below(np.array(_positive_set(rule), np.float64).reshape(-1, 2))
        return min(1.0, max(0.0, self._positive - float((ends[:, 1] - ends[:, 0]).sum())))

    def _best_risk(self, hypotheses: Hypotheses) -> float:
        if (rules := hypotheses._given_rules()) is not None:
            return min(map(self._risk, rules))
        return max(0.0, self._positive - float(_suprema(hypotheses, np.diff(self._gains)[None])[0]))

    def _deviations(self, hypotheses: Hypotheses, sample: Sample, signs: Array) -> Array:
        features, truth = sample.features, sample.labels
        if (rules := hypotheses._given_rules()) is not None:
            gaps = [self._risk(rule) - np.mean(apply(rule, features) != truth) for rule in rules]
            return np.outer(signs, gaps).max(axis=1)
        if features.d != 1 or not features.ordered or features.column(0).dtype.kind in "mM":
            _suprema(hypotheses, np.zeros((1, 1)))  # names the class, if that is the cause
            raise ValueError("x must be one column of numbers, as a Piecewise gives")
        points, negative, positive = full_profile(sample)
        quantiles, row_mass = self._quantile_of(points.astype(np.float64, copy=False)), UNIT // sample.m
        nets = np.subtract(positive, negative, out=positive)
        axes = np.empty((len(signs), 2 * len(points) + len(self.p)), np.int64)
        positives = kernels.fill_axis(quantiles, nets, sample.m, self._knots, self._p, axes[0])
        np.negative(axes[0], out=axes[1:])
        return _suprema(hypotheses, axes) / (row_mass * sample.m) + signs * (self._positive - positives / sample.m)

    def _trials(self, runs: list[tuple[int, int]], seed: int, trials: range, m: int) -> list[Outcomes]:
        edges = np.cumsum([0, *(2 * min(k, m) for _, k in runs)], dtype=np.int64)
        layout, work = np.column_stack([runs, edges[:-1], edges[1:]]), workspaces(2 * m + len(self.p))
        points, results = np.empty((len(trials), m)), np.empty((len(trials), 2 * len(runs)))
        ends, found = np.empty((len(trials), edges[-1]), np.int64), []
        kernels.piecewise_trials(seed, trials.start, self._knots, self._p, layout, *work, points, results, ends)
        for own, errors, deviation in zip(np.split(ends, edges[1:-1], axis=1), results.T[::2], results.T[1::2]):
            risk = self._positive - gain_of_runs(own, points, self._gains[-1], self._gain_between)
            found.append(Outcomes(errors / m, risk.clip(0, 1), deviation + self._positive))
        return found

    def _gain_between(self, negative: Array, positive: Array, stops: Array) -> Array:
        return self._gain_below(self._value_at(negative) / 2 + self._value_at(positive) / 2)

    def _trial_cost(self, m: int) -> int:
        return m + len(self.p)


def _numbers(values: Any, name: str) -> Array:
    array, missing = containers.real(values, name)
    if array.ndim > 1 or missing is not None:
        raise ValueError(f"{name} must be a list of numbers, not {values!r}")
    return np.array(array, np.float64, ndmin=1)


def _inverse(marginal: Any) -> Any:
    """scipy.stats names it ppf in its classic distributions, and icdf in its newer ones."""
    return getattr(marginal, "ppf", None) or getattr(marginal, "icdf", None)


def _is_continuous(marginal: Any) -> bool:
    if not (hasattr(marginal, "pdf") and _inverse(marginal)):
        return False
    probes = np.array([0.13, 0.5, 0.91])
    return np.allclose(marginal.cdf(_inverse(marginal)(probes)), probes)


def _describe(marginal: Any) -> str:
    if not hasattr(marginal, "dist"):
        return getattr(marginal, "name", None) or str(marginal)
    arguments = [*map(str, marginal.args), *(f"{key}={value}" for key, value in marginal.kwds.items())]
    return f"{marginal.dist.name}({', '.join(arguments)})"


def _positive_set(rule: Any) -> Any:
    """The intervals on which a rule is true, up to a set of no mass."""
    if isinstance(rule, Lookup):
        return []
    if isinstance(rule, Constant):
        return [(-math.inf, math.inf)] * rule.value
    if isinstance(rule, IntervalUnion) or (isinstance(rule, Threshold) and not rule.column):
        rule(np.empty(0))  # refuses cuts that are times
        if isinstance(rule, IntervalUnion):
            return rule.intervals
        return [(rule.cut, math.inf) if rule.direction == "above" else (-math.inf, rule.cut)]
    raise TypeError(f"a Piecewise scores thresholds, intervals and constants on one column, not {rule!r}")


def _suprema(hypotheses: Hypotheses, gains: Array) -> Array:
    """For gains on consecutive parts of the axis."""
    if not hypotheses._by_order:
        raise TypeError(f"a Piecewise cannot score {hypotheses!r} exactly; use a Population")
    return hypotheses._suprema(ascending(gains.shape[1]), gains)
