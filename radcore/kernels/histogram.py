"""The passes of pruned ERM: count buckets, bound them, mark those that may hold an optimum, collect their rows.

`table[2b + label]` is the weight of one label in bucket b, in units. An empty `weight` means one unit a row.
"""

from typing import Any

import numpy as np

from .arrays import (
    ABOVE,
    BELOW,
    INSIDE,
    LANES,
    LINE,
    Flags,
    Floats,
    Floats2,
    Grid,
    Ints,
    OutFlags,
    OutFloats,
    OutInts,
    OutInts2,
    OutRows,
    Tariff,
)
from .buckets import bucket_of, value_outside
from .compiler import kernel
from .lanes import compare, lowest_bit, prefetch, scratch
from .tariffs import units
from .tiles import copy_columns

_AHEAD = 512
_TWO_BATCHES = 2 * LANES
_NARROW = 16  # marks that span no more buckets than this are not worth splitting
_TILE_ROWS = 1024  # of a row-major matrix, which stay in cache while each column is read
_SPACING = _TILE_ROWS + LINE  # at a power of two, columns would share cache sets
_TILE = LINE * _SPACING


@kernel
def _fetch_ahead(values: Any, start: int) -> None:
    """Memory would idle during the scalar work on a batch."""
    for line in range(0, LANES, 8):
        prefetch(values, start + _AHEAD + line)


@kernel
def count_buckets(x: Floats, labels: Flags, weight: Floats, tariff: Tariff, grid: Grid, table: OutInts) -> bool:
    """Add the rows to `table`. Returns whether x holds a NaN.

    Vectors find one batch's cells while the previous batch is counted, so that neither waits for the other.
    """
    cells, masses = scratch(_TWO_BATCHES, np.uint16), scratch(_TWO_BATCHES, np.int64)
    missing, waiting = False, 0
    for start in range(0, x.size + LANES, LANES):
        size = LANES if start + LANES < x.size else x.size - start
        new, old = start & LANES, ~start & LANES
        for i in range(size):
            row = np.uint64(start + i)
            missing |= x[row] != x[row]
            cells[np.uint64(new + i)] = 2 * bucket_of(x[row], grid) + labels[row]
        _fetch_ahead(x, start)
        if weight.size == 0:
            for i in range(waiting):
                table[cells[np.uint64(old + i)]] += 1
        else:
            _fetch_ahead(weight, start)
            for i in range(size):
                row = np.uint64(start + i)
                masses[np.uint64(new + i)] = units(weight[row], tariff[1] if labels[row] else tariff[0])
            for i in range(waiting):
                table[cells[np.uint64(old + i)]] += masses[np.uint64(old + i)]
        waiting = size
    return missing


@kernel
def count_columns(
    x: Floats2, labels: Flags, weight: Floats, tariff: Tariff, first: int, grids: Floats2, tables: OutInts2
) -> bool:
    """`count_buckets` for the columns of a matrix from `first` on, one for each grid, reading it once."""
    tile, m = scratch(_TILE, np.float64), x.shape[0]
    for start in range(0, m, _TILE_ROWS):
        stop = min(start + _TILE_ROWS, m)
        for j in range(grids.shape[0]):
            if j % LINE == 0:
                copy_columns(x, start, stop, first + j, tile, _SPACING)
            g, own = grids[j], tile[j % LINE * _SPACING :]
            part = own[: stop - start], labels[start:stop], weight[start:stop]
            if count_buckets(*part, tariff, (g[0], g[1], g[2], g[3], g[4]), tables[j]):
                return True
    return False


@kernel
def bound_buckets(table: Ints, buckets: int, tariff: Tariff, shape: int, starts: OutInts, stops: OutInts) -> int:
    """Write the most that a rule can be worth if it starts, or stops, in each bucket, over zeros in whole lanes.

    Returns a value that any optimum other than a constant reaches: the best at bucket edges, or just above the
    constants. Both neighbours of an optimal cut lie in buckets with a bound that reaches it.
    """
    above = _sweep(table, buckets, tariff, -1, shape == INSIDE, starts) if shape != BELOW else 0
    below = _sweep(table, buckets, tariff, 1, shape == INSIDE, stops) if shape != ABOVE else 0
    return above if above > below else below


