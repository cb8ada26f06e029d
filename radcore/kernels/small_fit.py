"""Pruned ERM in one call, for columns short enough that Python's overhead would show."""

from typing import Any

import numpy as np

from .arrays import LANES, Flags, Flags2, Floats, Floats2, Ints, Ints2, OutFloats2, OutInts, OutInts2, Tariff
from .buckets import grid_over
from .compiler import kernel
from .histogram import collect_rows, count_buckets, mark_buckets, restore_pruned, value_to_reach
from .lanes import compare, count_bits, scratch
from .maximisers import best_run
from .tariffs import units

_BUCKETS = 768
_CELLS = 2 * _BUCKETS
_SURVIVORS = 1024  # beyond this NumPy's sort beats counting ranks
_PADDED = _SURVIVORS + LANES
_SAMPLE = 32

# (start, stop, groups, fp, tp, negatives, positives), then the values before and at start, and at and
# after the run's last group. `groups` is 0 if the problem was given up.
Solution = tuple[int, int, int, int, int, int, int, float, float, float, float]


@kernel
def _median(a: float, b: float, c: float) -> float:
    low, high = (a, b) if a < b else (b, a)
    return low if c < low else high if c > high else c


@kernel
def _quick_grid(x: Any, buckets: int) -> Any:
    """A grid over the range of some evenly spaced rows, about a median that one outlier cannot move."""
    sample = scratch(_SAMPLE, np.float64)
    low = high = x[0]
    for i in range(_SAMPLE):
        sample[i] = value = x[np.uint64(i * x.size // _SAMPLE)]
        low, high = value if value < low else low, value if value > high else high
    centre = _median(_median(sample[1], sample[13], sample[25]), _median(sample[5], sample[17], sample[29]), sample[9])
    spread = 2 * _median(abs(sample[3] - sample[19]), abs(sample[7] - sample[23]), abs(sample[11] - sample[27]))
    spread = spread if spread > 0 else high - low
    low, high = _median(low, centre - 64 * spread, centre), _median(high, centre + 64 * spread, centre)
    margin = (high - low) / _SAMPLE
    return grid_over(low - margin, high + margin, centre, spread, buckets)


@kernel
def solve_groups(negative: OutInts, positive: Ints, tariff: Tariff, shape: int) -> Any:
    """The best run of sorted groups, as the integers of a `Solution`. The gains overwrite `negative`."""
    gains, negatives, positives, tp = negative, 0, 0, 0
    for i in range(gains.size):
        negatives += negative[i]
        positives += positive[i]
        gains[i] = positive[i] * tariff[3] - negative[i] * tariff[2]
    value, start, stop = best_run(gains, None, None, shape)
    for i in range(stop - start):
        tp += positive[np.uint64(start + i)]
    # If false positives are free, the best rule is a constant.
    fp = (tp * tariff[3] - value) // tariff[2] if tariff[2] else negatives * (stop > start)
    return start, stop, gains.size, fp, tp, negatives, positives


@kernel
def fit_small(x: Floats, labels: Flags, weight: Floats, tariff: Tariff, shape: int, floor: int) -> Solution:
    """The best threshold or interval, if its value reaches `floor`; otherwise some worse rule.

    Gives up on a NaN, or if too many rows survive pruning.
    """
    table, atoms, live = scratch(_CELLS, np.int64), scratch(_BUCKETS, np.float64), scratch(_BUCKETS, np.bool_)
    rows, kept, values = scratch(_SURVIVORS, np.uint32), scratch(_PADDED, np.float64), scratch(_SURVIVORS, np.float64)
    negative, positive = scratch(_SURVIVORS, np.int64), scratch(_SURVIVORS, np.int64)
    given_up = 0, 0, 0, 0, 0, 0, 0, 0.0, 0.0, 0.0, 0.0

    buckets = 8 + x.size // 8 if 8 + x.size // 8 < _BUCKETS else _BUCKETS
    grid = _quick_grid(x, buckets)
    for cell in range(2 * buckets):
        table[cell] = 0
    if count_buckets(x, labels, weight, tariff, grid, table):
        return given_up
    reach = value_to_reach(table, buckets, tariff, shape)
    reach = floor if floor > reach else reach
    ranges = mark_buckets(table, buckets, tariff, shape, reach, live, atoms)
    found = 0
    if ranges[3]:
        found, read = collect_rows(x, labels, weight, tariff, grid, live, ranges, np.inf, table, atoms, rows)
        if read < x.size:
            return given_up

    values[0] = negative[0] = positive[0] = 0  # with no survivors, one group takes all the weight
    for i in range(found):
        kept[i] = x[rows[i]]
        negative[i] = positive[i] = 0
    for i in range(LANES):
        kept[np.uint64(found + i)] = np.nan
    for i in range(found):
        rank = 0  # counting is quadratic, but it runs in vectors and gives equal values one slot
        for first in range(0, found, LANES):
            rank += count_bits(compare(kept, first, "<", kept[i]))
        slot, label = np.uint64(rank), labels[rows[i]]
        mass = units(weight[rows[i]], tariff[1] if label else tariff[0]) if weight.size else 1
        values[slot] = kept[i]
        positive[slot] += mass * label
        negative[slot] += mass - mass * label
    groups = 1
    for i in range(1, found):
        filled = (negative[i] | positive[i]) != 0
        values[groups], negative[groups], positive[groups] = values[i], negative[i], positive[i]
        groups += filled
    restore_pruned(values[:groups], grid, live, table, atoms, negative, positive)
    start, stop, _, fp, tp, negatives, positives = solve_groups(negative[:groups], positive, tariff, shape)
    before, first = values[start - (start > 0)], values[start]
    last, after = values[stop - (stop > 0)], values[stop - (stop == groups)]
    return start, stop, groups, fp, tp, negatives, positives, before, first, last, after


@kernel
def fit_batch(
    x: Floats2, d: int, labels: Flags2, weight: Floats2, index: Ints2, scales: Floats2, prices: Ints2,
    shape: int, columns: OutInts, counts: OutInts2, neighbours: OutFloats2,
) -> None:  # fmt: skip
    """`fit_small` on the d columns of each problem i, keeping the first best.

    Its columns are d consecutive rows of x, and index[i] says which x, labels and weights it has.
    """
    for i in range(index.shape[0]):
        tariff, best = (scales[i, 0], scales[i, 1], prices[i, 0], prices[i, 1]), -1
        for column in range(d):
            found = fit_small(
                x[index[i, 0] * d + column], labels[index[i, 1]], weight[index[i, 2]], tariff, shape, best + 1
            )
            value = found[4] * tariff[3] - found[3] * tariff[2]
            if value > best or found[2] == 0:
                best, columns[i] = value, column
                for j, count in enumerate(found[:7]):
                    counts[i, j] = count
                for j, neighbour in enumerate(found[7:]):
                    neighbours[i, j] = neighbour
            if found[2] == 0:
                break
