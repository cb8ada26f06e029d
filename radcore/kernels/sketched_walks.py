"""The best stump for many draws, walking only the legs whose sketch could hold a supremum."""

from typing import Any

import numpy as np

from .arrays import LANES, LEG, SKETCH, STRIDE, Bytes2, Flags2, OutInts2, Rows2, Words2
from .compiler import kernel
from .lanes import compare, load, maximum, minimum, scratch, splat, store, widen
from .walks import walk_leg, write_lanes

_UNSEEN = STRIDE // 2  # how far a walk can stray beyond both ends of a stride


@kernel
def walk_sketched(words: Words2, order: Rows2, ends: Flags2, cuts: Bytes2, sketches: Bytes2, out: OutInts2) -> None:
    """Raise `out` to the best stump on these columns."""
    held, legs = scratch(LANES, np.int32), cuts.shape[1]
    for block in range(words.shape[0]):
        for lane in range(LANES):
            held[lane] = out[block, lane]
        best, end = load(held, 0), splat(np.int32(0))
        for column in range(order.shape[0]):
            surely, end = _surely_reached(sketches[block, column * legs * SKETCH :], ends[column], cuts[column])
            best = maximum(best, surely)
        for column in range(order.shape[0]):
            sketch, total = sketches[block, column * legs * SKETCH :], splat(np.int32(0))
            for leg in range(legs):
                run, dip, peak = _read(sketch, leg)
                store(held, 0, _worth(total, end, dip, peak) - best)
                if cuts[column, leg] and compare(held, 0, ">=", np.int32(1 - _UNSEEN)):
                    _, dip, peak, _ = walk_leg(words[block], order[column], ends[column], leg, cuts[column, leg], None)
                    best = maximum(best, _worth(total, end, dip, peak))
                total = total + widen(run)
        write_lanes(best, out[block])


@kernel
def _read(sketch: Any, leg: int) -> Any:
    return load(sketch, leg * SKETCH), load(sketch, leg * SKETCH + LANES), load(sketch, leg * SKETCH + 2 * LANES)


@kernel
def _surely_reached(sketch: Any, ends: Any, cuts: Any) -> Any:
    """A value that some threshold on this column reaches, and the walk's end."""
    total = low = high = splat(np.int32(0))
    for leg in range(cuts.size):
        run, dip, peak = _read(sketch, leg)
        if cuts[leg] == LEG and (leg == 0 or ends[leg * LEG - 1]):  # every point of the sketch is a cut
            low, high = minimum(low, total + widen(dip)), maximum(high, total + widen(peak))
        elif cuts[leg]:  # some cut lies within the leg's range
            unseen = splat(np.int32(_UNSEEN))
            low, high = minimum(low, total + widen(peak) + unseen), maximum(high, total + widen(dip) - unseen)
        total = total + widen(run)
    return maximum(high, total - low), total


@kernel
def _worth(total: Any, end: Any, dip: Any, peak: Any) -> Any:
    """The better of the rule below a leg's peak and the rule above its dip. The leg starts at `total`."""
    return maximum(total + widen(peak), end - total - widen(dip))
