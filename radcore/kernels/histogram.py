"""The passes of pruned ERM: count buckets, mark those that may hold an optimum, collect their rows.

`table[2b + label]` is the weight of one label in bucket b, in units. An empty `weight` means one unit a row.
"""

import numpy as np

from .arrays import (
    ABOVE,
    BELOW,
    INSIDE,
    LANES,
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
    Strided2,
    Tariff,
)  # fmt: skip
from .buckets import bucket_of, value_outside
from .compiler import kernel
from .lanes import compare, lowest_bit, prefetch, scratch
from .tariffs import units

_AHEAD = 512
_BATCH = 128  # rows whose cells are computed in vectors before any is used
_NARROW = 16  # marks that span no more buckets than this are not worth splitting
_TILE = 2048  # rows of a row-major matrix that stay in cache while each column is read


@kernel
def count_buckets(x: Floats, labels: Flags, weight: Floats, tariff: Tariff, grid: Grid, table: OutInts) -> bool:
    """Add the rows to `table`. Returns whether x holds a NaN."""
    cells, masses = scratch(_BATCH, np.uint16), scratch(_BATCH, np.int64)
    for start in range(0, x.size, _BATCH):
        size = _BATCH if start + _BATCH < x.size else x.size - start
        missing = False
        for i in range(size):
            row = np.uint64(start + i)
            missing |= x[row] != x[row]
            cells[i] = 2 * bucket_of(x[row], grid) + labels[row]
        if missing:
            return True
        for ahead in range(start + _AHEAD, start + _AHEAD + size, 8):  # memory would idle during the counting
            prefetch(x, ahead)
            prefetch(weight if weight.size else x, ahead)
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
def count_columns(x: Strided2, labels: Flags, weight: Floats, tariff: Tariff, grids: Floats2, tables: OutInts2) -> bool:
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
    first = end = 0
    for back in range(buckets):
        b = np.uint32(buckets - 1 - back)
        gain, loss = table[2 * b + 1] * tariff[3], table[2 * b] * tariff[2]
        run -= gain - loss
        highest = run + gain if shape == INSIDE and run + gain > highest else highest
        live[b] |= (shape != BELOW) & (highest - (run - loss) >= reach)
        after = (buckets - back) * np.int64(live[b])
        end, first = after if after > end else end, after - 1 if after else first
    gap_start = gap_stop = last = first
    for b in range(first, end if end - first > _NARROW else first):
        if live[np.uint32(b)]:
            gap_start, gap_stop = (last, b) if b - last > gap_stop - gap_start else (gap_start, gap_stop)
            last = b + 1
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
    low, high = value_outside(ranges[0], -1.0, grid), value_outside(ranges[3] - 1, 1.0, grid)
    gap_low, gap_high = value_outside(ranges[1] - 1, 1.0, grid), value_outside(ranges[2], -1.0, grid)
    tail, found = scratch(LANES, np.float64), 0
    for i in range(LANES):
        tail[i] = x[np.uint64(x.size - x.size % LANES + i)] if i < x.size % LANES else np.nan
    for start in range(0, x.size, LANES):
        block, at = (x, start) if start + LANES <= x.size else (tail, 0)
        hits = compare(block, at, ">=", low) & compare(block, at, "<=", high)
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
