"""The passes of pruned ERM: count buckets, mark those that may hold an optimum, collect their rows.

`table[2b + label]` is the weight of one label in bucket b, in units. An empty `weight` means one unit a row.
"""

from typing import Any

import numpy as np

from .arrays import (
    ABOVE, BELOW, INSIDE, LANES, Flags, Floats, Floats2, Grid, Ints, OutFlags, OutFloats, OutInts, OutInts2,
    OutRows, Strided2, Tariff,
)  # fmt: skip
from .buckets import bucket_of, value_outside
from .compiler import kernel
from .lanes import below, load, lowest_bit, prefetch, scratch, splat
from .tariffs import units

_AHEAD = 512
_BATCH = 128  # rows whose cells are computed in vectors before any is used
_TILE = 2048  # rows of a row-major matrix that stay in cache while each column is read


@kernel
def _find_cells(x: Any, labels: Any, start: int, size: int, grid: Grid, cells: Any) -> bool:
    """Fill `cells` for `size` rows from `start`. Returns whether they hold a NaN."""
    missing = False
    for i in range(size):
        row = np.uint64(start + i)
        missing |= x[row] != x[row]
        cells[i] = 2 * bucket_of(x[row], grid) + labels[row]
    return missing


@kernel
def count_buckets(x: Floats, labels: Flags, weight: Floats, tariff: Tariff, grid: Grid, table: OutInts) -> bool:
    """Add the rows to `table`. Returns whether x holds a NaN."""
    cells, masses = scratch(_BATCH, np.uint16), scratch(_BATCH, np.int64)
    for start in range(0, x.size, _BATCH):
        size = _BATCH if start + _BATCH < x.size else x.size - start
        if _find_cells(x, labels, start, size, grid, cells):
            return True
        for ahead in range(start + _AHEAD, start + _AHEAD + size, 8):  # memory would idle during the counting
            prefetch(x, ahead)
        if weight.size == 0:
            for i in range(size):
                table[cells[i]] += 1
        else:
            for i in range(size):
                masses[i] = units(weight[np.uint64(start + i)], tariff[1] if cells[i] & 1 else tariff[0])
            for i in range(size):
                table[cells[i]] += masses[i]
    return False


@kernel
def count_columns(
    x: Strided2, labels: Flags, weight: Floats, tariff: Tariff, grids: Floats2, tables: OutInts2
) -> bool:
    """`count_buckets` for every column of a matrix, reading it once."""
    tile = scratch(_TILE, np.float64)
    for start in range(0, x.shape[0], _TILE):
        stop = min(start + _TILE, x.shape[0])
        for column in range(x.shape[1]):
            for i in range(stop - start):
                tile[i] = x[np.uint64(start + i), column]
            g = grids[column]
            part = tile[: stop - start], labels[start:stop], weight[start:stop]
            if count_buckets(*part, tariff, (g[0], g[1], g[2], g[3], g[4]), tables[column]):
                return True
    return False


@kernel
def value_to_reach(table: Ints, buckets: int, tariff: Tariff, shape: int) -> int:
    """A value that any optimum other than a constant reaches: the best at bucket edges, or just above
    the constants."""
    run = low = high = rise = 0
    for b in range(buckets):
        run += table[2 * b + 1] * tariff[3] - table[2 * b] * tariff[2]
        low = run if run < low else low
        high = run if run > high else high
        rise = run - low if run - low > rise else rise
    reach = run + 1 if run > 0 else 1
    reach = run - low if shape & ABOVE and run - low > reach else reach
    reach = high if shape & BELOW and high > reach else reach
    return rise if shape == INSIDE and rise > reach else reach


