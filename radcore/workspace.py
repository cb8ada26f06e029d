"""Arrays laid out for kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kernels.arrays import LANES


def aligned(size: int) -> NDArray[Any]:
    """Uninitialised bytes whose vectors do not straddle cache lines."""
    room = np.empty(size + LANES, np.int8)
    return room[-room.ctypes.data % LANES :][:size]


def repeated(value: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """One value in every place, at a fifth of the cost of `numpy.broadcast_to`."""
    return np.ndarray(shape, value.dtype, value.tobytes(), 0, (0,) * len(shape))
