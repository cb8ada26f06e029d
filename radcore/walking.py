"""Rademacher suprema of thresholds, intervals and stumps, as random walks along sorted columns."""

import numpy as np

from . import kernels
from .inputs import Features
from .inputs.containers import Array
from .kernels.arrays import ABOVE, BELOW, BUNDLE, LANES, LEG, SKETCH

_SKETCHED = 2**18  # values whose sketches are held at once
_MOST_BUNDLED = 2**20  # rows; a bundle of signs takes 128 bytes for each


class Walker:
    """Maps words (blocks, m) of sign bits to suprema (blocks, 64). It is quickest on multiples of `bundle` blocks."""

    def __init__(self, features: Features, shape: int) -> None:
        (self._order, self._ends), self._shape, m, d = features.sorted(), shape, features.m, features.d
        self._cuts = np.add.reduceat(self._ends.view(np.int8), np.arange(0, m, LEG), axis=1, dtype=np.int8)
        # A sketch pays where many columns share its set-up, and most legs hold no draw's supremum.
        pays = d >= 16 and m * d >= 2**16 and 8 * LEG <= m <= _MOST_BUNDLED
        self.bundle = BUNDLE if pays and shape == ABOVE | BELOW else 1

    def __call__(self, words: Array) -> Array:
        out = np.zeros((len(words), LANES), np.int64)
        bundled = len(words) // BUNDLE * BUNDLE if self.bundle > 1 else 0
        for first in range(0, bundled, BUNDLE):
            self._prune(words[first : first + BUNDLE], out[first : first + BUNDLE])
        if bundled < len(words):
            kernels.walk_columns(words[bundled:], self._order, self._ends, self._cuts, self._shape, out[bundled:])
        return out

    def _prune(self, words: Array, out: Array) -> None:
        (d, m), legs = self._order.shape, self._cuts.shape[1]
        step = min(d, max(1, _SKETCHED // m))
        bundle, sketches = _aligned(m * LANES), _aligned(BUNDLE * step * legs * SKETCH).reshape(BUNDLE, -1)
        kernels.bundle_signs(words, bundle)
        for first in range(0, d, step):
            order, ends, cuts = (part[first : first + step] for part in (self._order, self._ends, self._cuts))
            kernels.sketch_legs(bundle, order, sketches)
            kernels.walk_sketched(words, order, ends, cuts, sketches, out)


def _aligned(size: int) -> Array:
    """Bytes whose vectors do not straddle cache lines."""
    room = np.empty(size + LANES, np.int8)
    return room[-room.ctypes.data % LANES :][:size]
