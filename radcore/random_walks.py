"""Expected extremes of the simple random walk S of m steps: the exact Rademacher complexities.

docs/theory.md derives the sums. Tails beyond ten standard deviations, under 10⁻²² in all, are dropped.
"""

import functools
import math

import numpy as np

from .inputs.containers import Array

_DEVIATIONS = 10
_STIRLING = 32  # from here, what four terms of the series leave out is below 10⁻¹⁶


def _reach(m: int) -> int:
    return min(m, math.ceil(_DEVIATIONS * math.sqrt(m)) + 2)


def _half_law(m: int) -> Array:
    """P(S = s) for s = 0, 1, ... as far as it matters, by the ratio of neighbouring binomial terms."""
    ends = np.arange(m % 2, _reach(m) + 1, 2)
    law = np.zeros(ends[-1] + 1)
    law[ends] = np.cumprod(np.concatenate([[1.0], (m - ends[:-1]) / (m + ends[:-1] + 2)]))
    return law / (2 * law.sum() - law[0])


def _tail(law: Array) -> Array:
    """P(S ≥ s)."""
    return np.cumsum(law[::-1])[::-1]


def _odd_multiples(bases: Array, reach: int) -> tuple[Array, Array]:
    """Every (base, j) with base · (2j + 1) ≤ reach."""
    counts = (reach // bases + 1) // 2
    return np.repeat(bases, counts), np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


def _return_chance(n: int) -> float:
    """P(S = 0) after 2n steps: C(2n, n)/4ⁿ."""
    if n < _STIRLING:
        return math.comb(2 * n, n) / 4**n
    t = 1 / n**2
    return math.exp((-1 / 8 + t * (1 / 192 + t * (-1 / 640 + t * 17 / 14336))) / n) / math.sqrt(math.pi * n)


def positive_part(m: int) -> float:
    """E max(0, S)."""
    return m * _return_chance(m // 2) / 2


def maximum(m: int) -> float:
    """The expected highest point: thresholds in one direction."""
    return (m if m % 2 else m + 0.5) * _return_chance(m // 2) - 0.5


@functools.lru_cache(maxsize=256)
def two_sided_maximum(m: int) -> float:
    """The expected largest sum of a prefix or a suffix: thresholds in both directions."""
    law = _half_law(m)
    widths = np.arange(2 - m % 2, len(law), 2)
    width, j = _odd_multiples(widths, len(law) - 1)
    return positive_part(m) + 2 * float((width * law[width * (2 * j + 1)]).sum() - _tail(law)[widths].sum())


@functools.lru_cache(maxsize=256)
def largest_rise(m: int) -> float:
    """The expected largest sum of a run: one interval."""
    law = _half_law(m)
    tail = np.concatenate([_tail(law), [0.0, 0.0]])
    level, j = _odd_multiples(np.arange(1, len(law)), len(law) - 1)
    wall = np.minimum(level * (2 * j + 1) + j, len(law))
    beyond = tail[wall] + 2 * tail[np.minimum(wall + 1, len(law))] + tail[np.minimum(wall + 2, len(law))]
    return float(np.where(j % 2, -beyond, beyond).sum())


def suffix_cost(sizes: Array) -> float:
    """Roughly the nanoseconds that `largest_suffix` takes."""
    return float(4000 * len(sizes) + _reach(int(sizes.sum())) * (4 + 4 * np.sqrt(sizes)).sum())


def largest_suffix(sizes: Array) -> float:
    """The expected largest sum of the last groups, for groups of the given sizes: M ← max(0, M + group sum)."""
    law, rows = np.ones(1), 0
    for size in sizes.tolist():
        half = _half_law(size) if size > 1 else np.array([0.0, 0.5])
        shift, rows = len(half) - 1, rows + size
        moved = np.convolve(law, np.concatenate([half[:0:-1], half]))
        law = moved[shift : shift + _reach(rows) + 1]
        law[0] += moved[:shift].sum()
    return float((law * np.arange(len(law))).sum())
