"""The trial loop of a scan: ERM and representativeness for each row of a block of sorted samples.

Both are the same maximisation with different gains. A trial's rule is reported as the rows at which its runs
start and stop, padded with zeros.
"""

from typing import Any

import numpy as np

from .arrays import UNIT, Floats, Ints, Ints2, OutFloats2, OutInts, OutInts2
from .compiler import kernel
from .maximisers import best_run
from .pairing import keep_tallest, pair_extremes
from .sampling import draw_points
from .searching import first_at_least


@kernel
def _best(gains: Any, shape: int, k: int, work: Any, pairs: Any, ends: Any) -> int:
    """The best value of k runs. Their cuts go to `ends`, as far as it has room."""
    value, kept, levels, heights = 0, 1, work[2], work[3]
    if k == 1:
        value, pairs[0, 0], pairs[0, 1] = best_run(gains, None, None, shape)
    else:
        stack = pairs[pairs.shape[0] // 2 :]
        kept = keep_tallest(heights, pairs, pair_extremes(gains, levels, stack, heights, pairs), k)
        for i in range(kept):
            value += heights[i]
        if 0 < value <= levels[gains.size]:
            kept, pairs[0, 0], pairs[0, 1] = 1, 0, gains.size
    for i in range(ends.size):
        ends[i] = pairs[i // 2, i % 2] if i < 2 * kept else 0
    return value


@kernel
def fill_axis(points: Floats, nets: Ints, m: int, knots: Floats, p: Floats, axis: OutInts) -> int:
    """The gains of L_D − L_S along the axis: a stretch of true mass, a point, a stretch, and so on.

    `points` are ascending quantiles, and `nets` the positives less the negatives at each, of m rows in all.
    `axis` has 2·points.size + p.size items. Returns the number of positives.
    """
    row_mass, start, total = UNIT // m, 0, 0
    for piece in range(p.size):
        stop = first_at_least(points, start, knots[piece + 1]) if piece + 1 < p.size else points.size
        inside, net, part = points[start:stop], nets[start:stop], axis[2 * start + piece :]
        origin, slope, level = knots[piece], (1 - 2 * p[piece]) * (row_mass * m), 0
        if inside.size:
            part[0], part[1] = np.int64((inside[0] - origin) * slope), net[0] * row_mass
            total, level = total + net[0], np.int64((inside[-1] - origin) * slope)
        for i in range(inside.size - 1):  # a difference of rounded levels, so that rounding cannot build up
            part[2 * i + 2] = np.int64((inside[i + 1] - origin) * slope) - np.int64((inside[i] - origin) * slope)
            part[2 * i + 3] = net[i + 1] * row_mass
            total += net[i + 1]
        part[2 * inside.size], start = np.int64((knots[piece + 1] - origin) * slope) - level, stop
    return (m + total) // 2


@kernel
def piecewise_trials(
    seed: int, first_trial: int, knots: Floats, p: Floats, runs: Ints2, work: OutInts2, pairs: OutInts2,
    points: OutFloats2, results: OutFloats2, ends: OutInts2,
) -> None:  # fmt: skip
    """Draw `points` as quantiles. For class c, whose row of `runs` is (shape, k, start, stop), write its rule
    to ends[t, start:stop], and set results[t, 2c : 2c + 2] = (errors, sup (L_D − L_S) − P(y = 1)).

    For n = 2m + p.size gains, the workspaces are `work` (4, n + 1) and `pairs` (n + 4, 2).
    """
    m = points.shape[1]
    labels, axis = work[0, :m], work[1, :-1]
    for trial in range(points.shape[0]):
        draw_points(seed, first_trial + trial, knots, p, points[trial], labels)
        positives = fill_axis(points[trial], labels, m, knots, p, axis)
        for c in range(runs.shape[0]):
            shape, k, own = runs[c, 0], runs[c, 1], ends[trial, runs[c, 2] : runs[c, 3]]
            results[trial, 2 * c] = positives - _best(labels, shape, k, work, pairs, own)
            results[trial, 2 * c + 1] = _best(axis, shape, k, work, pairs, own[:0]) / (UNIT // m * m) - positives / m


@kernel
def population_trials(
    keys: Ints2, masses: Ints, population: int, shape: int, k: int, work: OutInts2, pairs: OutInts2,
    firsts: OutInts, results: OutFloats2, ends: OutInts2,
) -> None:  # fmt: skip
    """The same for draws from one column of a population, given as ascending keys 2·rank + label.

    masses[rank] is its negatives less its positives at that value. Workspaces are as above for
    n = masses.size, and `firsts` has m + 1 items.
    """
    m, grouped, axis = keys.shape[1], work[0], work[1, :-1]
    for rank in range(masses.size):
        axis[rank] = masses[rank] * m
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
            axis[row[firsts[group]] >> 1] += grouped[group] * population
        results[trial, 0] = positives - _best(grouped[:groups], shape, k, work, pairs, ends[trial])
        results[trial, 1] = _best(axis, shape, k, work, pairs, ends[trial, :0]) / (m * population) - positives / m
        for i in range(ends.shape[1]):
            ends[trial, i] = firsts[ends[trial, i]]
        for group in range(groups):
            rank = row[firsts[group]] >> 1
            axis[rank] = masses[rank] * m
