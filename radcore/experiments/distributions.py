"""What a distribution provides, and the representativeness of a sample from it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..classes import Hypotheses, adopt
from ..fits import Fit
from ..inputs import Layout, Sample, labels, options, read_sample
from ..inputs.containers import Array
from ..inputs.features import check_rows
from ..threads import interruptibly


class Outcomes(NamedTuple):
    """The compiled measures of a block of trials."""

    train_risk: Array
    true_risk: Array
    representativeness: Array


class Distribution:
    """A distribution of (x, y) on which risks are known exactly."""

    _digest: bytes  # of what decides its samples
    _labels: tuple[Any, Any] = (False, True)
    _bytes: int = 0  # roughly, when pickled

    def sample(self, m: int, rng: Any = None) -> tuple[Any, Array]:
        """m independent rows, as (x, y)."""
        check_rows(rows := options.count(m, "m"), "the sample")
        return self._labelled(options.seed(rng), 0, rows)

    def _labelled(self, seed: int, trial: int, m: int) -> tuple[Any, Array]:
        x, truth = self._draw(seed, trial, m)
        return x, labels.decode(truth, self._labels)

    def risk(self, rule: Any) -> float:
        """L_D: the probability that a rule, or a `Fit`, is wrong."""
        if isinstance(rule, Fit):  # which may call the other label positive
            if rule.labels[1] != self._labels[1] and rule.labels[1] != self._labels[0]:
                raise ValueError(f"the fit predicts {rule.labels}, but y is {self._labels}; pass fit.rule")
            return self._risk(rule.rule) if rule.labels[1] == self._labels[1] else 1 - self._risk(rule.rule)
        if not callable(rule):
            raise TypeError(f"risk takes a rule or a Fit, not {type(rule).__name__}")
        return self._risk(rule)

    def best_risk(self, hypotheses: Any) -> float:
        """The infimum of L_D over the class."""
        return self._best_risk(adopt(hypotheses))

    def _draw(self, seed: int, trial: int, m: int) -> tuple[Any, Array]:
        raise NotImplementedError

    def _risk(self, rule: Any) -> float:
        raise NotImplementedError

    def _best_risk(self, hypotheses: Hypotheses) -> float:
        raise NotImplementedError

    def _read(self, x: Any, layout: Layout) -> Any:
        """A sample's x, arranged as this distribution's."""
        return x

    def _deviations(self, hypotheses: Hypotheses, sample: Sample, signs: Array) -> Array:
        """sup sign·(L_D − L_S), for each sign."""
        raise NotImplementedError

    def _trials(self, runs: list[tuple[int, int]], seed: int, trials: range, m: int) -> list[Outcomes]:
        """For each class, given as its `_runs`, the outcomes on the samples that `_draw` gives."""
        raise NotImplementedError

    def _trial_cost(self, m: int) -> int:
        """The values that one compiled trial handles."""
        return m


def workspaces(n: int) -> tuple[Array, Array]:
    """For the kernels of `kernels.trials`, on n gains."""
    return np.empty((4, n + 1), np.int64), np.empty((n + 4, 2), np.int64)


def gain_of_runs(ends: Array, points: Array, total: float, gain_below: Callable[..., Array]) -> Array:
    """The true gain of each trial's rule, whose runs start and stop at `ends` among its ascending `points`.

    gain_below(negative, positive, stops) is the gain up to the cut between two neighbouring points.
    """
    ends = np.sort(ends, axis=1)
    trials, sides = np.nonzero((ends > 0) & (ends < points.shape[1]))
    before, after, stops = (
        points[trials, ends[trials, sides] - 1],
        points[trials, ends[trials, sides]],
        sides % 2 == 1,
    )
    below = np.where(ends > 0, total, 0.0)
    below[trials, sides] = gain_below(np.where(stops, after, before), np.where(stops, before, after), stops)
    return (below[:, 1::2] - below[:, ::2]).sum(axis=1)


def as_distribution(distribution: Any) -> Distribution:
    if not isinstance(distribution, Distribution):
        raise TypeError(f"a distribution must be a Piecewise or a Population, not {type(distribution).__name__}")
    return distribution


def representativeness(
    hypotheses: Any,
    x: Any,
    y: Any,
    distribution: Any,
    *,
    two_sided: bool = False,
    positive: Any = None,
    nan_policy: str = "raise",
) -> float:
    """sup (L_D − L_S) over the class, exactly; with `two_sided`, sup |L_D − L_S|.

    The supremum may be a limit that no rule attains. It costs one maximisation over the sample together with
    the distribution's pieces or rows. `positive` is by default the distribution's, and `nan_policy` is as in `erm`.

    >>> import radcore as rc
    >>> rc.representativeness(rc.Thresholds(), [0.25, 0.875], [0, 1], rc.Piecewise([0.5], [0, 1]))
    0.375
    """
    own, known = adopt(hypotheses), as_distribution(distribution)
    positive = known._labels[1] if positive is None and known._labels[1] != 1 else positive
    sample = read_sample(known._read(x, own._layout), y, own._layout, positive=positive, nan_policy=nan_policy)
    signs = np.array([1, -1] if options.flag(two_sided, "two_sided") else [1])
    return max(interruptibly(sample.m + known._bytes // 8, known._deviations, own, sample, signs).tolist())
