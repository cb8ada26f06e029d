"""A real data set as a distribution."""

from __future__ import annotations

import functools
import hashlib
from typing import Any, NamedTuple

import numpy as np

from .. import kernels
from ..classes import Hypotheses
from ..cuts import cuts_between
from ..inputs import Features, Layout, Sample, containers, read_features, read_sample
from ..inputs.columns import own_copy, read_columns
from ..inputs.containers import Array
from ..inputs.features import join
from ..rules import Rule, apply
from ..sorting import sort_keys
from .distributions import Distribution, Outcomes, gain_of_runs, workspaces


class _Axis(NamedTuple):
    """One column: its distinct values, 2·rank + label for each row, negatives less positives at each value,
    and the true gain below it."""

    values: Array
    dtype: np.dtype
    keys: Array
    masses: Array
    gains: Array

    def gain_between(self, negative: Array, positive: Array, stops: Array) -> Array:
        cuts = cuts_between(self.values[negative >> 1], self.values[positive >> 1], self.dtype)
        return self.gains[np.where(stops, self.values.searchsorted(cuts, "right"), self.values.searchsorted(cuts))]


class Population(Distribution):
    """Rows drawn with replacement from a copy of (x, y). It scores any rule and any class, exactly.

    Samples come in the form of x, and in the labels of y. `positive` and `nan_policy` are as in `erm`.

    >>> import radcore as rc
    >>> rows = rc.Population([1, 2, 3, 4], [0, 1, 0, 1])
    >>> rows.risk(rc.Threshold(3)), rows.best_risk(rc.Thresholds())
    (0.5, 0.25)
    """

    def __init__(
        self, x: Any, y: Any, *, positive: Any = None, nan_policy: str = "raise", name: str | None = None
    ) -> None:
        sample = read_sample(x, y, "table", positive=positive, nan_policy=nan_policy)
        self._y = sample.labels.copy()
        self._x, self._labels = own_copy(x, sample.features, sample.kept), sample.names
        digest = hashlib.sha256(self._y.data)
        for column in sample.features.columns():
            digest.update(sort_keys(column).data)
        self._digest, self._bytes = digest.digest(), sample.m * (8 * sample.features.d + 1)
        self._name = name or f"Population({sample.m} x {sample.features.d}, {digest.hexdigest()[:6]})"

    def __repr__(self) -> str:
        return self._name

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_axes"}

    def _draw(self, seed: int, trial: int, m: int) -> tuple[Any, Array]:
        rows = np.empty((1, m), np.int64)
        kernels.draw_rows(seed, trial, len(self._y), rows)
        given = self._x.data if self._x.original is None else self._x.original
        return containers.take_rows(given, rows[0]), self._y[rows[0]]

    def _features(self, layout: Layout) -> Features:
        return read_features(self._x, layout)

    def _risk(self, rule: Any) -> float:
        predictions = apply(rule, self._features("table" if isinstance(rule, Rule) else "any"))
        return int(np.count_nonzero(predictions != self._y)) / len(self._y)

    def _best_risk(self, hypotheses: Hypotheses) -> float:
        _, fp, tp, _, positives = hypotheses._erm(Sample(self._features(hypotheses._layout), self._y))
        return (fp + positives - tp) / len(self._y)

    def _read(self, x: Any, layout: Layout) -> Any:
        names = self._x.names
        if names is None or layout == "any" or not containers.is_frame(x):
            return x
        return read_columns(x, range(len(names)), names)

    def _deviations(self, hypotheses: Hypotheses, sample: Sample, signs: Array) -> Array:
        n, m = len(self._y), sample.m
        both = join(self._features(hypotheses._layout), sample.features)
        gains = np.concatenate([np.where(self._y, -m, m), np.where(sample.labels, n, -n)])
        constant = m * int(self._y.sum()) - n * int(sample.labels.sum())
        return (hypotheses._suprema(both, np.outer(signs, gains)) + signs * constant) / (n * m)

    @functools.cached_property
    def _axes(self) -> list[_Axis]:
        axes = []
        for column in self._x.columns():
            values, ranks = np.unique(sort_keys(column), return_inverse=True)
            net = np.bincount(ranks, np.where(self._y, 1, -1)).astype(np.int64)
            gains = np.concatenate([[0], net.cumsum()]) / len(ranks)
            axes.append(_Axis(values, column.dtype, 2 * ranks + self._y, -net, gains))
        return axes

    def _trials(self, runs: list[tuple[int, int]], seed: int, trials: range, m: int) -> list[Outcomes]:
        count, positive = len(trials), self._y.mean()
        rows, firsts, results = np.empty((count, m), np.int64), np.empty(m + 1, np.int64), np.empty((count, 2))
        kernels.draw_rows(seed, trials.start, len(self._y), rows)
        found = [Outcomes(np.full(count, np.inf), np.empty(count), np.full(count, -np.inf)) for _ in runs]
        for axis in self._axes:
            keys, work = axis.keys.take(rows), workspaces(len(axis.values))
            keys.sort(axis=1)
            for (shape, k), best in zip(runs, found):
                ends = np.empty((count, 2 * min(k, m)), np.int64)
                kernels.population_trials(keys, axis.masses, len(self._y), shape, k, *work, firsts, results, ends)
                better = results[:, 0] / m < best.train_risk
                best.train_risk[better] = results[better, 0] / m
                gain = gain_of_runs(ends[better], keys[better], axis.gains[-1], axis.gain_between)
                best.true_risk[better] = np.rint((positive - gain) * len(self._y)) / len(self._y)
                np.maximum(best.representativeness, results[:, 1] + positive, out=best.representativeness)
        return found

    def _trial_cost(self, m: int) -> int:
        return (m + len(self._y) // 16) * self._x.d
