"""Memory for kernels that work in whole cache lines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kernels.arrays import LANES


def aligned(size: int) -> NDArray[Any]:
    """Uninitialised bytes whose vectors do not straddle cache lines."""
    room = np.empty(size + LANES, np.int8)
    return room[-room.ctypes.data % LANES :][:size]
