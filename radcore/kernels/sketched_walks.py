"""The best threshold for many draws, from the sketch of each leg.

A sketch is exact unless ties hide some of its points. A leg with ties is walked only if it could hold a supremum.
"""

from typing import Any

import numpy as np

from .arrays import BUNDLE, LANES, LEG, SKETCH, Bytes2, Flags2, OutBytes, OutBytes2, OutInts, OutWords, Rows2
from .compiler import kernel
from .lanes import compare, load, maximum, minimum, scratch, splat, store, widen
from .signs import draw_bundle
from .sketches import sketch_legs
from .walks import best_cut, walk_leg

_DRAWS = BUNDLE * LANES


@kernel
def walk_bundles(
    seed: int, first_block: int, order: Rows2, ends: Flags2, cuts: Bytes2, shape: int,
    words: OutWords, bundle: OutBytes, sketches: OutBytes2, out: OutInts,
) -> None:  # fmt: skip
    """`walk_columns` on the draws from `first_block` on, for thresholds and whole bundles.

    `words` and `bundle` are one workspace of m + 1 lines. A row of `sketches` has room for some whole columns.
    """
    best, step = scratch(_DRAWS, np.int32), sketches.shape[1] // (cuts.shape[1] * SKETCH)
    for start in range(0, out.size, _DRAWS):
        draw_bundle(seed, first_block + start // LANES, order.shape[1], words)
        for draw in range(_DRAWS):
            best[draw] = 0
        for first in range(0, order.shape[0], step):
            part = order[first : first + step], ends[first : first + step], cuts[first : first + step]
            sketch_legs(bundle, part[0], sketches)
            for bit in range(BUNDLE):
                store(best, bit * LANES, _improve(load(best, bit * LANES), bundle, bit, sketches[bit], *part, shape))
        for lane in range(LANES):
            for bit in range(BUNDLE):
                out[start + BUNDLE * lane + bit] = best[bit * LANES + lane]


@kernel
def _improve(best: Any, bundle: Any, bit: int, sketch: Any, order: Any, ends: Any, cuts: Any, shape: int) -> Any:
    """`best`, raised to the best threshold on these columns."""
    hope, end, tied, legs = scratch(LANES, np.int32), splat(np.int32(0)), False, cuts.shape[1]
    for column in range(order.shape[0]):
        low, high, end, hidden = _surely_reached(sketch[column * legs * SKETCH :], ends[column], cuts[column])
        best, tied = best_cut(best, low, high, end, shape), tied | hidden
    for column in range(order.shape[0] if tied else 0):
        total = splat(np.int32(0))
        for leg in range(legs):
            run, dip, peak = _read(sketch, column * legs + leg)
            if cuts[column, leg] and not _is_exact(ends[column], cuts[column], leg):
                store(hope, 0, best_cut(best, total + widen(dip), total + widen(peak), end, shape) - best)
                if compare(hope, 0, ">=", np.int32(1)):
                    _, dip, peak, _ = walk_leg(bundle, bit, order[column], ends[column], leg, cuts[column, leg], None)
                    best = best_cut(best, total + widen(dip), total + widen(peak), end, shape)
            total = total + widen(run)
    return best


@kernel
def _read(sketch: Any, leg: int) -> Any:
    """The leg's sum, lowest and highest point."""
    at = leg * SKETCH
    return load(sketch, at), splat(np.int8(0)) - load(sketch, at + LANES), load(sketch, at + 2 * LANES)


@kernel
def _is_exact(ends: Any, cuts: Any, leg: int) -> bool:
    """Whether a cut may fall at every point of the leg, its start too."""
    return cuts[leg] == min(LEG, ends.size - leg * LEG) and (leg == 0 or ends[leg * LEG - 1])


@kernel
def _surely_reached(sketch: Any, ends: Any, cuts: Any) -> Any:
    """A low and a high level that the walk reaches at cuts, its end, and whether it could reach further."""
    total = low = high = splat(np.int32(0))
    hidden = False
    for leg in range(cuts.size):
        run, dip, peak = _read(sketch, leg)
        if _is_exact(ends, cuts, leg):
            low, high = minimum(low, total + widen(dip)), maximum(high, total + widen(peak))
        elif cuts[leg]:  # some cut lies within the leg's range
            low, high, hidden = minimum(low, total + widen(peak)), maximum(high, total + widen(dip)), True
        total = total + widen(run)
    return low, high, total, hidden
