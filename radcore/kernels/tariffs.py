"""Weights, costs and gains as integers whose sums are exact and stay below 2⁶³."""

import math
from typing import Any

import numpy as np

from .arrays import Flags, Flags2, Floats, Floats2, Ints2, OutFloats, OutFloats2, OutInts, OutInts2, Tariff
from .compiler import kernel
from .lanes import lowest_bit

_ROOM = 2.0**62
_SIMPLE_PRICE = 1024  # a cost ratio this simple is kept exact even if the grid must coarsen for it


@kernel
def units(weight: float, scale: float) -> Any:
    """A weight on the grid. No positive weight vanishes."""
    whole = np.int64(np.rint(weight * scale))
    return whole + np.int64((whole == 0) & (weight > 0))


@kernel
def _scale_for(total: float) -> float:
    """The largest power of two that keeps `total` within the room."""
    return math.ldexp(1.0, min(62 - math.frexp(total)[1], 1000))


@kernel
def _simplest_ratio(first: float, second: float, limit: float) -> tuple[int, int]:
    """The simplest integers up to `limit` in the ratio first : second, to within rounding."""
    large, small = max(first, second), min(first, second)
    if small == 0:
        return int(first > 0), int(second > 0)
    ratio = small / large
    top, bottom = np.int64(ratio * _ROOM), np.int64(_ROOM)
    p, q, last_p, last_q = 0, 1, 1, 0
    while top and abs(p - ratio * q) > 2.0**-51 * p:
        step = bottom // top
        if float(step) * q + last_q > limit:
            break
        top, bottom = bottom - step * top, top
        p, q, last_p, last_q = step * p + last_p, step * q + last_q, p, q
    if p == 0:  # the cheaper error can only break ties
        p, q = 1, int(limit)
    return (p, q) if first < second else (q, p)


@kernel
def _class_weight(labels: Any, weight: Any, label: bool) -> tuple[float, float]:
    """One label's total weight, whatever the row order, and a power of two that divides its weights.

    The divisor is 0 if there is none on the grid.
    """
    count = peak = 0
    if weight.size == 0:
        for i in range(labels.size):
            count += int(labels[i] == label)
        return float(count), 1.0
    for i in range(labels.size):
        bits = np.float64(weight[i]).view(np.int64) & -np.int64(labels[i] == label)  # ordered as floats are
        peak = bits if bits > peak else peak
        count += int(bits > 0)
    if count == 0:
        return 0.0, np.inf
    scale = _scale_for(np.int64(peak).view(np.float64)) / 2.0 ** math.frexp(float(count))[1]
    total = digits = rounded = 0
    for i in range(labels.size):
        mass = weight[i] * np.float64(labels[i] == label)  # a conditional load would be far slower
        whole = units(mass, scale)
        total += whole
        digits |= whole
        rounded |= int(whole != mass * scale)
    return total / scale, 0.0 if rounded else 2.0 ** lowest_bit(digits) / scale


@kernel
def choose_tariff(labels: Flags, weight: Floats, cost_fp: float, cost_fn: float, balanced: bool) -> Tariff:
    """The tariff for one problem. An empty `weight` means one for every row.

    A scale of 0 reports that `balanced` lacks a class, and NaN that the total weight overflows.
    """
    negative, step = _class_weight(labels, weight, False)
    positive, other_step = _class_weight(labels, weight, True)
    total, step = negative + positive, min(step, other_step)
    if total == np.inf:
        return np.nan, np.nan, 1, 1
    if total == 0 or (balanced and min(negative, positive) == 0):
        return 0.0, 0.0, 1, 1
    limit = min(_ROOM * (step / total), 2.0**52) if step > 2.0**-1000 else 0.0
    if limit >= total / max(step, 2.0**-1000):  # whole weights, with room for prices finer than any trade
        price_fp, price_fn = _simplest_ratio(cost_fp, cost_fn, limit)
        if balanced:
            both = price_fp * (positive / step), price_fn * (negative / step)
            exact = max(both) <= limit
            price_fp, price_fn = (int(both[0]), int(both[1])) if exact else _simplest_ratio(*both, limit)
        return 1 / step, 1 / step, price_fp, price_fn
    dearer = max(cost_fp, cost_fn)
    share_fp, share_fn = cost_fp / dearer, cost_fn / dearer
    rate_fp, rate_fn = share_fp, share_fn
    if balanced:
        rate_fp, rate_fn = share_fp * (positive / total), share_fn * (negative / total)
    price_fp, price_fn = _simplest_ratio(rate_fp, rate_fn, 2.0**52)
    if max(price_fp, price_fn) <= _SIMPLE_PRICE and (min(price_fp, price_fn) > 0 or min(share_fp, share_fn) == 0):
        scale = _scale_for(total) / 2.0 ** math.frexp(float(max(price_fp, price_fn) - 1))[1]
        return scale, scale, price_fp, price_fn
    # Otherwise the costs go into the scales. The floors keep those finite and above zero.
    if balanced:
        scale_fp, scale_fn = _ROOM / 2 / max(negative, 2.0**-950), _ROOM / 2 / max(positive, 2.0**-950)
    else:
        scale_fp = scale_fn = _scale_for(total)
    return max(share_fp * scale_fp, 2.0**-1070), max(share_fn * scale_fn, 2.0**-1070), 1, 1


@kernel
def choose_tariffs(
    labels: Flags2, weight: Floats2, index: Ints2, costs: Floats2, balanced: bool,
    scales: OutFloats2, prices: OutInts2,
) -> None:  # fmt: skip
    """`choose_tariff` for each problem i, whose labels and weights are rows index[i, 1] and index[i, 2]."""
    for i in range(index.shape[0]):
        tariff = choose_tariff(labels[index[i, 1]], weight[index[i, 2]], costs[i, 0], costs[i, 1], balanced)
        scales[i, 0], scales[i, 1], prices[i, 0], prices[i, 1] = tariff


@kernel
def row_units(labels: Flags, weight: Floats, tariff: Tariff, out: OutInts) -> None:
    """Each weight on the grid."""
    for i in range(labels.size):
        out[i] = units(weight[i], tariff[1] if labels[i] else tariff[0])


@kernel
def round_gains(gains: Floats, out: OutInts) -> float:
    """Write the gains, times the returned power of two, to `out` as integers. O(m).

    The grid depends on the largest gain and the number of rows alone: its step is below m · max|gain| / 2⁶⁰.
    Returns 0 if a gain is not finite.
    """
    peak = 0
    for i in range(gains.size):
        bits = np.float64(abs(gains[i])).view(np.int64)
        peak = bits if bits > peak else peak
    largest = np.int64(peak).view(np.float64)
    if not largest < np.inf:
        return 0.0
    scale = _scale_for(largest) / 2.0 ** math.frexp(float(gains.size))[1]
    for i in range(gains.size):
        whole = units(abs(gains[i]), scale)
        out[i] = -whole if gains[i] < 0 else whole
    return scale


@kernel
def round_gain_rows(gains: Floats2, out: OutInts2, scales: OutFloats) -> None:
    for row in range(gains.shape[0]):
        scales[row] = round_gains(gains[row], out[row])
