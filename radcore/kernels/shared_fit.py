"""Many problems that share one sorted x. A line holds a row's gain in eight of them."""

from typing import Any

import numpy as np

from .arrays import LINE, Bytes2, OutInts, Rows2, Solution, Tariff
from .batches import Outputs, Problems, core_shape, problem_at, record, value_to_reach
from .circuits import Lines, circuit
from .compiler import kernel
from .lane_scans import STATE, advance, best_in_lane, restart
from .lanes import scratch, transpose
from .maximisers import about
from .tariffs import count_run, units

_CHUNK = 264  # rows staged at once; not a power of two, whose multiples would share cache sets
_STAGED = LINE * _CHUNK
_TWO_LINES = 2 * LINE


@kernel
def fit_shared(
    start: int, stop: int, problems: Problems, shape: int, solutions: Outputs,
    order: Rows2, ends: Bytes2, gains: OutInts,
) -> None:  # fmt: skip
    """Solve the problems in [start, stop). `gains` is workspace: a line for each row, rounded up to eight rows."""
    state, totals = scratch(STATE, np.int64), scratch(_TWO_LINES, np.int64)
    for first in range(start, stop, LINE):
        _fill_gains(problems, first, stop, gains, totals)
        for column in range(order.shape[0]):
            _scan(gains, order[column], ends[column], state)
            for lane in range(min(LINE, stop - first)):
                x, labels, weight, tariff = problem_at(problems, first + lane, column)
                run = best_in_lane(state, lane, shape)
                if run[0] >= value_to_reach(solutions, first + lane, column, tariff):
                    found = _solution(x, order[column], labels, weight, tariff, run, totals[lane], totals[LINE + lane])
                    record(solutions, first + lane, column, found)


@kernel
def _fill_gains(problems: Problems, first: int, stop: int, gains: Any, totals: Any) -> None:
    """For eight problems from `first` on. `totals` gets a line of the units of negatives, and one of positives."""
    staged, m = scratch(_STAGED, np.int64), core_shape(problems)[0]
    for i in range(_TWO_LINES):
        totals[i] = 0
    for start in range(0, m, _CHUNK):
        for lane in range(LINE):
            _, labels, weight, tariff = problem_at(problems, min(first + lane, stop - 1), 0)
            rows, own = slice(start, start + _CHUNK), staged[lane * _CHUNK :]
            total, positives = _stage(labels[rows], weight[rows], tariff, own)
            totals[lane] += total - positives
            totals[LINE + lane] += positives
        for row in range(0, min(_CHUNK, m - start), LINE):
            transpose(staged, row, _CHUNK, gains, (start + row) * LINE, LINE)


@kernel
def _stage(labels: Any, weight: Any, tariff: Tariff, gains: Any) -> tuple[int, int]:
    """Each row's gain. Returns the units of all rows and of the positives."""
    total = positives = 0
    if weight.size == 0:
        for i in range(labels.size):
            gains[i] = tariff[3] if labels[i] else -tariff[2]
            positives += np.int64(labels[i])
        return labels.size, positives
    for i in range(weight.size):
        mass = units(weight[i], tariff[1] if labels[i] else tariff[0])
        gains[i] = mass * (tariff[3] if labels[i] else -tariff[2])
        total, positives = total + mass, positives + (mass if labels[i] else 0)
    return total, positives


@circuit
def _scan_rows(gains: Lines, rows: Any, ends: Any, masks: Lines, state: Lines) -> None:
    """`masks` is a line of zeros and a line of ones, so that a flag becomes a mask without a branch."""
    advance(state, ((gains[rows[i]], masks[ends[i]] > 0) for i in range(LINE)))


@kernel
def _scan(gains: Any, order: Any, ends: Any, state: Any) -> None:
    masks, rows, cuts = scratch(_TWO_LINES, np.int64), scratch(LINE, np.uint32), scratch(LINE, np.int8)
    whole = (order.size - 1) // LINE * LINE
    for i in range(LINE):  # the last rows are padded with ones that no cut follows
        masks[i], masks[LINE + i] = 0, 1
        rows[i], cuts[i] = (order[whole + i], ends[whole + i]) if whole + i < order.size else (order[0], np.int8(0))
    restart(state)
    for start in range(0, whole, LINE):
        _scan_rows(gains, order[start:], ends[start:], masks, state)
    _scan_rows(gains, rows, cuts, masks, state)


@kernel
def _solution(
    x: Any, order: Any, labels: Any, weight: Any, tariff: Tariff, run: Any, negatives: int, positives: int
) -> Solution:
    (value, start, stop), m = run, x.size
    _, inside_start, inside_stop, _ = about(start, stop, m)
    first, last = x[order[inside_start]], x[order[inside_stop]]
    if weight.size == 0 or stop == 0:
        fp, tp = count_run(value, stop - start, tariff)
    else:
        fp = tp = 0
        for i in range(m):
            mass = units(weight[i], tariff[1] if labels[i] else tariff[0]) if (first <= x[i]) & (x[i] <= last) else 0
            fp, tp = fp + (0 if labels[i] else mass), tp + (mass if labels[i] else 0)
        while start and weight[order[start - 1]] == 0:  # a row without weight is no neighbour
            start -= 1
        while stop < m and weight[order[stop]] == 0:
            stop += 1
    before, _, _, after = about(start, stop, m)
    return start, stop, m, fp, tp, negatives, positives, x[order[before]], first, last, x[order[after]]
