"""Rademacher complexity, R = (2/m)·E sup Σ ε·h(x), and the supremum inside it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import kernels
from .classes import Hypotheses, adopt
from .classes.base import SignMaximiser
from .inputs import Features, options, read_gains
from .inputs.columns import read_complete
from .inputs.containers import Array
from .inputs.features import shared
from .kernels.arrays import BUNDLE, LANES
from .records import HoldsArrays, trusted
from .refinement import finest_sum, sharpest
from .threads import for_each, interruptibly

DRAWS = 1024
MAX_DRAWS = 10**9
# Nanoseconds for an exact answer, by a fixed estimate, so that the choice is the same on every machine.
_BUDGETS = {"auto": 2e7, "exact": 2e10, "monte-carlo": 0}
_TASK_WORDS, _TASK_COST = 2**16, 2e6
_LANE_BITS = np.array([sum(1 << lane for lane in range(LANES) if lane >> bit & 1) for bit in range(6)], np.uint64)


@dataclass(frozen=True, eq=False)
class Complexity(HoldsArrays):
    """R on one sample. If `exact`, it has no draws; otherwise `value` is an estimate, the mean of `values`."""

    value: float
    stderr: float
    exact: bool
    draws: int
    values: Array = field(repr=False)
    m: int
    _magnitude: float = field(default=1.0, repr=False)

    def upper(self, delta: float = 0.05) -> float:
        """A bound on this sample's R that holds with probability 1 − δ over the draws."""
        t = -math.log(options.delta(delta))
        return self.value + (0 if self.exact else self._magnitude * math.sqrt(8 * t / (self.m * self.draws)))

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        if self.exact:
            return f"R = {self.value:.6g} (exact)"
        return f"R = {self.value:.4g} (an estimate from {self.draws:,} draws; standard error {self.stderr:.2g})"


_EXACT = vars(Complexity(0.0, 0.0, True, 0, np.empty(0), 0))


