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
def count_run(value: int, rows: int, tariff: Tariff) -> tuple[int, int]:
    """(fp, tp) among so many rows of one unit each, whose gains sum to `value`."""
    fp = np.int64((np.uint64(rows * tariff[3]) - np.uint64(value)) // np.uint64(tariff[2] + tariff[3]))
    return fp, rows - fp


@kernel
def _scale_for(total: float) -> float:
    """The largest power of two that keeps `total` within the room."""
    return math.ldexp(1.0, min(62 - math.frexp(total)[1], 1000))


@kernel
def _scale_for_rows(peak: int, rows: int) -> float:
    """The same for any total of `rows` values, the largest of which has the bits `peak`."""
    return _scale_for(np.int64(peak).view(np.float64)) / 2.0 ** math.frexp(float(rows))[1]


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
def all_positive(weight: Floats) -> bool:
    """Whether every weight is finite and above zero."""
    good = True
    for i in range(weight.size):
        good &= (weight[i] > 0) & (weight[i] < np.inf)
    return good


@kernel
def _class_scales(labels: Any, weight: Any) -> tuple[float, float]:
    """For each label, a grid on which its weights add up exactly."""
    peak_negative = peak_positive = rows = positives = 0
    for i in range(labels.size):
        bits, mask = np.float64(abs(weight[i])).view(np.int64), -np.int64(labels[i])  # ordered as floats are
        peak_negative = bits & ~mask if bits & ~mask > peak_negative else peak_negative
        peak_positive = bits & mask if bits & mask > peak_positive else peak_positive
        rows, positives = rows + (bits > 0), positives + (bits & mask > 0)
    return _scale_for_rows(peak_negative, rows - positives), _scale_for_rows(peak_positive, positives)


@kernel
def _class_weights(labels: Any, weight: Any) -> tuple[float, float, float]:
    """Each label's total weight, whatever the row order, and a power of two that divides every weight.

    The divisor is 0 if there is none on the grids.
    """
    negative = positive = negative_digits = positive_digits = rounded = 0
    if weight.size == 0:
        for i in range(labels.size):
            positive += np.int64(labels[i])
        return float(labels.size - positive), float(positive), 1.0
    scale_negative, scale_positive = _class_scales(labels, weight)
    for i in range(labels.size):
        scale, mask = scale_positive if labels[i] else scale_negative, -np.int64(labels[i])
        whole = units(weight[i], scale)
        negative, negative_digits = negative + (whole & ~mask), negative_digits | (whole & ~mask)
        positive, positive_digits = positive + (whole & mask), positive_digits | (whole & mask)
        rounded |= np.int64(whole != weight[i] * scale)
    step = min(_step(negative_digits, scale_negative), _step(positive_digits, scale_positive))
    return negative / scale_negative, positive / scale_positive, 0.0 if rounded else step


@kernel
def _step(digits: int, scale: float) -> float:
    return 2.0 ** lowest_bit(digits) / scale if digits else np.inf


@kernel
def choose_tariff(labels: Flags, weight: Floats, cost_fp: float, cost_fn: float, balanced: bool) -> Tariff:
    """The tariff for one problem. An empty `weight` means one for every row.

    A scale of 0 reports that `balanced` lacks a class, and NaN that the total weight overflows.
    """
    return _tariff_for(*_class_weights(labels, weight), cost_fp, cost_fn, balanced)


@kernel
def _tariff_for(
    negative: float, positive: float, step: float, cost_fp: float, cost_fn: float, balanced: bool
) -> Tariff:
    total = negative + positive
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
    """`choose_tariff` for each problem i, whose labels and weights are rows index[1, i] and index[2, i]."""
    weights = 0.0, 0.0, 0.0
    for i in range(index.shape[1]):
        if i == 0 or index[1, i] != index[1, i - 1] or index[2, i] != index[2, i - 1]:
            weights = _class_weights(labels[index[1, i]], weight[index[2, i]])
        tariff = _tariff_for(*weights, costs[0, i], costs[1, i], balanced)
        scales[0, i], scales[1, i], prices[0, i], prices[1, i] = tariff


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
    if not np.int64(peak).view(np.float64) < np.inf:
        return 0.0
    scale = _scale_for_rows(peak, gains.size)
    for i in range(gains.size):
        whole = units(abs(gains[i]), scale)
        out[i] = -whole if gains[i] < 0 else whole
    return scale


@kernel
def round_gain_rows(gains: Floats2, out: OutInts2, scales: OutFloats) -> None:
    for row in range(gains.shape[0]):
        scales[row] = round_gains(gains[row], out[row])
