"""Choosing among models that were tried on one validation set."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import bounds
from ..complexity import DRAWS, draw_words, each_task, sign_totals
from ..inputs import options, read_features
from ..inputs.containers import Array, Name
from ..inputs.samples import check_kept, rows_to_drop
from ..kernels.arrays import LANES
from ..matrices import RealMatrix, ZeroOneMatrix, loss_matrix
from ..threads import interruptibly
from . import limits, uniform, wording
from .certifying import FINITE

# A sample of 0s and 1s gets binomial limits and any other Hoeffding's. The data pick, so each has its own share.
_ZERO_ONE_SHARE = 0.75


@dataclass(frozen=True)
class Selection:
    """The winner of N models. `risk_upper` and `excess_upper` hold together with probability 1 − `delta`.

    The rest are estimates: `rademacher`, R of the loss matrix; `optimism`, by how much `risk` flatters the
    winner; and `contenders`, the positions of the models that could as well have won, best first.
    """

    best: int
    name: Name | None
    risk: float
    risk_upper: float
    excess_upper: float
    optimism: float
    contenders: tuple[int, ...]
    rademacher: float
    method: str
    delta: float
    m: int
    models: int
    omitted: int

    def __str__(self) -> str:
        winner = f"model {self.best}" if self.name is None else str(self.name)
        return (
            f"The best of {self.models:,} models on these rows is {winner}, with mean loss {self.risk:.4g}. "
            f"With {wording.confidence(self.delta)} confidence, all of this holds:\n"
            f"- Its mean loss on new data is at most {wording.figure(self.risk_upper, True, 4)}.\n"
            f"- No other model does more than {wording.figure(self.excess_upper, True)} better.\n"
            f"Bootstrap estimates, not guarantees: its score flatters it by about {self.optimism:.2g}, "
            f"and {len(self.contenders):,} of the models could have won.\n"
            f"{wording.assumption(self.m, self.omitted)} Every model must have been made without these rows."
        )


def select(
    losses: Any,
    *,
    delta: float = 0.05,
    loss_range: tuple[float, float] = (0, 1),
    rng: Any = None,
    nan_policy: str = "raise",
    workers: int = 1,
) -> Selection:
    """The model with the least mean loss in an (m, N) matrix, and what it is worth on new data.

    The models must be fixed in advance, and every possible loss within `loss_range`. The guarantee is the
    better of the union bound and the Rademacher bound, δ shared. Ties go to the first model. It costs 1,024
    passes over the matrix, which for 0/1 losses take 64 rows at a time.

    >>> import radcore as rc
    >>> found = rc.select([[0, 1], [1, 0], [1, 0]] * 100, rng=0)
    >>> found.best, round(found.risk_upper, 2)
    (1, 0.4)
    """
    delta, threads = options.delta(delta), options.workers(workers)
    low, high = options.span(loss_range, "loss_range")
    features = read_features(losses, "table", name="losses")
    omit = options.choice(nan_policy, "nan_policy", ("raise", "omit")) == "omit"
    dropped, given = rows_to_drop({"losses": features.missing_rows()}, None, omit)[0], features.m
    if dropped is not None:
        features = features.take(~dropped)
        check_kept(features.m, given - features.m)
    m, values = features.m, features.matrix("losses")
    matrix = interruptibly(values.size // 16, loss_matrix, values)
    if low == high or matrix.span[0] < low or matrix.span[1] > high:
        _check_range(values, low, high)

    risks = interruptibly(values.size // 16, matrix.totals) / m
    best, width = int(risks.argmin()), high - low
    risk, scaled = float(risks[best]), (float(risks[best]) - low) / width
    complexities, flattery, winners = _resample(matrix, risks, (low + high) / 2, options.seed(rng), threads)
    union, lower = _union_limits(matrix, scaled, delta, (low, high) == (0, 1))
    complexity = max(0.0, float(complexities.mean()))
    uppers = {
        "union": union,
        "rademacher": scaled + uniform.sample_deviation(complexity / width, m, DRAWS, FINITE.rademacher * delta),
    }
    method, upper = min(uppers.items(), key=lambda item: item[1])
    ranked = risks.argsort(kind="stable")
    contenders = ranked[risks[ranked] <= np.quantile(risks[winners], 1 - delta, method="higher")]
    return Selection(
        best, features.name(best), risk, low + width * upper, width * (upper - lower) if features.d > 1 else 0.0,
        max(0.0, float(flattery.mean())), tuple(contenders.tolist()), complexity, method, delta,
        m, features.d, given - m,
    )  # fmt: skip


def _check_range(values: Array, low: float, high: float) -> None:
    if low == high:
        raise ValueError("loss_range must have low < high")
    outside = (values < np.float64(low)) | (values > np.float64(high))
    if outside.any():
        row, column = np.unravel_index(outside.argmax(), outside.shape)
        raise ValueError(
            f"losses has {np.count_nonzero(outside):,} value(s) outside loss_range=({low}, {high}), first "
            f"{values[row, column]} at row {row}, column {column}; give a range that holds for any row"
        )


def _union_limits(matrix: RealMatrix, mean: float, delta: float, unit_range: bool) -> tuple[float, float]:
    """On a scale of 0 to 1: above the winner's risk, and below the best model's."""
    (m, models), above, below = matrix.values.shape, FINITE.bracket * delta, FINITE.lower * delta
    if unit_range and isinstance(matrix, ZeroOneMatrix):
        errors = round(mean * m)
        upper = limits.mass_upper(errors, m, above * _ZERO_ONE_SHARE, math.log(models))
        return upper, bounds.binomial_lower(errors, m, below * _ZERO_ONE_SHARE)
    share = 1 - _ZERO_ONE_SHARE if unit_range else 1
    upper = 1 - limits.mean_lower(1 - mean, m, math.log(models / (above * share)))
    return upper, limits.mean_lower(mean, m, -math.log(below * share))


def _resample(matrix: RealMatrix, risks: Array, middle: float, seed: int, workers: int) -> tuple[Array, Array, Array]:
    """For each draw of signs: a centred draw of R, and the winner and its flattery when each row counts
    1 + sign times. That bootstrap has the usual one's mean and variance, and reuses the same sums."""
    m, blocks = len(matrix.values), DRAWS // LANES
    complexities, flattery, winners = (
        np.empty((blocks, LANES)),
        np.empty((blocks, LANES)),
        np.empty((blocks, LANES), int),
    )

    def work(first: int, stop: int) -> None:
        words = draw_words(seed, first, stop, m)
        for block, signs, totals in zip(range(first, stop), words, sign_totals(words)):
            top, least, seen = np.full(LANES, -np.inf), np.full(LANES, np.inf), 0
            for sums in matrix.sign_sums(signs):
                means = risks[seen : seen + len(sums), None]
                resampled = sums / m + means * (1 - totals / m)
                leaders, lowest = resampled.argmin(axis=0), resampled.min(axis=0)
                np.copyto(winners[block], seen + leaders, where=lowest < least)
                top, least, seen = np.maximum(top, sums.max(axis=0)), np.minimum(least, lowest), seen + len(sums)
            complexities[block], flattery[block] = 2 * (top - middle * totals) / m, risks[winners[block]] - least

    each_task(work, blocks, matrix.cost, m, workers)
    return complexities, flattery, winners
