"""Pruned ERM in one call, for columns short enough that Python's overhead would show."""

from typing import Any

import numpy as np

from .arrays import GIVEN_UP, LANES, Flags, Floats, Ints, OutInts, Solution, Tariff
from .buckets import quick_grid
from .compiler import kernel
from .histogram import bound_buckets, collect_rows, count_buckets, mark_buckets, restore_pruned
from .lanes import compare, count_bits, scratch
from .maximisers import about, best_run
from .tariffs import units

_BUCKETS = 768
_CELLS = 2 * _BUCKETS
_SURVIVORS = 1024  # beyond this NumPy's sort beats counting ranks
_PADDED = _SURVIVORS + LANES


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
    table, starts, stops = scratch(_CELLS, np.int64), scratch(_BUCKETS, np.int64), scratch(_BUCKETS, np.int64)
    atoms, live = scratch(_BUCKETS, np.float64), scratch(_BUCKETS, np.bool_)
    rows, kept, values = scratch(_SURVIVORS, np.uint32), scratch(_PADDED, np.float64), scratch(_SURVIVORS, np.float64)
    negative, positive = scratch(_SURVIVORS, np.int64), scratch(_SURVIVORS, np.int64)

    buckets = 8 + x.size // 8 if 8 + x.size // 8 < _BUCKETS else _BUCKETS
    grid = quick_grid(x, buckets)
    for cell in range(2 * buckets):
        table[cell] = 0
    for bucket in range((buckets + LANES - 1) // LANES * LANES):
        starts[bucket] = stops[bucket] = 0
    if count_buckets(x, labels, weight, tariff, grid, table):
        return GIVEN_UP
    reach = bound_buckets(table, buckets, tariff, shape, starts, stops)
    ranges = mark_buckets(starts, stops, buckets, floor if floor > reach else reach, live, atoms)
    found = 0
    if ranges[3]:
        found, read = collect_rows(x, labels, weight, tariff, grid, live, ranges, np.inf, table, atoms, rows)
        if read < x.size:
            return GIVEN_UP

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
    a, b, c, d = about(start, stop, groups)
    return start, stop, groups, fp, tp, negatives, positives, values[a], values[b], values[c], values[d]
