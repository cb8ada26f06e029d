"""Unions of intervals, for every number of intervals at once.

The running sum of the gains has valleys and peaks. One pass with a stack pairs them so that the k tallest
pairs, leftmost first among equals, are the end points of the best union of k intervals.
"""

from typing import Any

from .arrays import Ints, OutInts, OutInts2
from .compiler import kernel


@kernel
def pair_extremes(gains: Ints, levels: OutInts, stack: OutInts2, heights: OutInts, pairs: OutInts2) -> int:
    """Fill `heights` and `pairs` (left cut, right cut), and return their number.

    For n sorted and grouped gains, `levels` needs n + 1 items and the other arrays n // 2 + 1 rows.
    """
    n = gains.size
    levels[0] = 0
    for i in range(n):
        levels[i + 1] = levels[i] + gains[i]
    found = depth = at = 0
    while True:
        while at < n and gains[at] <= 0:
            at += 1
        valley = peak = at
        while at < n and gains[at] >= 0:
            at += 1
            peak = at if gains[at - 1] > 0 else peak
        # A rise is complete once the sum is back at its foot, or the gains run out.
        while depth and (valley == n or levels[valley] <= levels[stack[depth - 1, 0]]):
            depth -= 1
            found = _record(levels, stack[depth, 0], stack[depth, 1], heights, pairs, found)
        if valley == n:
            return found
        # A higher peak absorbs the rise before it, and the dip between them becomes a pair.
        while depth and levels[peak] > levels[stack[depth - 1, 1]]:
            depth -= 1
            found = _record(levels, stack[depth, 1], valley, heights, pairs, found)
            valley = stack[depth, 0]
        stack[depth, 0], stack[depth, 1] = valley, peak
        depth += 1


@kernel
def _record(levels: Any, left: int, right: int, heights: Any, pairs: Any, found: int) -> int:
    heights[found] = abs(levels[right] - levels[left])
    pairs[found, 0], pairs[found, 1] = left, right
    return found + 1


@kernel
def keep_tallest(heights: OutInts, pairs: OutInts2, found: int, k: int) -> int:
    """Move the k tallest of `found` pairs to the front, in no order, and return how many there are."""
    k = min(k, found)
    for root in range(k // 2 - 1, -1, -1):
        _sift(heights, pairs, root, k)
    for i in range(k, found):
        if _taller(heights, pairs, i, 0):
            _swap(heights, pairs, i, 0)
            _sift(heights, pairs, 0, k)
    return k


@kernel
def _taller(heights: Any, pairs: Any, i: int, j: int) -> bool:
    return heights[i] > heights[j] or (heights[i] == heights[j] and pairs[i, 0] < pairs[j, 0])


@kernel
def _swap(heights: Any, pairs: Any, i: int, j: int) -> None:
    heights[i], heights[j] = heights[j], heights[i]
    for side in range(2):
        pairs[i, side], pairs[j, side] = pairs[j, side], pairs[i, side]


@kernel
def _sift(heights: Any, pairs: Any, root: int, size: int) -> None:
    """Restore a heap that has its shortest pair on top."""
    while 2 * root + 1 < size:
        child = 2 * root + 1
        if child + 1 < size and _taller(heights, pairs, child, child + 1):
            child += 1
        if _taller(heights, pairs, child, root):
            return
        _swap(heights, pairs, root, child)
        root = child
