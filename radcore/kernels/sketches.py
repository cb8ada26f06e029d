"""The sum, lowest and highest point of every leg of 512 random walks at once.

A line holds one row's sign in every draw, a bit for each. A number is a list of lines, its binary digits from the
lowest, so arithmetic is plain bit operations. A leg of 2ᵏ − 1 steps is two shorter legs about a middle step, and
all that is known of it fits k digits.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np

from .arrays import BUNDLE, LANES, LEG, SKETCH
from .circuits import Line, Lines, circuit, gate
from .compiler import kernel
from .lanes import load, prefetch, scratch, splat, store
from .walks import step_of

Number = list[Line]

_QUARTER = (LEG + 1) // 4  # with the middle step that follows it
_DIGITS = LEG.bit_length() - 2  # of a quarter's measures
_HELD = 4 * 3 * _DIGITS * LANES  # bytes for the three measures of each quarter
_CACHED = 2**12  # rows whose lines stay near the core


class Measures(NamedTuple):
    """Of a walk: its steps up, and how far it goes below and above its start."""

    ups: Number
    depth: Number
    peak: Number


_parity = gate(lambda a, b, c: a ^ b ^ c)
_majority = gate(lambda a, b, c: (a ^ b) & (a ^ c) ^ a)
_choice = gate(lambda mask, chosen, other: other ^ (chosen ^ other) & mask)
_odd_peak = gate(lambda a, b, c: (a | b & c) ^ (a & b & ~c))  # of three steps


def _add(first: Number, second: Number, carry: Line) -> Number:
    """One digit longer than `first`. `second` may be the shorter."""
    digits = []
    for a, b in zip(first, second):
        digits.append(_parity(a, b, carry))
        carry = _majority(a, b, carry)
    for a in first[len(second) :]:
        digits.append(a ^ carry)
        carry = a & carry
    return [*digits, carry]


def _joint_peak(first: Number, ups: Number, middle: Line, second: Number) -> Number:
    """The peak of two legs about a middle step, from the peak of each and the steps up in the first."""
    # The second peak lies at second + 2·(ups + middle) − 2ᵏ. The two top digits of that sum say what is left of it.
    *digits, above_start, above_any = second[0], *_add(ups, second[1:], middle)
    higher = digits[0] & ~first[0]
    for a, b in zip(digits[1:], first[1:]):
        higher = _majority(a, ~b, higher)
    higher = above_any | above_start & higher
    return [*(_choice(higher, a, b) for a, b in zip(digits, first)), above_any]


def _join(first: Measures, middle: Line, second: Measures) -> Measures:
    ups, downs = first.ups, [~digit for digit in first.ups]
    depth = _joint_peak(first.depth, downs, ~middle, second.depth)
    peak = _joint_peak(first.peak, ups, middle, second.peak)
    return Measures(_add(ups, second.ups, middle), depth, peak)


def _measure(bundle: Any, rows: Any, start: int, size: int) -> Measures:
    if size == 3:
        a, b, c = (bundle[rows[start + i]] for i in range(3))
        return Measures(_add([a], [b], c), [_odd_peak(~a, ~b, ~c), ~(a | b)], [_odd_peak(a, b, c), a & b])
    half = size // 2
    first, second = (_measure(bundle, rows, at, half) for at in (start, start + half + 1))
    return _join(first, bundle[rows[start + half]], second)


def _spread(number: Number) -> list[Line]:
    """Eight digits as bytes, a line for each bit of a byte: every 8 × 8 square is transposed by swapping corners."""
    lines = list(number)
    for distance, mask in ((4, 0x0F0F0F0F0F0F0F0F), (2, 0x3333333333333333), (1, 0x5555555555555555)):
        for i in (i for i in range(BUNDLE) if not i & distance):
            change = (lines[i] >> distance ^ lines[i + distance]) & mask
            lines[i], lines[i + distance] = lines[i] ^ change << distance, lines[i + distance] ^ change
    return lines


@circuit
def _measure_quarter(bundle: Lines, rows: Any, held: Lines) -> None:
    """A whole leg in one circuit would be too much code for the processor to keep decoded."""
    for place, digit in enumerate(itertools.chain(*_measure(bundle, rows, 0, _QUARTER - 1))):
        held[place] = digit


@circuit
def _join_quarters(bundle: Lines, rows: Any, held: Lines, sketches: Lines, first: int, step: int) -> None:
    digits = (held[place] for place in itertools.count())
    a, b, c, d = (Measures(*([next(digits) for _ in range(_DIGITS)] for _ in Measures._fields)) for _ in range(4))
    ab, bc, cd = (bundle[rows[i]] for i in range(_QUARTER - 1, LEG, _QUARTER))
    ups, depth, peak = _join(_join(a, ab, b), bc, _join(c, cd, d))
    zero = ups[0] & 0
    total = [~zero, *ups[:-1], ~ups[-1]]  # 2·ups + 1 − 128, in two's complement
    for part, number in enumerate((total, [*depth, zero], [*peak, zero])):
        for bit, line in enumerate(_spread(number)):
            sketches[first + step * bit + part] = line


@kernel
def sketch_legs(bundle: Any, order: Any, sketches: Any) -> None:
    """For each leg of each column in turn, append its sum, and how far it goes below and above its start, ties or
    not. sketches[b] gets the walks at bit b of each byte of a line. `bundle` has a spare line at its end.
    """
    padded, held, at, m = scratch(LEG, np.uint32), scratch(_HELD, np.int8), 0, order.shape[1]
    for column in range(order.shape[0]):
        for start in range(0, m, LEG):
            rows, spare = order[column, start:], max(start + LEG - m, 0)
            if spare:
                _pad(rows, bundle, m, padded)
            steps = padded if spare else rows
            for quarter in range(4):
                for i in range(_QUARTER if m > _CACHED and start + 2 * LEG < m else 0):
                    prefetch(bundle, np.int64(rows[np.uint64(LEG + quarter * _QUARTER + i)]) * LANES)
                _measure_quarter(bundle, steps[quarter * _QUARTER :], held[quarter * _HELD // 4 :])
            _join_quarters(bundle, steps, held, sketches, at // LANES, sketches.shape[1] // LANES)
            for bit in range(BUNDLE * (spare & 1)):  # the padding left the last step undone
                store(sketches[bit], at, load(sketches[bit], at) + step_of(bundle, bit, rows[-1]))
            at += SKETCH


@kernel
def _pad(rows: Any, bundle: Any, m: int, padded: Any) -> None:
    """Fill a short leg by undoing and redoing its last step, which reaches no new point. Line m undoes it."""
    last = np.int64(rows[-1])
    store(bundle, m * LANES, load(bundle, last * LANES) ^ splat(np.int8(-1)))
    for i in range(LEG):
        padded[i] = last if (i - rows.size) & 1 else m
    for i in range(rows.size):
        padded[i] = rows[i]
