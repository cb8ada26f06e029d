"""The trial loop of a scan: ERM and representativeness for each row of a block of sorted samples.

Both are the same maximisation with different gains. A trial's random bits depend on the cell's seed and the
trial's number alone. Its rule is reported as the rows at which its runs start and stop, padded with zeros.
"""

from typing import Any

import numpy as np

from .arrays import Floats, Floats2, Ints2, OutFloats, OutFloats2, OutInts, OutInts2
from .compiler import kernel
from .maximisers import best_run
from .pairing import keep_tallest, pair_extremes
from .signs import random_bits


@kernel
def _uniform(stream: Any, counter: int) -> float:
    """One of 2⁵² evenly spaced points strictly inside (0, 1)."""
    bits = random_bits(stream, counter) >> np.uint64(12) | np.uint64(0x3FF0000000000000)
    return np.uint64(bits).view(np.float64) - (1 - 2.0**-53)


@kernel
def draw_uniforms(seed: int, first_trial: int, out: OutFloats2) -> None:
    for trial in range(out.shape[0]):
        stream = random_bits(seed, first_trial + trial)
        for i in range(out.shape[1]):
            out[trial, i] = _uniform(stream, i)


@kernel
def draw_rows(seed: int, first_trial: int, population: int, out: OutInts2) -> None:
    for trial in range(out.shape[0]):
        stream = random_bits(seed, first_trial + trial)
        for i in range(out.shape[1]):
            out[trial, i] = min(int(_uniform(stream, i) * population), population - 1)


@kernel
def _piece_end(points: Any, start: int, knot: float) -> int:
    """The first of the ascending points from `start` on that reaches `knot`."""
    stop = points.size
    while start < stop:
        middle = (start + stop) // 2
        start, stop = (middle + 1, stop) if points[middle] < knot else (start, middle)
    return start


@kernel
def label_rows(seed: int, trial: int, points: Floats, knots: Floats, p: Floats, out: OutFloats) -> None:
    """±1 for each of a trial's ascending points: +1 with probability p[j] between knots j and j + 1."""
    stream, start = random_bits(seed, trial), 0
    for piece in range(p.size):
        stop = _piece_end(points, start, knots[piece + 1])
        part, chance = out[start:stop], p[piece]
        for i in range(part.size):
            part[i] = 1.0 if _uniform(stream, points.size + start + i) < chance else -1.0
        start = stop


@kernel
def _best(gains: Any, shape: int, k: int, floats: Any, ints: Any, ends: Any) -> float:
    """The best value of k runs. Their cuts go to `ends`, unless that is empty."""
    value, kept, pairs = 0.0, 1, ints[ints.shape[0] // 2 :]
    if k == 1:
        value, pairs[0, 0], pairs[0, 1] = best_run(gains, shape, ends.size > 0)
    else:
        heights = floats[gains.size + 1 :]
        kept = keep_tallest(heights, pairs, pair_extremes(gains, floats, ints, heights, pairs), k)
        for i in range(kept):
            value += heights[i]
        if 0 < value <= floats[gains.size]:
            kept, pairs[0, 0], pairs[0, 1] = 1, 0, gains.size
    for i in range(ends.size):
        ends[i] = pairs[i // 2, i % 2] if i < 2 * kept else 0
    return value


@kernel
def piecewise_trials(
    seed: int, first_trial: int, points: Floats2, knots: Floats, p: Floats, shape: int, k: int,
    gains: OutFloats2, floats: OutFloats, ints: OutInts2, results: OutFloats2, ends: OutInts2,
) -> None:  # fmt: skip
    """results[t] = (errors, sup (L_D − L_S) − P(y = 1)), for points given as their quantiles.

    For n = 2m + p.size, the workspaces are `gains` (2, n), `floats` (2n + 2,) and `ints` (n + 2, 2).
    """
    m = points.shape[1]
    labels, axis = gains[0, :m], gains[1]
    for trial in range(points.shape[0]):
        label_rows(seed, first_trial + trial, points[trial], knots, p, labels)
        start = positives = 0
        for piece in range(p.size):  # the axis alternates between a stretch of true mass and a point
            stop, slope = _piece_end(points[trial], start, knots[piece + 1]), 1 - 2 * p[piece]
            inside, signs, part = points[trial, start:stop], labels[start:stop], axis[2 * start + piece :]
            last = knots[piece]
            for i in range(inside.size):
                part[2 * i], part[2 * i + 1] = (inside[i] - last) * slope, signs[i] * (1 / m)
                positives += signs[i] > 0
                last = inside[i]
            part[2 * inside.size], start = (knots[piece + 1] - last) * slope, stop
        results[trial, 0] = positives - _best(labels, shape, k, floats, ints, ends[trial])
        results[trial, 1] = _best(axis, shape, k, floats, ints, ends[trial, :0]) - positives / m


@kernel
def population_trials(
    keys: Ints2, masses: Floats, shape: int, k: int,
    gains: OutFloats2, floats: OutFloats, ints: OutInts2, firsts: OutInts, results: OutFloats2, ends: OutInts2,
) -> None:  # fmt: skip
    """The same for draws from one column of a population, given as ascending keys 2·rank + label.

    masses[rank] is P(y = 0) − P(y = 1) at that value. Workspaces are as above for n = masses.size, and
    `firsts` has m + 1 items.
    """
    m, grouped, axis = keys.shape[1], gains[0], gains[1]
    for rank in range(masses.size):
        axis[rank] = masses[rank]
    for trial in range(keys.shape[0]):
        row = keys[trial]
        groups = positives = total = 0
        firsts[0] = 0
        for i in range(m):
            positives += row[i] & 1
            total += 2 * (row[i] & 1) - 1
            end = np.int64(i + 1 == m or row[i + 1] >> 1 != row[i] >> 1)
            grouped[np.uint64(groups)], firsts[np.uint64(groups + 1)] = total, i + 1
            groups, total = groups + end, total & (end - 1)
        for group in range(groups):
            axis[row[firsts[group]] >> 1] += grouped[group] / m
        results[trial, 0] = positives - _best(grouped[:groups], shape, k, floats, ints, ends[trial])
        results[trial, 1] = _best(axis, shape, k, floats, ints, ends[trial, :0]) - positives / m
        for i in range(ends.shape[1]):
            ends[trial, i] = firsts[ends[trial, i]]
        for group in range(groups):
            rank = row[firsts[group]] >> 1
            axis[rank] = masses[rank]
