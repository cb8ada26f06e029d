"""Rademacher suprema on sorted columns, for 64 sign vectors at once.

The signs' running sum is a random walk. It advances in int8 lanes for a leg too short to overflow them,
and each leg is then folded into int32 lanes.
"""

from typing import Any

import numpy as np

from .arrays import (
    ABOVE,
    BELOW,
    INSIDE,
    LANES,
    LEG,
    MAX_INTERVALS,
    Bytes2,
    Flags,
    Flags2,
    OutInts2,
    Rows,
    Rows2,
    Words2,
)
from .compiler import kernel
from .lanes import flags, load, maximum, minimum, scratch, splat, store, widen

_STATES = 2 * LANES * (MAX_INTERVALS + 1)


@kernel
def _ups(source: Any, bit: Any, row: Any) -> Any:
    """−1 in the lanes where a row's sign is plus. `source` is a word for each row if `bit` is None, and otherwise
    a line for each row, of whose bytes that bit is read.
    """
    if bit is None:
        return flags(source[row])
    return load(source, np.int64(row) * LANES) << splat(np.int8(7 - bit)) >> splat(np.int8(7))


@kernel
def step_of(source: Any, bit: Any, row: Any) -> Any:
    return splat(np.int8(0)) - (_ups(source, bit, row) | splat(np.int8(1)))


@kernel
def _leg(source: Any, bit: Any, order: Any, ends: Any, rises: Any) -> Any:
    """Sum, lowest and highest point, and largest rise of a short walk, seen only at cuts.

    `ends` is None if a cut may follow every row, and `rises` is None if the rise is not wanted.
    """
    run = rise = splat(np.int8(0))
    low, high, done = splat(np.int8(127)), splat(np.int8(-128)), 0
    if ends is None and rises is None:  # of two neighbouring points, the lower is always one below the higher
        one, done = splat(np.int8(1)), order.size & -2
        run = run - one
        for pair in range(order.size >> 1):
            first, second = _ups(source, bit, order[2 * pair]), _ups(source, bit, order[2 * pair + 1])
            higher = run - (first + first + second)
            run, low, high = higher - (second + one + one), minimum(low, higher), maximum(high, higher)
        run, low = run + one, low - one
    for step in range(order.size - done):
        i = np.uint64(done + step)
        run = run + step_of(source, bit, order[i])
        if ends is None:
            low, high = minimum(low, run), maximum(high, run)
            if rises is not None:
                rise = maximum(rise, run - low)
        else:  # ties would make a branch unpredictable, so a fence hides the sum inside a group
            fence = splat(np.int8(127 if ends[i] else -128))
            low = minimum(low, maximum(run, splat(np.int8(-1)) - fence))
            high = maximum(high, minimum(run, fence))
            if rises is not None:
                rise = maximum(rise, minimum(run - low, fence))
    return run, low, high, rise


@kernel
def walk_leg(source: Any, bit: Any, order: Any, ends: Any, leg: int, cuts: int, rises: Any) -> Any:
    rows = order[leg * LEG : (leg + 1) * LEG]
    if cuts == 0 or cuts == rows.size:
        return _leg(source, bit, rows, None, rises)
    return _leg(source, bit, rows, ends[leg * LEG :], rises)


@kernel
def _walk(words: Any, order: Any, ends: Any, cuts: Any, shape: int, rises: Any) -> Any:
    """The supremum on one column."""
    total = low = high = rise = splat(np.int32(0))
    for leg in range(cuts.size):
        run, dip, peak, climb = walk_leg(words, None, order, ends, leg, cuts[leg], rises)
        if cuts[leg]:
            top = total + widen(peak)
            if rises is not None:
                rise = maximum(rise, maximum(widen(climb), top - low))
            low, high = minimum(low, total + widen(dip)), maximum(high, top)
        total = total + widen(run)
    return best_cut(rise, low, high, total, shape)


@kernel
def best_cut(best: Any, low: Any, high: Any, end: Any, shape: int) -> Any:
    """`best` or, if better and of that shape, the rule above a cut at level `low` or below one at level `high`."""
    best = maximum(best, end - low) if shape & ABOVE else best
    return maximum(best, high) if shape & BELOW else best


@kernel
def _write_lanes(best: Any, out: Any) -> None:
    values = scratch(LANES, np.int32)
    store(values, 0, best)
    for lane in range(LANES):
        out[lane] = values[lane]


@kernel
def walk_columns(words: Words2, order: Rows2, ends: Flags2, cuts: Bytes2, shape: int, out: OutInts2) -> None:
    """out[b, lane]: the best threshold or interval, on any column, for that draw's signs.

    cuts[column, leg] is the number of `ends` in that leg.
    """
    for block in range(words.shape[0]):
        best = splat(np.int32(0))
        for column in range(order.shape[0]):
            if shape == INSIDE:
                best = maximum(best, _walk(words[block], order[column], ends[column], cuts[column], shape, shape))
            else:
                best = maximum(best, _walk(words[block], order[column], ends[column], cuts[column], shape, None))
        _write_lanes(best, out[block])


@kernel
def walk_unions(words: Words2, order: Rows, ends: Flags, k: int, out: OutInts2) -> None:
    """out[b, lane]: the best union of k ≤ MAX_INTERVALS intervals for that draw's signs.

    State 2j is the best value with j intervals closed. State 2j + 1 is the best with one more open, less
    the running sum, so that it changes only when an interval opens.
    """
    states = scratch(_STATES, np.int32)
    for block in range(words.shape[0]):
        total = splat(np.int32(0))
        for state in range(2 * k + 1):
            store(states, state * LANES, total)
        for i in range(order.size):
            total = total + widen(step_of(words[block], None, order[i]))
            if ends[i]:
                closed = splat(np.int32(0))
                for j in range(k):
                    opened = maximum(load(states, (2 * j + 1) * LANES), closed - total)
                    closed = maximum(load(states, (2 * j + 2) * LANES), opened + total)
                    store(states, (2 * j + 1) * LANES, opened)
                    store(states, (2 * j + 2) * LANES, closed)
        _write_lanes(load(states, 2 * k * LANES), out[block])


@kernel
def sum_signs(words: Words2, out: OutInts2) -> None:
    """out[b, lane]: the sum of that draw's signs."""
    for block in range(words.shape[0]):
        total = splat(np.int32(0))
        for row in range(words.shape[1]):
            total = total + widen(step_of(words[block], None, row))
        _write_lanes(total, out[block])
