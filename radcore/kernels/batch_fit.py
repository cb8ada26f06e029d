"""Many short problems, each with its own x.

Up to TINY rows, eight columns are sorted and scanned at once, without a branch that depends on the data. A row is
then one integer key: its value, with a bit of the exponent squeezed out, and its label.
"""

from typing import Any

import numpy as np

from .arrays import FLOAT_FLIP, LINE, TINY, Solution, Tariff
from .batches import Outputs, Problems, core_shape, given_up, problem_at, record, value_to_reach, worth
from .circuits import Lines, circuit, where
from .compiler import kernel
from .lane_scans import STATE, advance, best_in_lane, restart
from .lanes import prefetch, scratch, transpose
from .maximisers import about
from .networks import BLOCK, sort_lanes
from .small_fit import fit_small
from .tariffs import count_run

_STAGED = LINE * TINY
_KEYS = _STAGED + LINE  # the scan looks one line ahead
_GAINS = 2 * LINE  # a line for the gain of a negative, and one for a positive
_LEAST = 512 << 52  # the bits of 2⁻⁵¹¹; a key holds zero, and sizes from there to nearly 2⁵¹³
_SPAN = 2**62 - 1
_NO_ROW = 2**63 - 1


@kernel
def fit_batch(start: int, stop: int, problems: Problems, shape: int, solutions: Outputs) -> None:
    """Solve the problems in [start, stop). One that `fit_small` gives up is left with no groups."""
    staged, keys, state = scratch(_STAGED, np.int64), scratch(_KEYS, np.int64), scratch(STATE, np.int64)
    gains, rows, positives = scratch(_GAINS, np.int64), scratch(LINE, np.int64), scratch(LINE, np.int64)
    m, d = core_shape(problems)
    for first in range(start, stop, LINE):
        for column in range(d):
            if m <= TINY:
                for lane in range(LINE):
                    x, labels, weight, tariff = problem_at(problems, min(first + lane, stop - 1), column)
                    for ahead in range(LINE * d * m, (LINE * d + 1) * m, LINE):  # likely this lane's next problem
                        prefetch(x, ahead)
                    rows[lane], positives[lane] = _stage(x, labels, weight, tariff, staged[lane * TINY :])
                    gains[lane], gains[LINE + lane] = -tariff[2], tariff[3]
                _sort_and_scan(staged, m, gains, keys, state)
            for lane in range(min(LINE, stop - first)):
                if column and given_up(solutions, first + lane):
                    continue
                x, labels, weight, tariff = problem_at(problems, first + lane, column)
                floor = value_to_reach(solutions, first + lane, column, tariff)
                if m <= TINY and rows[lane]:
                    found = _solution(keys, state, lane, rows[lane], positives[lane], tariff, shape)
                else:
                    found = fit_small(x, labels, weight, tariff, shape, floor)
                if worth(found[3], found[4], tariff) >= floor or found[2] == 0:
                    record(solutions, first + lane, column, found)


@kernel
def _stage(x: Any, labels: Any, weight: Any, tariff: Tariff, keys: Any) -> tuple[int, int]:
    """Fill whole blocks of keys, and count the rows and the positives.

    It counts no rows unless each value fits a key, and each weight is one unit or none.
    """
    rows, positives, unfit = x.size, 0, False
    for i in range(BLOCK):
        keys[np.uint64((x.size - 1) // BLOCK * BLOCK + i)] = _NO_ROW
    for i in range(x.size):
        bits = np.float64(x[i]).view(np.int64)
        nonzero = (bits & FLOAT_FLIP) != 0
        size = (bits & FLOAT_FLIP) - _LEAST if nonzero else 0
        unfit |= nonzero & ((size <= 0) | (size >= _SPAN))
        keys[i] = (-size if bits < 0 else size) << 1 | np.int64(labels[i])
        positives += np.int64(labels[i])
    for i in range(weight.size):
        absent = weight[i] == 0
        keys[i] = _NO_ROW if absent else keys[i]
        rows, positives = rows - absent, positives - (absent & labels[i])
        unfit |= (not absent) & ((weight[i] * tariff[0] != 1) | (weight[i] * tariff[1] != 1))
    return 0 if unfit else rows, positives


@kernel
def _value_at(keys: Any, place: int) -> float:
    key = keys[np.uint64(place * LINE)] >> 1
    size = np.int64(abs(key) + _LEAST if key else 0).view(np.float64)
    return -size if key < 0 else size


@circuit
def _scan_keys(keys: Lines, first: int, gains: Lines, state: Lines) -> None:
    pairs = ((keys[first + i], keys[first + i + 1]) for i in range(BLOCK))
    advance(state, ((where((key & 1) > 0, gains[1], gains[0]), (key | 1) < after) for key, after in pairs))


@kernel
def _sort_and_scan(staged: Any, m: int, gains: Any, keys: Any, state: Any) -> None:
    blocks = (m + BLOCK - 1) // BLOCK
    for block in range(blocks):
        transpose(staged, block * BLOCK, TINY, keys, block * BLOCK * LINE, LINE)
    for lane in range(LINE):
        keys[blocks * BLOCK * LINE + lane] = _NO_ROW
    sort_lanes(keys, blocks)
    restart(state)
    for block in range(blocks):
        _scan_keys(keys, block * BLOCK, gains, state)


@kernel
def _solution(keys: Any, state: Any, lane: int, rows: int, positives: int, tariff: Tariff, shape: int) -> Solution:
    value, start, stop = best_in_lane(state, lane, shape)
    fp, tp = count_run(value, stop - start, tariff)
    (a, b, c, d), own = about(start, stop, rows), keys[lane:]
    before, first, last, after = _value_at(own, a), _value_at(own, b), _value_at(own, c), _value_at(own, d)
    return start, stop, rows, fp, tp, rows - positives, positives, before, first, last, after
