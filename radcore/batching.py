"""ERM for many problems at once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from . import kernels, pruning
from .classes import adopt
from .fits import Fit, Fits, Terms, confusion, loss_and_risk, make_fit
from .fitting import fit_sample
from .inputs import Features, options
from .inputs.batches import Batch, Listed, Stack, read_batch
from .inputs.containers import Array
from .inputs.samples import check_scale
from .refinement import too_coarse
from .small_problems import solve_many, unit_tariffs
from .threads import for_each, interruptibly


def erm_many(
    hypotheses: Any,
    x: Any,
    y: Any,
    *,
    weight: Any = None,
    positive: Any = None,
    cost_fp: Any = 1,
    cost_fn: Any = 1,
    balanced: bool = False,
    nan_policy: str = "raise",
    workers: int = 1,
) -> Fits:
    """`erm` for many problems, with the same rules and ties, at a fraction of a loop's cost.

    The core shape of x comes last and is never squeezed: (m,) for thresholds and intervals, and (m, d) for the
    other built-in classes. y and `weight` end in (m,). Their leading axes and the costs broadcast. A list of
    Series or frames is a leading axis too. A shared x is sorted at most once.

    >>> import radcore as rc
    >>> fits = rc.erm_many(rc.Thresholds(), [1, 2, 3, 4], [1, 0, 0, 1], cost_fn=[1, 5])
    >>> fits.loss, [str(fit.rule) for fit in fits]
    (array([1, 2]), ['x >= 4', 'True'])
    """
    own, threads = adopt(hypotheses), options.workers(workers)
    batch = read_batch(x, y, own._layout, weight, positive, cost_fp, cost_fn, balanced, nan_policy)
    solved = _solve_together(own, batch, threads) if own._shape and batch.count and batch.m <= pruning.SMALL else None
    remaining = np.arange(batch.count) if solved is None else (~solved.done).nonzero()[0]
    if solved is None or remaining.size:
        batch.require_complete()
    if solved is None:
        whole = batch.costs[0].dtype.kind == "i" and not (batch.weighted or batch.balanced)
        loss, risk = np.zeros(batch.count, np.int64 if whole else np.float64), np.zeros(batch.count)
    else:
        loss, risk = solved.loss_and_risk()
    fits: dict[int, Fit] = {}

    def fit_one(problem: int) -> None:
        fits[problem] = fit = fit_sample(own, batch.sample(problem))
        loss[problem], risk[problem] = fit.loss, fit.risk

    for_each(fit_one, remaining.tolist(), threads)
    positions = np.arange(batch.count).reshape(batch.shape)
    return Fits(loss.reshape(batch.shape), risk.reshape(batch.shape), positions, _Builder(fits, solved))


@dataclass
class _Solved:
    """The kernel's solutions, from which rules are built on demand. It holds no training rows."""

    hypotheses: Any
    schema: Features
    done: Array
    columns: Array
    counts: Array
    neighbours: Array
    scales: Array
    costs: tuple[Array, Array]
    kept: Array
    omitted: Array
    names: tuple[Any, Any]
    balanced: bool
    weighted: bool

    def loss_and_risk(self) -> tuple[Array, Array]:
        fp, tp, negatives, positives = self.counts[3:]
        with np.errstate(invalid="ignore"):  # problems not yet done have no counts
            cells = confusion(fp, tp, negatives, positives, self.scales if self.weighted else None)
            return loss_and_risk(*cells, self.costs, self.balanced)

    def fit(self, i: int) -> Fit:
        solution = *self.counts[:, i].tolist(), *self.neighbours[:, i].tolist()
        rule = self.hypotheses._rule(self.schema, int(self.columns[i]), solution)
        costs = self.costs[0].item(i), self.costs[1].item(i)
        scales = tuple(self.scales[:, i].tolist()) if self.weighted else None
        terms = Terms(int(self.kept[i]), int(self.omitted[i]), self.names, costs, self.balanced, scales)
        return make_fit(terms, rule, *solution[3:7])


@dataclass
class _Builder:
    fits: dict[int, Fit]
    solved: _Solved | None

    def __call__(self, problem: int) -> Fit:
        return self.fits[problem] if self.solved is None or problem in self.fits else self.solved.fit(problem)


def _solve_together(hypotheses: Any, batch: Batch, workers: int) -> _Solved | None:
    """Every column of every problem in compiled code; None if x is not exact as floats, or has several schemas."""
    if isinstance(batch.x, Listed) and not batch.x.alike():
        return None
    first = batch.features(0)
    if (x := _float_columns(batch)) is None:
        return None
    scales, prices = interruptibly(batch.count * batch.m // 16, _tariffs, batch)
    problems = x, first.d, batch.labels, batch.weight, batch.index, scales, prices
    one_x = len(x) == first.d
    shared = first if one_x and first.missing_rows() is None else None
    columns, counts, neighbours = solve_many(problems, hypotheses._shape, shared, workers)
    done = counts[2] > 0
    if batch.weighted:
        fp, tp, negatives, positives = counts[3:]
        done &= ~too_coarse(fp, tp, negatives, positives, scales)
    return _Solved(
        hypotheses, first.schema(), done, columns, counts, neighbours, scales, batch.costs,
        batch.kept, batch.omitted, batch.names, batch.balanced, batch.weighted,
    )  # fmt: skip


def _float_columns(batch: Batch) -> Array | None:
    """One row for each column of each x."""
    if isinstance(batch.x, Stack):
        stack = batch.x.values
        x = pruning.exact_floats(stack if stack.ndim == 2 else stack.transpose(0, 2, 1))
    else:
        tables = [batch.x] if isinstance(batch.x, Features) else batch.x.items
        parts = [pruning.exact_floats(column) for own in tables for column in own.columns()]
        x = None if any(part is None for part in parts) else np.stack(parts)  # type: ignore[arg-type]
    if x is not None and batch.weight.size and batch.kept.min() < batch.m and np.isnan(x.min()):
        x = np.where(np.isnan(x), 0.0, x)  # those rows have no weight
    return None if x is None else x.reshape(-1, batch.m)


def _tariffs(batch: Batch) -> tuple[Array, Array]:
    if not (batch.weight.size or batch.balanced or np.count_nonzero(batch.costs[0] != batch.costs[1])):
        return unit_tariffs(batch.count)
    costs = np.array(batch.costs, np.float64)
    scales, prices = np.empty_like(costs), np.empty_like(costs, np.int64)
    kernels.choose_tariffs(batch.labels, batch.weight, batch.index, costs, batch.balanced, scales, prices)
    check_scale(scales.min())
    return scales, prices
