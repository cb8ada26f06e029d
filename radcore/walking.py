"""Rademacher suprema of thresholds, intervals and stumps, as random walks along sorted columns."""

import numpy as np

from . import kernels
from .inputs import Features
from .inputs.containers import Array
from .kernels.arrays import BUNDLE, INSIDE, LANES, LEG, SKETCH
from .workspace import aligned

_SKETCHED = 2**18  # values whose sketches are held at once
_MOST_BUNDLED = 2**18  # rows for each of up to four columns; a bundle of signs takes 64 bytes a row
_MANY_LEGS = 512  # among which most hold no draw's supremum


class Walker:
    """The suprema of one shape on the columns of x, with a row of 64 for each block of draws."""

    def __init__(self, features: Features, shape: int) -> None:
        (order, ends), self._shape = features.sorted(), shape
        cuts = np.add.reduceat(ends.view(np.int8), np.arange(0, features.m, LEG), axis=1, dtype=np.int8)
        self._columns = order, ends, cuts

    def walk(self, words: Array) -> Array:
        """For the sign bits `words`, of shape (blocks, m)."""
        out = np.empty((len(words), LANES), np.int64)
        kernels.walk_columns(words, *self._columns, self._shape, out)
        return out

    def sketching_pays(self) -> bool:
        """It does unless most legs would have to be walked as well, for their ties."""
        (d, m), cuts = self._columns[0].shape, self._columns[2]
        if self._shape == INSIDE or not LEG <= m <= min(d, 4) * _MOST_BUNDLED:
            return False
        if cuts.size >= _MANY_LEGS:
            return True
        tied = np.count_nonzero(cuts[:, :-1] % LEG)  # a cut follows some of the leg's rows, but not all
        return 2 * int(tied) < cuts.size

    def sketch(self, seed: int, first: int, blocks: int) -> Array:
        """For that many blocks of a seed's draws, from block `first` on."""
        (d, m), legs = self._columns[0].shape, self._columns[2].shape[1]
        room = aligned((m + 1) * LANES + BUNDLE * min(d, max(1, _SKETCHED // m)) * legs * SKETCH)
        bundle, sketches = room[: (m + 1) * LANES], room[(m + 1) * LANES :].reshape(BUNDLE, -1)
        out = np.empty(-(-blocks // BUNDLE) * BUNDLE * LANES, np.int64)
        kernels.walk_bundles(seed, first, *self._columns, self._shape, bundle.view(np.uint64), bundle, sketches, out)
        return out.reshape(-1, LANES)[:blocks]
