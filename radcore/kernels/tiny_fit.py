"""The best threshold on a column that fits in a few vectors.

Buckets are bounded as in any pruned ERM. But a cut can be scored here in a few vector comparisons, so the rows
that survive are tried one by one, and nothing is sorted.
"""

from typing import Any

import numpy as np

from .arrays import ABOVE, GIVEN_UP, LANES, TINY, Flags, Floats, Solution, Tariff
from .buckets import bucket_of, rough_grid
from .compiler import kernel
from .grouping import float_of, key_of
from .histogram import bound_buckets
from .lanes import compare, count_bits, lowest_bit, scratch, splat, store

_WORDS = TINY // LANES
_CELLS = 2 * LANES
_BURST = 8
_TRIALS = TINY + _BURST
_DEAREST = 2**38  # the price up to which a worth leaves 16 bits free
_LAST_BIT = -(2**63)
_HIGHEST = 2**63 - 1


@kernel
def fit_tiny(x: Floats, labels: Flags, tariff: Tariff, shape: int, floor: int) -> Solution:
    """`fit_small` for thresholds on at most TINY rows without weights."""
    values, marks, cells = scratch(TINY, np.float64), scratch(TINY, np.int8), scratch(TINY, np.uint8)
    table, starts, stops = scratch(_CELLS, np.int64), scratch(LANES, np.int64), scratch(LANES, np.int64)
    positive, trials = scratch(_WORDS, np.int64), scratch(_TRIALS, np.uint8)
    m, buckets = x.size, min(4 + x.size // 4, LANES)
    grid = rough_grid(x, buckets)  # first, so that its long chain of steps overlaps the copying
    if _copy_rows(x, labels, values, marks) or tariff[2] > _DEAREST or tariff[3] > _DEAREST:
        return GIVEN_UP
    words, positives, zeros = (m + LANES - 1) // LANES, 0, splat(np.int64(0))
    store(table, 0, zeros), store(table, LANES, zeros), store(starts, 0, zeros), store(stops, 0, zeros)
    for word in range(words):
        positive[word] = compare(marks, word * LANES, "==", np.int8(1))
        positives += count_bits(positive[word])
        for lane in range(LANES):
            i = np.uint64(word * LANES + lane)
            cells[i] = 2 * bucket_of(values[i], grid) + marks[i]
    for i in range(m):
        table[cells[i]] += 1
    reach = bound_buckets(table, buckets, tariff, shape, starts, stops)
    reach, negatives = floor if floor > reach else reach, m - positives

    taken = np.int64(positives * tariff[3] > negatives * tariff[2])
    found = 0, taken, 1, taken * negatives, taken * positives, negatives, positives, 0.0, 0.0, 0.0, 0.0
    for below in range(1 if shape == ABOVE else 2):  # a direction that is not wanted has no live bucket
        bounds, sign = (stops, -1.0) if below else (starts, 1.0)
        live = compare(bounds, 0, ">=", reach)
        if live:
            for i in range(m * below):
                values[i] = -values[i]
            count = _list_trials(cells, positive[:words], live, trials)
            worth, tp, cut = _best_trial(values, positive[:words], trials[:count], tariff)
            if worth >= reach:
                reach, inside, outside = worth + 1, sign * cut, sign * _next_below(values, words, cut)
                fp = (tp * tariff[3] - worth) // tariff[2]  # were that price zero, no rule would beat a constant
                found = 1 - below, 2 - below, 2, fp, tp, negatives, positives, outside, inside, inside, outside
    return found


@kernel
def _copy_rows(x: Any, labels: Any, values: Any, marks: Any) -> bool:
    """Copy the rows, and fill their last word with NaN. Returns whether x holds one."""
    missing = False
    for lane in range(LANES):
        i = np.uint64((x.size - 1) // LANES * LANES + lane)
        values[i], marks[i] = np.nan, 0
    for i in range(x.size):
        values[i], marks[i] = x[i], labels[i]
        missing |= x[i] != x[i]
    return missing


@kernel
def _list_trials(cells: Any, positive: Any, live: int, trials: Any) -> int:
    """List the positive rows of the live buckets: only at those can a best rule end. Returns their number."""
    alive, count = scratch(LANES, np.int8), 0
    for word in range(positive.size):
        for lane in range(LANES):
            alive[lane] = live >> (cells[np.uint64(word * LANES + lane)] >> 1) & 1
        rows = positive[word] & compare(alive, 0, "==", np.int8(1))
        slot, count = count, count + count_bits(rows)
        while True:  # writing too many costs less than a loop whose end is mispredicted
            for _ in range(_BURST):
                trials[np.uint64(slot)] = word * LANES + lowest_bit(rows | _LAST_BIT)
                rows, slot = rows & (rows - 1), slot + 1
            if rows == 0:
                break
    return count


@kernel
def _best_trial(values: Any, positive: Any, trials: Any, tariff: Tariff) -> tuple[int, int, float]:
    """(worth, tp, value) of the best rule x ≥ value among the trials. Ties go to the fewest positives."""
    best = 0
    for row in trials:
        cut, tp, fp = values[row], 0, 0
        for word in range(positive.size):
            called = compare(values, word * LANES, ">=", cut)
            tp, fp = tp + count_bits(called & positive[word]), fp + count_bits(called & ~positive[word])
        merit = (tp * tariff[3] - fp * tariff[2]) << 16 | (TINY - tp) << 8 | np.int64(row)  # compared without a branch
        best = merit if merit > best else best
    return best >> 16, TINY - (best >> 8 & 255), values[best & 255]


@kernel
def _next_below(values: Any, words: int, cut: float) -> float:
    """The greatest value below the cut. As integers, the search runs in vectors."""
    limit, nearest = key_of(cut), -_HIGHEST
    for i in range(words * LANES):
        key = key_of(values[i])
        key = key if key < limit else -_HIGHEST
        nearest = key if key > nearest else nearest
    return float_of(nearest)