def supremum(hypotheses: Any, x: Any, gains: Any, *, workers: int = 1) -> Any:
    """The largest Σ gains[i]·h(x[i]) over the class, for each row of `gains`, whose last axis is the rows of x.

    Integer gains give exact integers. After one sort, thresholds, intervals and stumps take O(md) a row.

    >>> import radcore as rc
    >>> rc.supremum(rc.Thresholds(), [1, 2, 3], [[1, -1, 1], [-1, 1, 1]])
    array([1, 2])
    """
    own, threads = adopt(hypotheses), options.workers(workers)
    features = read_complete(x, own._layout)
    gains, largest = read_gains(gains, features, stacked=True)
    rows = gains.reshape(-1, features.m)
    step, parts = max(1, 2**18 // features.m), {0: rows[:0, 0]}

    def solve(start: int) -> None:
        part, finest = rows[start : start + step], finest_sum(largest, features.m)
        parts[start] = values = own._suprema(features, part)
        small = np.flatnonzero(values < finest) if own._by_order and gains.dtype.kind == "f" else np.zeros(0, int)
        # A small value is suspect only if the grid was coarse for some of its gains.
        for row in small[((part[small] != 0) & (np.abs(part[small]) < finest / 32)).any(axis=1)]:
            values[row] = sharpest(own, features, part[row], own._maximize(features, part[row]))[1]

    features = shared(features) if len(rows) > 1 else features
    for_each(solve, range(0, len(rows), step), threads, min(step, len(rows)) * features.m * features.d)
    return np.concatenate([parts[start] for start in sorted(parts)]).reshape(gains.shape[:-1])[()]


def rademacher(
    hypotheses: Any, x: Any, *, method: str = "auto", draws: int = DRAWS, rng: Any = None, workers: int = 1
) -> Complexity:
    """The empirical Rademacher complexity R = (2/m)·E sup Σ ε[i]·h(x[i]), for independent signs ε.

    It is also that of the 0-1 loss, whatever the labels. `method="exact"` uses a formula, a recursion or all
    2^m signs, and is refused where that is out of reach. "monte-carlo" estimates R from `draws` sign vectors,
    64 at a time, in O(md) each. "auto" is exact where that is cheap.

    >>> import radcore as rc
    >>> print(rc.rademacher(rc.Thresholds(), range(10)))
    R = 0.416797 (exact)
    """
    own, threads = adopt(hypotheses), options.workers(workers)
    options.choice(method, "method", ("auto", "exact", "monte-carlo"))
    if (draws := options.count(draws, "draws")) > MAX_DRAWS:
        raise ValueError(f"draws is past the limit of {MAX_DRAWS:,}; average several calls instead")
    return measure(own, read_complete(x, own._layout), method, draws, rng, threads)


def measure(
    hypotheses: Hypotheses, features: Features, method: str, draws: int, rng: Any, workers: int, centred: bool = False
) -> Complexity:
    """`rademacher` on checked input. `centred` draws use h − ½, which has the same mean and varies less."""
    m, size = features.m, features.m * features.d
    budget = _BUDGETS[method]
    mean = interruptibly(size, hypotheses._expected_supremum, features, budget) if budget else None
    if mean is None and (method != "exact" or m < 64):
        maximiser = interruptibly(size, hypotheses._sign_maximiser, shared(features))
        if m < 64 and 2**m * maximiser.cost <= budget:
            mean = _enumerate(maximiser, m, workers)
    if mean is not None:
        return trusted(Complexity, {**_EXACT, "value": 2 * mean / m, "m": m})
    if method == "exact":
        raise ValueError(
            f"exact R for {hypotheses!r} on these {m:,} rows is past the limit of about 20 seconds' work; "
            'use method="monte-carlo"'
        )
    values = _simulate(maximiser, m, draws, options.seed(rng), workers, centred)
    return Complexity(*mean_and_error(values), False, draws, values, m, maximiser.magnitude)


def mean_and_error(values: Array) -> tuple[float, float]:
    """The mean and its standard error, without a second array of that size."""
    mean, n = float(values.sum()) / len(values), len(values)
    squares = sum(float(np.square(values[i : i + 2**16] - mean).sum()) for i in range(0, n, 2**16))
    return mean, math.sqrt(squares / (n - 1) / n) if n > 1 else math.inf


def each_task(
    work: Callable[[int, int], None], blocks: int, cost: float, m: int, workers: int, bundle: int = 1
) -> None:
    """Call work(first, stop) on short ranges of blocks of 64 draws, which do not depend on `workers`."""
    step = bundle * max(1, min(_TASK_WORDS // max(m, LANES) * 4, int(_TASK_COST / (LANES * cost))) // bundle)
    size = int(bundle * LANES * cost / 32)  # in values that take as long to sort
    for_each(lambda first: work(first, min(first + step, blocks)), range(0, blocks, step), workers, size)


def draw_words(seed: int, first: int, stop: int, m: int) -> Array:
    """The sign bits of m rows in the blocks [first, stop) of 64 draws."""
    words = np.empty((stop - first, m), np.uint64)
    kernels.draw_signs(seed, first, words)
    return words


def sign_totals(words: Array) -> Array:
    totals = np.empty((len(words), LANES), np.int64)
    kernels.sum_signs(words, totals)
    return totals


def _simulate(maximiser: SignMaximiser, m: int, draws: int, seed: int, workers: int, centred: bool) -> Array:
    values = np.empty((-(-draws // LANES), LANES))

    def work(first: int, stop: int) -> None:
        if maximiser.bundled and stop - first > BUNDLE // 2:  # or most of the bundle would be wasted
            values[first:stop] = maximiser.bundled(seed, first, stop - first)
        else:
            values[first:stop] = maximiser.run(draw_words(seed, first, stop, m))
        if centred:
            values[first:stop] -= sign_totals(draw_words(seed, first, stop, m)) / 2

    each_task(work, len(values), maximiser.cost, m, workers, BUNDLE if maximiser.bundled else 1)
    values *= 2
    values /= m
    return values.reshape(-1)[:draws]


def _enumerate(maximiser: SignMaximiser, m: int, workers: int) -> float:
    """The mean supremum over all signs. The lane gives the first six signs, and the block the rest."""
    blocks, sums = 2 ** max(m - 6, 0), []

    def work(first: int, stop: int) -> None:
        words = np.empty((stop - first, m), np.uint64)
        words[:, :6] = _LANE_BITS[:m]
        words[:, 6:] = (-(np.arange(first, stop)[:, None] >> np.arange(m - 6) & 1)).view(np.uint64)
        sums.append(float(maximiser.run(words).sum()))

    each_task(work, blocks, maximiser.cost, m, workers)
    return math.fsum(sums) / (blocks * LANES)


def max_rademacher(hypotheses: Any, m: int, *, d: int | None = None) -> float:
    """The largest R on m rows of d columns, which bounds E R for every distribution.

    It is exact for thresholds, one interval and the memoriser, in O(√m log m). Otherwise it is the upper
    bound √(2 ln τ(m)/m).

    >>> import radcore as rc
    >>> round(rc.max_rademacher(rc.Intervals(), 10), 9)
    0.615234375
    """
    return adopt(hypotheses)._max_rademacher(options.count(m, "m"), options.columns(d))
