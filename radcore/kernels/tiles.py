"""The columns of a row-major matrix, eight at a time."""

from typing import Any

import numpy as np

from .arrays import LINE
from .compiler import kernel
from .lanes import prefetch, transpose

_AHEAD = 32  # rows


@kernel
def copy_columns(x: Any, start: int, stop: int, first: int, tile: Any, spacing: int) -> None:
    """Copy rows [start, stop) of the columns from `first` on to eight stretches of `tile`, `spacing` apart.

    Stretches past the last column get whatever follows it in memory.
    """
    m, d = x.shape
    squares = max(min(stop, m - LINE) - start, 0) // LINE  # these read nothing past the matrix
    for row in range(start, start + squares * LINE, LINE):
        for i in range(LINE):
            prefetch(x, (row + _AHEAD + i) * d + first + LINE - 1)
        transpose(x, row * d + first, d, tile, row - start, spacing)
    for column in range(first, min(first + LINE, d)):
        for row in range(start + squares * LINE, stop):
            tile[np.uint64((column - first) * spacing + row - start)] = x[np.uint64(row), np.uint64(column)]
