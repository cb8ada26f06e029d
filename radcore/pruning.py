"""ERM for a threshold or an interval that sorts only the rows near an optimum.

One pass counts each label in order-preserving buckets, which gives the exact loss at every bucket edge. A
second pass collects the buckets that could still match the best edge. Those rows are sorted, the pruned
weight is put back between them, and the ordinary maximiser runs on the result.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from . import kernels
from .cuts import comparable
from .inputs import Features, Sample
from .inputs.containers import Array
from .kernels.arrays import INSIDE, LANES, TINY, places_about
from .profiles import Profile, full_profile, profile_of
from .sorting import is_ready, made_ready

SMALL = 2**15  # rows up to which one kernel call does it all
_CHUNK = 2**15  # rows converted to float64 at a time
_STRIDE = 2**22  # rows read between chances to see Ctrl-C, where nothing needs converting
_COLUMNS = 64  # columns whose tables are held at once
_FLOAT = np.dtype(np.float64)


class Solution(NamedTuple):
    """The best run [start, stop) of `groups` groups, its weights in units, and the values about its ends."""

    start: int
    stop: int
    groups: int
    fp: int
    tp: int
    negatives: int
    positives: int
    before: Any
    first: Any
    last: Any
    after: Any


def value_of(solution: Any, sample: Sample) -> int:
    return solution[4] * sample.tariff[3] - solution[3] * sample.tariff[2]


def exact_floats(values: Array) -> Array | None:
    """`values` as contiguous float64, or None if that could merge two of them."""
    values = comparable(values)
    return made_ready(values) if _floats_are_exact(values) else None


def _floats_are_exact(values: Array) -> bool:
    if values.dtype.kind == "f" or values.itemsize < 8:
        return True
    return int(values.min()) >= -(2**53) and int(values.max()) <= 2**53


def solve(sample: Sample, shape: int) -> tuple[int, Any]:
    """The lowest column that holds a best rule of the given shape, and that rule as a `Solution`."""
    features = sample.features
    if features.d == 1 and features.m <= SMALL:
        return 0, _solve_small(sample, shape, 0, features.column(0), 0)
    if features.m > SMALL // 8:
        return _solve_large(sample, shape, range(features.d))
    best, floor = (0, None), 0
    for j, column in enumerate(features.contiguous_columns()):
        solution = _solve_small(sample, shape, j, column, floor)
        if (value := value_of(solution, sample)) >= floor:
            best, floor = (j, solution), value + 1
    return best


def _solve_small(sample: Sample, shape: int, position: int, column: Array, floor: int) -> Any:
    x: Array | None = column
    if not is_ready(column):
        if column.dtype.kind in "mM":
            sample.features.require_complete()
        x = exact_floats(column)
    if x is not None:
        # Choosing here, and not in a kernel, lets a first call compile only one of the two.
        tiny = sample.m <= TINY and shape != INSIDE and sample.scales is None
        if tiny and (found := kernels.fit_tiny(x, sample.labels, sample.tariff, shape, floor))[2]:
            return found
        if (found := kernels.fit_small(x, sample.labels, sample.weight, sample.tariff, shape, floor))[2]:
            return found
    if sample.m <= SMALL // 4:
        return _solve_profile(full_profile(sample, position), sample, shape)
    return _solve_large(sample, shape, range(position, position + 1))[1]


def _solve_profile(profile: Profile, sample: Sample, shape: int) -> Solution:
    """Spends the profile."""
    counts = kernels.solve_groups(profile.negative, profile.positive, sample.tariff, shape)
    return Solution(*counts, *profile.values.take(places_about(*counts[:3])).tolist())


def _solve_large(sample: Sample, shape: int, positions: range) -> tuple[int, Solution]:
    features = sample.features
    if any(features.column(j).dtype.kind in "mM" for j in positions):
        features.require_complete()
    buckets = LANES * min(max(features.m // (4096 if len(positions) == 1 else 8192), 4), 128)
    best: tuple[int, Solution] | None = None
    reach = 0
    for first in range(0, len(positions), _COLUMNS):
        group = positions[first : first + _COLUMNS]
        grids = [_plan(features, j, buckets) for j in group]
        tables = _count(sample, group, grids, buckets)
        bounds = np.zeros((len(group), 2, buckets), np.int64)
        for table, bound in zip(tables, bounds):
            reach = max(reach, kernels.bound_buckets(table, buckets, sample.tariff, shape, *bound))
        for j, grid, table, bound in zip(group, grids, tables, bounds):
            profile = _condense(sample, j, grid, table, bound, reach)
            if profile is None and best is not None:
                continue
            if profile is None:  # nothing here beats a constant, or else another column does better
                profile = Profile(np.zeros(1), table[::2].sum(keepdims=True), table[1::2].sum(keepdims=True))
            solution = _solve_profile(profile, sample, shape)
            if best is None or value_of(solution, sample) >= reach:
                best = j, solution
                reach = max(reach, value_of(solution, sample) + 1)
    assert best is not None
    return best


def _plan(features: Features, position: int, buckets: int) -> tuple[float, ...]:
    step = features.m // min(1024, 64 + features.m // 512) | 1
    sample = comparable(features.column(position))[::step].astype(_FLOAT)
    sample.sort()
    return kernels.choose_grid(sample, buckets)


def _chunks(sample: Sample, values: Array) -> Iterator[tuple[int, Array, Array, Array]]:
    """(first row, x as float64, labels, weight) in pieces, so that no dtype or layout is copied whole."""
    ready = is_ready(values)
    size = max((_STRIDE if ready else _CHUNK) // values[0].size, 1024)
    buffer = None if ready else np.empty(values[:size].shape)
    for start in range(0, len(values), size):
        rows = slice(start, start + size)
        x = values[rows]
        if buffer is not None:
            x = buffer[: len(x)]
            x[...] = values[rows]
        yield start, x, sample.labels[rows], sample.weight[rows]


def _count(sample: Sample, group: range, grids: list[tuple[float, ...]], buckets: int) -> Array:
    features, tables, missing = sample.features, np.zeros((len(group), 2 * buckets), np.int64), False
    data = features.data
    if len(group) > 1 and isinstance(data, np.ndarray) and abs(data.strides[0]) > abs(data.strides[1]):
        matrix, first = (data, group.start) if is_ready(data) else (data[:, group.start : group.stop], 0)
        for _, *rows in _chunks(sample, comparable(matrix)):
            missing |= kernels.count_columns(*rows, sample.tariff, first, np.array(grids), tables)
    else:
        for j, grid, table in zip(group, grids, tables):
            for _, *rows in _chunks(sample, comparable(features.column(j))):
                missing |= kernels.count_buckets(*rows, sample.tariff, grid, table)
    if missing:
        features.require_complete()
    features.complete |= len(group) == features.d  # masks and times were screened before, and the count saw the rest
    return tables


def _condense(
    sample: Sample, position: int, grid: tuple[float, ...], table: Array, bounds: Array, reach: int
) -> Profile | None:
    """A short profile with the same rules of value `reach` or more as the column's; None if it has none."""
    buckets, column = len(table) // 2, sample.features.column(position)
    live, atoms = np.empty(buckets, bool), np.empty(buckets)
    ranges = kernels.mark_buckets(*bounds, buckets, reach, live, atoms)
    if ranges[3] == 0:
        return None
    exact_to = np.inf if column.dtype.kind == "f" else 2.0**53 - 1  # past it, equal floats may hide unequal x
    marks = sample.tariff, grid, live, ranges, exact_to, table, atoms
    buffer = np.empty(min(len(column), _CHUNK), np.uint32)
    # Past this many rows, sorting them all costs no more. With most buckets live, that is clear early.
    pieces, room = [], len(column) // (4 if 2 * np.count_nonzero(live) < buckets else 32)
    for start, x, labels, weight in _chunks(sample, comparable(column)):
        done = 0
        while done < len(x):
            found, read = kernels.collect_rows(x[done:], labels[done:], weight[done:], *marks, buffer)
            pieces.append(np.add(buffer[:found], start + done, dtype=np.intp))
            done, room = done + read, room - found
            if room < 0:
                return full_profile(sample, position)
    rows = np.concatenate(pieces)
    if not rows.size:
        return None
    profile = profile_of(column[rows], sample.labels[rows], sample.units(rows))
    values = profile.values.astype(_FLOAT, copy=False)
    kernels.restore_pruned(values, grid, live, table, atoms, profile.negative, profile.positive)
    return profile