@kernel
def _sweep(table: Any, buckets: int, tariff: Tariff, step: int, may_restart: bool, bounds: Any) -> int:
    """Grow a run from one end. In the bucket where it ends, it at best takes every positive and no negative."""
    total = run = hope = 0  # `run` restarts only at edges, and `hope` anywhere
    reach, first = 1, 0 if step > 0 else buckets - 1
    for i in range(buckets):
        b = first + step * i
        gain, loss = table[np.uint64(2 * b + 1)] * tariff[3], table[np.uint64(2 * b)] * tariff[2]
        bounds[np.uint64(b)] = hope + gain
        total += gain - loss
        if may_restart:
            run, hope = run + gain - loss if run + gain > loss else 0, gain + (hope - loss if hope > loss else 0)
        else:
            run = hope = total
        reach = run if run > reach else reach
    return reach if reach > total else total + 1


@kernel
def mark_buckets(
    starts: Ints, stops: Ints, buckets: int, reach: int, live: OutFlags, atoms: OutFloats
) -> tuple[int, int, int, int]:
    """Mark the buckets with a bound of at least `reach`, and clear their atoms. Returns two ranges that cover them.

    The bounds are read in whole lanes.
    """
    for b in range(buckets):
        live[b], atoms[b] = False, np.nan
    first = gap_start = gap_stop = end = 0
    for at in range(0, buckets, LANES):
        marks = compare(starts, at, ">=", reach) | compare(stops, at, ">=", reach)
        while marks:
            b = at + lowest_bit(marks)
            marks, live[np.uint64(b)] = marks & (marks - 1), True
            if end == 0:
                first = gap_start = gap_stop = b
            elif b - end > gap_stop - gap_start:
                gap_start, gap_stop = end, b
            end = b + 1
    return (first, gap_start, gap_stop, end) if end - first > _NARROW else (first, first, first, end)


@kernel
def collect_rows(
    x: Floats, labels: Flags, weight: Floats, tariff: Tariff, grid: Grid, live: Flags,
    ranges: tuple[int, int, int, int], exact_to: float, table: OutInts, atoms: OutFloats, rows: OutRows,
) -> tuple[int, int]:  # fmt: skip
    """Move the rows of marked buckets from `table` to `rows`, until that is full.

    Returns the numbers of rows found and read. A bucket's first value (of size up to `exact_to`) is its
    atom. Later rows equal to it stay in the table, so a value repeated a million times is sorted once.
    """
    low, high = value_outside(ranges[0], -1.0, grid), value_outside(ranges[3] - 1, 1.0, grid)
    gap_low, gap_high = value_outside(ranges[1] - 1, 1.0, grid), value_outside(ranges[2], -1.0, grid)
    tail, found = scratch(LANES, np.float64), 0
    for i in range(LANES):
        tail[i] = x[np.uint64(x.size - x.size % LANES + i)] if i < x.size % LANES else np.nan
    for start in range(0, x.size, LANES):
        block, at = (x, start) if start + LANES <= x.size else (tail, 0)
        hits = compare(block, at, ">=", low) & compare(block, at, "<=", high)
        _fetch_ahead(x, start)
        if ranges[1] < ranges[2]:
            hits &= compare(block, at, "<=", gap_low) | compare(block, at, ">=", gap_high)
        while hits:
            row = np.uint64(start + lowest_bit(hits))
            hits &= hits - 1
            value, label = x[row], labels[row]
            bucket = np.uint32(bucket_of(value, grid))
            if not live[bucket]:
                continue
            if value == atoms[bucket]:
                hits &= ~compare(block, at, "==", value)
                continue
            mass = units(weight[row], tariff[1] if label else tariff[0]) if weight.size else 1
            if mass == 0:
                continue
            if found == rows.size:
                return found, np.int64(row)
            first = (atoms[bucket] != atoms[bucket]) & (abs(value) <= exact_to)
            atoms[bucket] = value if first else atoms[bucket]
            table[2 * bucket + label] -= mass
            rows[np.uint64(found)] = row
            found += 1
    return found, x.size


@kernel
def restore_pruned(
    values: Floats, grid: Grid, live: Flags, table: Ints, atoms: Floats, negative: OutInts, positive: OutInts
) -> None:
    """Add what is left in `table` to the sorted groups of collected rows (at least one group).

    A pruned stretch joins the group after it, or else the last group: no optimum cuts beside it.
    """
    cursor, buckets = 0, np.int64(grid[4]) + 1
    for group in range(values.size):
        bucket = np.int64(bucket_of(values[group], grid))
        is_atom = live[bucket] and values[group] == atoms[bucket]
        negatives, positives = (table[2 * bucket], table[2 * bucket + 1]) if is_atom else (0, 0)
        for b in range(cursor, buckets if group == values.size - 1 else bucket):
            negatives += 0 if live[b] else table[2 * b]
            positives += 0 if live[b] else table[2 * b + 1]
        negative[group] += negatives
        positive[group] += positives
        cursor = bucket
