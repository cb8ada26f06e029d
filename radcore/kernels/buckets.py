"""Order-preserving buckets that stay even under heavy tails, sentinels and infinities.

The map is linear within one `spread` of a centre and logarithmic beyond, where a float's bits stand in for
its logarithm. Every step is monotone, so a poor choice of grid costs time and never changes a result.
"""

from typing import Any

import numpy as np

from .arrays import Grid, OutFloats
from .compiler import kernel
from .lanes import scratch

_ONE = 0x3FF00000  # the upper half of the bits of 1.0
_FARTHEST = 2.0**30 - 2**21  # the warp of a finite value
_TRIAL_BUCKETS = 128
_SAMPLE = 32


@kernel
def _warp(value: float, centre: float, density: float) -> Any:
    offset = (value - centre) * density
    upper = np.int32(np.float64(offset + np.copysign(1.0, offset)).view(np.int64) >> 32)
    size = np.float32(np.int32((upper & 0x7FFFFFFF) - _ONE))
    return np.copysign(size, np.int32(upper).view(np.float32))


@kernel
def value_outside(bucket: int, side: float, grid: Grid) -> float:
    """A value near `bucket` whose own bucket is lower (side −1) or higher (side +1); else an infinity."""
    place = (bucket + 0.5 + 0.51 * side - grid[3]) / grid[2]
    bits = np.int64(abs(place) if abs(place) < _FARTHEST else _FARTHEST) + _ONE
    size = np.int64(bits << 32).view(np.float64) - 1.0
    value = grid[0] + (-size if place < 0 else size) / grid[1]
    return value if (bucket_of(value, grid) - bucket) * side > 0 else side * np.inf


@kernel
def bucket_of(value: float, grid: Grid) -> Any:
    place = _warp(value, grid[0], grid[1]) * np.float32(grid[2]) + np.float32(grid[3])
    place = place if place > np.float32(0) else np.float32(0)
    return np.int32(place if place < np.float32(grid[4]) else np.float32(grid[4]))


@kernel
def _frame(centre: float, spread: float) -> tuple[float, float]:
    """A finite centre and a positive density, whatever the data proposed."""
    return centre if abs(centre) < np.inf else 0.0, 1 / spread if 1e-300 < spread < np.inf else 1.0


@kernel
def grid_over(low: float, high: float, centre: float, spread: float, buckets: int) -> Grid:
    """A grid that spreads [low, high] over all but the two end buckets."""
    centre, density = _frame(centre, spread)
    first, last = np.float64(_warp(low, centre, density)), np.float64(_warp(high, centre, density))
    stretch = (buckets - 3) / (last - first + 1 if last > first else 1.0)
    return centre, density, stretch, 1.5 - first * stretch, buckets - 1.0


@kernel
def rough_grid(x: Any, buckets: int) -> Grid:
    """A grid about the middle of 16 evenly spaced rows, for when `quick_grid` would be a quarter of the work."""
    low = other_low = np.inf
    high = other_high = -np.inf
    for i in range(8):
        value, other = x[np.uint64(2 * i * x.size >> 4)], x[np.uint64((2 * i + 1) * x.size >> 4)]
        low, high = value if value < low else low, value if value > high else high
        other_low, other_high = other if other < other_low else other_low, other if other > other_high else other_high
    low, high = other_low if other_low > low else low, other_high if other_high < high else high  # drops an outlier
    return *_frame((low + high) / 2, high - low), buckets * 0.65 / 2**20, buckets / 2, buckets - 1.0


@kernel
def _median(a: float, b: float, c: float) -> float:
    low, high = (a, b) if a < b else (b, a)
    return low if c < low else high if c > high else c


@kernel
def quick_grid(x: Any, buckets: int) -> Grid:
    """A grid over the range of some evenly spaced rows, about a median that one outlier cannot move."""
    sample = scratch(_SAMPLE, np.float64)
    low = high = x[0]
    for i in range(_SAMPLE):
        sample[i] = value = x[np.uint64(i * x.size // _SAMPLE)]
        low, high = value if value < low else low, value if value > high else high
    centre = _median(_median(sample[1], sample[13], sample[25]), _median(sample[5], sample[17], sample[29]), sample[9])
    spread = 2 * _median(abs(sample[3] - sample[19]), abs(sample[7] - sample[23]), abs(sample[11] - sample[27]))
    spread = spread if spread > 0 else high - low
    low, high = _median(low, centre - 64 * spread, centre), _median(high, centre + 64 * spread, centre)
    margin = (high - low) / _SAMPLE
    return grid_over(low - margin, high + margin, centre, spread, buckets)


@kernel
def choose_grid(sample: OutFloats, buckets: int) -> Grid:
    """Of a few centres and spreads, the grid that least crowds the distinct values of a sorted sample.

    Overwrites the sample.
    """
    n = 0
    for value in sample:
        if abs(value) < np.inf and (n == 0 or value != sample[n - 1]):
            sample[n] = value
            n += 1
    sample = sample[:n]
    if n == 0:
        return grid_over(0.0, 1.0, 0.0, 1.0, buckets)
    trim = 1 if n > 8 else 0  # a sentinel is one distinct value
    low, middle, high = sample[trim], sample[n // 2], sample[n - 1 - trim]
    counts = scratch(_TRIAL_BUCKETS, np.int64)
    least, chosen = n * n + 1, (middle, high - low)
    for reach in (n, n // 4, n // 64):
        for centre in (middle, 0.0, sample[0], sample[n - 1]):
            spread = _distance_to_nth(sample, centre, min(reach + 1, n - 1))
            grid = grid_over(low, high, centre, spread, _TRIAL_BUCKETS)
            for bucket in range(_TRIAL_BUCKETS):
                counts[bucket] = 0
            collisions = 0
            for value in sample:
                bucket = bucket_of(value, grid)
                collisions += counts[bucket]
                counts[bucket] += 1
            if collisions < least:
                least, chosen = collisions, (centre, spread)
            if least * _TRIAL_BUCKETS <= 0.75 * n * n:  # within 1.5 times an even spread
                return grid_over(low, high, chosen[0], chosen[1], buckets)
    return grid_over(low, high, chosen[0], chosen[1], buckets)


@kernel
def _distance_to_nth(sample: Any, centre: float, nth: int) -> float:
    """How far from `centre` one must reach to hold nth + 1 of the sorted sample."""
    reach = np.inf
    for i in range(sample.size - nth):
        reach = min(reach, max(centre - sample[i], sample[i + nth] - centre))
    return reach
