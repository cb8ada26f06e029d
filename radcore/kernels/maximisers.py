"""The largest sum of gains that a threshold, an interval or a stump can collect.

Rows are visited in `order`, and a cut may follow position i only where `ends[i]`: both are None when the
gains are already sorted and grouped by value. A rule is the run [start, stop) of positions it calls
positive, so (0, 0) and (0, n) are the constants.
"""

from typing import Any

import numpy as np

from .arrays import ABOVE, BELOW, INSIDE, Flags, Flags2, Ints, Ints2, OutInts, Rows, Rows2, places_about
from .compiler import kernel
from .lanes import scratch

_BLOCK = 64
_BLOCKS = 512  # whose sums are held at once

about = kernel(places_about)


@kernel
def _scan(gains: Any, order: Any, ends: Any, start: int, base: Any) -> tuple[Any, int, Any, int]:
    """The running sum's last lowest and first highest point in one block, each with its cut."""
    run = low = high = 0 * base
    low_cut = high_cut = 0
    for step in range(_BLOCK if start + _BLOCK < gains.size else gains.size - start):
        i = np.uint64(start + step)
        run += gains[i] if order is None else gains[order[i]]
        seen = base + run if ends is None else (base + run) * ends[i]  # zero is the first cut's sum
        low_cut, low = (start + step + 1, seen) if seen <= low else (low_cut, low)
        high_cut, high = (start + step + 1, seen) if seen > high else (high_cut, high)
    return low, low_cut, high, high_cut


@kernel
def _extremes(gains: Any, order: Any, ends: Any, shape: int) -> tuple[Any, Any, int, Any, int]:
    """The total, and `_scan` of the whole, as far as `shape` needs it.

    Summing a block is much faster than scanning it, and shows whether it could hold an extreme at all.
    """
    run = low = high = 0 * gains[0]
    low_cut = high_cut = 0
    bases, dips, peaks = scratch(_BLOCKS, run), scratch(_BLOCKS, run), scratch(_BLOCKS, run)
    for first in range(0, gains.size, _BLOCK * _BLOCKS):
        floor, ceiling, blocks = low, high, 0
        while blocks < _BLOCKS and first + blocks * _BLOCK < gains.size:
            start = first + blocks * _BLOCK
            size = _BLOCK if start + _BLOCK < gains.size else gains.size - start
            total = up = 0 * run
            for step in range(size):
                i = np.uint64(start + step)
                gain = gains[i] if order is None else gains[order[i]]
                total += gain
                up += gain if gain > 0 else 0
            bases[blocks], dips[blocks], peaks[blocks] = run, run + (total - up), run + up
            run, blocks = run + total, blocks + 1
            if True if ends is None else ends[np.uint64(start + size - 1)]:
                floor, ceiling = run if run < floor else floor, run if run > ceiling else ceiling
            dips[blocks - 1] = run if run < dips[blocks - 1] else dips[blocks - 1]  # floats may round past it
        for block in range(blocks):
            if (shape & ABOVE and dips[block] <= floor) or (shape & BELOW and peaks[block] >= ceiling):
                dip, dip_cut, peak, peak_cut = _scan(gains, order, ends, first + block * _BLOCK, bases[block])
                low, low_cut = (dip, dip_cut) if dip <= low else (low, low_cut)
                high, high_cut = (peak, peak_cut) if peak > high else (high, high_cut)
    return run, low, low_cut, high, high_cut


@kernel
def best_threshold(gains: Ints, order: Rows, ends: Flags, shape: int) -> tuple[Any, int, int]:
    """(value, start, stop) of the best threshold in the directions `shape`, in O(m).

    Ties go to a constant (all-negative first), above before below, then the fewest positives.
    """
    return choose_threshold(*_extremes(gains, order, ends, shape), gains.size, shape)


@kernel
def choose_threshold(
    total: Any, low: Any, low_cut: int, high: Any, high_cut: int, size: int, shape: int
) -> tuple[Any, int, int]:
    """`best_threshold`, from the extremes of the running sum."""
    value, start, stop = (total, 0, size) if total > 0 else (0 * total, 0, 0)
    if shape & ABOVE and total - low > value:
        value, start, stop = total - low, low_cut, size
    return (high, 0, high_cut) if shape & BELOW and high > value else (value, start, stop)


@kernel
def best_stump(gains: Ints, order: Rows2, ends: Flags2) -> tuple[Any, int, int, int]:
    """(value, column, start, stop) of the best threshold on any column, in O(md).

    Ties go to a constant, then to the lowest column, then as for `best_threshold`.
    """
    best = 0 * gains[0] - 1, 0, 0, 0
    for column in range(order.shape[0]):
        value, start, stop = best_threshold(gains, order[column], ends[column], ABOVE | BELOW)
        # Float totals vary with the order of addition, which must not promote a later column's constant.
        if value > best[0] and (column == 0 or 0 < stop - start < gains.size):
            best = value, column, start, stop
    return best


@kernel
def best_interval(gains: Ints, order: Rows, ends: Flags) -> tuple[Any, int, int]:
    """(value, start, stop) of the best interval, in O(m).

    Ties go to a constant (all-negative first), the interval that ends first, then the shortest.
    """
    run = low = value = 0 * gains[0]
    valley = start = stop = 0
    for i in range(gains.size):
        run += gains[i] if order is None else gains[order[i]]
        if True if ends is None else ends[i]:
            if run - low > value:
                value, start, stop = run - low, valley, i + 1
            if run <= low:
                low, valley = run, i + 1
    return choose_interval(run, value, start, stop, gains.size)


@kernel
def choose_interval(total: Any, rise: Any, start: int, stop: int, size: int) -> tuple[Any, int, int]:
    """`best_interval`, from the first largest rise of the running sum."""
    return (total, 0, size) if total > 0 and total >= rise else (rise, start, stop)


@kernel
def best_run(gains: Any, order: Any, ends: Any, shape: int) -> tuple[Any, int, int]:
    """The best threshold or interval."""
    return best_interval(gains, order, ends) if shape == INSIDE else best_threshold(gains, order, ends, shape)


@kernel
def best_values(gains: Ints2, order: Rows2, ends: Flags2, shape: int, out: OutInts) -> None:
    """For each row of gains, the best value over all columns."""
    for row in range(gains.shape[0]):
        out[row] = 0
        for column in range(order.shape[0]):
            out[row] = max(out[row], best_run(gains[row], order[column], ends[column], shape)[0])
