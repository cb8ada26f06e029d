"""Random samples, each a function of a seed and its own number. Only correctly rounded arithmetic is used,
so every machine draws the same ones."""

from typing import Any

import numpy as np

from .arrays import Floats, OutFlags2, OutFloats, OutInts, OutInts2
from .compiler import kernel
from .searching import first_at_least
from .signs import random_bits

_ROOT_HALF = 0x3FE6A09E667F3BCD  # the bits of √½


@kernel
def _uniform(stream: Any, counter: int) -> float:
    """One of 2⁵² evenly spaced points strictly inside (0, 1)."""
    bits = random_bits(stream, counter) >> np.uint64(12) | np.uint64(0x3FF0000000000000)
    return np.uint64(bits).view(np.float64) - (1 - 2.0**-53)


@kernel
def _log(value: float) -> float:
    """ln(value) to 13 digits by the series for artanh. The system's differs between machines, and is scalar."""
    bits = np.float64(value).view(np.int64)
    exponent = (bits - _ROOT_HALF) >> 52
    fraction = np.int64(bits - (exponent << 52)).view(np.float64)
    ratio, series = (fraction - 1) / (fraction + 1), 0.0
    for power in range(15, 0, -2):
        series = series * (ratio * ratio) + 2 / power
    return np.int32(exponent) * 0.6931471805599453 + ratio * series


@kernel
def draw_points(seed: int, trial: int, knots: Floats, p: Floats, points: OutFloats, signs: OutInts) -> None:
    """Ascending uniform points, each with the sign +1 with probability p[j] between knots j and j + 1.

    The running sums of m + 1 exponential draws, over their total, are distributed as a sorted uniform sample.
    """
    stream, m = random_bits(seed, trial), points.size
    for i in range(m):
        points[i] = -_log(_uniform(stream, i))
    total = 0.0
    for pair in range(m // 2):  # by pairs, which halves the chain of dependent additions
        first, both = points[2 * pair], points[2 * pair] + points[2 * pair + 1]
        points[2 * pair], points[2 * pair + 1], total = total + first, total + both, total + both
    if m % 2:
        points[m - 1] = total = total + points[m - 1]
    scale, start = (1 - 2.0**-51) / (total - _log(_uniform(stream, m))), 0
    for i in range(m):
        points[i] *= scale
    for piece in range(p.size):
        stop = first_at_least(points, start, knots[piece + 1])
        part, chance = signs[start:stop], p[piece]
        for i in range(part.size):
            part[i] = 1 if _uniform(stream, m + 1 + start + i) < chance else -1
        start = stop


@kernel
def draw_rows(seed: int, first_trial: int, population: int, out: OutInts2) -> None:
    """Rows of a population, with replacement."""
    for trial in range(out.shape[0]):
        stream = random_bits(seed, first_trial + trial)
        for i in range(out.shape[1]):
            out[trial, i] = min(int(_uniform(stream, i) * population), population - 1)


@kernel
def draw_halves(seed: int, first_split: int, out: OutFlags2) -> None:
    """Mark a random half of the rows, rounded down: each with the chance that it is one of those still needed."""
    m = out.shape[1]
    for split in range(out.shape[0]):
        stream, needed = random_bits(seed, first_split + split), m // 2
        for i in range(m):
            out[split, i] = chosen = np.int64(_uniform(stream, i) * (m - i)) < needed
            needed -= chosen
