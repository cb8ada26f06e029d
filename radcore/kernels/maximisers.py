"""The largest sum of gains that a threshold, an interval or a stump can collect.

Rows are visited in `order`, and a cut may follow position i only where `ends[i]`: both are None when the
gains are already sorted and grouped by value. A rule is the run [start, stop) of positions it calls
positive, so (0, 0) and (0, n) are the constants.
"""

from typing import Any

from .arrays import ABOVE, BELOW, INSIDE, Flags, Flags2, Ints, Ints2, OutInts, Rows, Rows2
from .compiler import kernel

_HIGHEST = 2**63 - 1


@kernel
def _extremes(gains: Any, order: Any, ends: Any) -> tuple[Any, Any, Any]:
    """The total, lowest and highest of the running sum over all cuts."""
    run = low = high = 0 * gains[0]
    for i in range(gains.size):
        run += gains[i] if order is None else gains[order[i]]
        seen = run if ends is None else run * ends[i]  # zero is the first cut's sum, so it changes nothing
        low = seen if seen < low else low
        high = seen if seen > high else high
    return run, low, high


@kernel
def _cut_at(gains: Any, order: Any, ends: Any, level: Any, last: bool) -> int:
    """The first or last cut at which the running sum equals `level`."""
    run, found = 0 * gains[0], 0
    for i in range(gains.size):
        run += gains[i] if order is None else gains[order[i]]
        if run == level and (True if ends is None else ends[i]):
            found = i + 1
            if not last:
                break
    return found


@kernel
def _better_threshold(gains: Any, order: Any, ends: Any, shape: int, floor: Any) -> tuple[Any, int, int]:
    """The best threshold; its run is located only if its value is above `floor`."""
    total, low, high = _extremes(gains, order, ends)
    value, stop = (total, gains.size) if total > 0 else (0 * total, 0)
    above = shape & ABOVE != 0 and total - low > value
    value = total - low if above else value
    below = shape & BELOW != 0 and high > value
    value = high if below else value
    if not (above or below) or value <= floor:
        return value, 0, stop
    cut = _cut_at(gains, order, ends, high if below else low, not below)
    return (value, 0, cut) if below else (value, cut, gains.size)


@kernel
def best_threshold(gains: Ints, order: Rows, ends: Flags, shape: int) -> tuple[Any, int, int]:
    """(value, start, stop) of the best threshold in the directions `shape`, in O(m).

    Ties go to a constant (all-negative first), above before below, then the fewest positives.
    """
    return _better_threshold(gains, order, ends, shape, 0 * gains[0])


@kernel
def best_stump(gains: Ints, order: Rows2, ends: Flags2) -> tuple[Any, int, int, int]:
    """(value, column, start, stop) of the best threshold on any column, in O(md).

    Ties go to a constant, then to the lowest column, then as for `best_threshold`.
    """
    best = 0 * gains[0] - 1, 0, 0, 0
    for column in range(order.shape[0]):
        value, start, stop = _better_threshold(gains, order[column], ends[column], ABOVE | BELOW, best[0])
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
    return (run, 0, gains.size) if run > 0 and run >= value else (value, start, stop)


@kernel
def best_run(gains: Any, shape: int, locate: bool) -> tuple[Any, int, int]:
    """The best threshold or interval on gains that are sorted and grouped. Only the value, unless `locate`."""
    if shape == INSIDE:
        return best_interval(gains, None, None)  # type: ignore[arg-type]
    return _better_threshold(gains, None, None, shape, 0 * gains[0] + (0 if locate else _HIGHEST))


@kernel
def best_values(gains: Ints2, order: Rows2, ends: Flags2, shape: int, out: OutInts) -> None:
    """For each row of gains, the best value over all columns."""
    for row in range(gains.shape[0]):
        out[row] = 0
        for column in range(order.shape[0]):
            if shape == INSIDE:
                value = best_interval(gains[row], order[column], ends[column])[0]
            else:
                value = _better_threshold(gains[row], order[column], ends[column], shape, _HIGHEST)[0]
            out[row] = max(out[row], value)