@kernel
def mark_buckets(
    table: Ints, buckets: int, tariff: Tariff, shape: int, reach: int, live: OutFlags, atoms: OutFloats
) -> tuple[int, int, int, int]:
    """Mark each bucket in which a rule of value `reach` could start or stop, and clear its atom.

    At best a rule takes all of the bucket's positives and none of its negatives. Reaching is enough, so
    both neighbours of every optimal cut are marked. Returns two ranges of buckets that cover the marks.
    """
    run = deepest = 0
    for b in range(buckets):
        gain, loss = table[2 * b + 1] * tariff[3], table[2 * b] * tariff[2]
        deepest = run - loss if shape == INSIDE and run - loss < deepest else deepest
        live[b] = (shape != ABOVE) & (run + gain - deepest >= reach)
        run += gain - loss
        atoms[b] = np.nan
    highest = run
    first = end = gap_start = gap_stop = 0
    for back in range(buckets):
        b = np.uint32(buckets - 1 - back)
        gain, loss = table[2 * b + 1] * tariff[3], table[2 * b] * tariff[2]
        run -= gain - loss
        highest = run + gain if shape == INSIDE and run + gain > highest else highest
        live[b] |= (shape != BELOW) & (highest - (run - loss) >= reach)
        if live[b]:
            after = buckets - back
            if end == 0:
                end = gap_start = gap_stop = after
            elif first - after > gap_stop - gap_start:
                gap_start, gap_stop = after, first
            first = after - 1
    return first, gap_start, gap_stop, end


@kernel
def collect_rows(
    x: Floats, labels: Flags, weight: Floats, tariff: Tariff, grid: Grid, live: Flags,
    ranges: tuple[int, int, int, int], exact_to: float, table: OutInts, atoms: OutFloats, rows: OutRows,
) -> tuple[int, int]:  # fmt: skip
    """Move the rows of marked buckets from `table` to `rows`, until that is full.

    Returns the numbers of rows found and read. A bucket's first value (of size up to `exact_to`) is its
    atom. Later rows equal to it stay in the table, so a value repeated a million times is sorted once.
    """
    cells = scratch(LANES, np.uint16)
    left, left_size = splat(np.uint16(2 * ranges[0])), splat(np.uint16(2 * (ranges[1] - ranges[0])))
    right, right_size = splat(np.uint16(2 * ranges[2])), splat(np.uint16(2 * (ranges[3] - ranges[2])))
    # Most blocks hold no marked row, which four comparisons show sooner than their buckets do.
    low, high, gap_low, gap_high = -np.inf, np.inf, np.inf, -np.inf
    if x.size > 16 * LANES:
        low, high = value_outside(ranges[0], -1, grid), value_outside(ranges[3] - 1, 1, grid)
        gap_low, gap_high = value_outside(ranges[1] - 1, 1, grid), value_outside(ranges[2], -1, grid)
    found = 0
    for start in range(0, x.size, LANES):
        size = LANES if start + LANES < x.size else x.size - start
        near = 0
        for i in range(size):
            value = x[np.uint64(start + i)]
            near |= (low <= value) & (value <= high) & ((value <= gap_low) | (gap_high <= value))
        if not near:
            continue
        _find_cells(x, labels, start, size, grid, cells)
        lanes = load(cells, 0)
        hits = below(lanes - left, left_size) | below(lanes - right, right_size)
        hits &= -1 if size == LANES else ~(-1 << size)
        while hits:
            i = lowest_bit(hits)
            hits &= hits - 1
            cell, row = cells[np.uint64(i)], np.uint64(start + i)
            bucket = np.uint16(cell >> 1)
            if not live[bucket] or x[row] == atoms[bucket]:
                continue
            mass = units(weight[row], tariff[1] if cell & 1 else tariff[0]) if weight.size else 1
            if mass == 0:
                continue
            if found == rows.size:
                return found, start + i
            first = (atoms[bucket] != atoms[bucket]) & (abs(x[row]) <= exact_to)
            atoms[bucket] = x[row] if first else atoms[bucket]
            table[cell] -= mass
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
    cursor, buckets = 0, int(grid[4]) + 1
    for group in range(values.size):
        bucket = np.int64(bucket_of(values[group], grid))
        if live[bucket] and values[group] == atoms[bucket]:
            negative[group] += table[2 * bucket]
            positive[group] += table[2 * bucket + 1]
        stop = buckets if group == values.size - 1 else bucket
        while cursor < stop:
            b = np.uint32(cursor)
            negative[group] += 0 if live[b] else table[2 * b]
            positive[group] += 0 if live[b] else table[2 * b + 1]
            cursor += 1
