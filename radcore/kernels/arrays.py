"""What kernels and their callers agree on. A kernel's annotations are the one signature it is compiled for."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Layout(NamedTuple):
    """What the compiler is told about an array."""

    dtype: type
    ndim: int = 1
    order: str = "C"
    written: bool = False


Floats = Annotated[NDArray[Any], Layout(np.float64)]
Ints = Annotated[NDArray[Any], Layout(np.int64)]
Flags = Annotated[NDArray[Any], Layout(np.bool_)]
Rows = Annotated[NDArray[Any], Layout(np.uint32)]
Words = Annotated[NDArray[Any], Layout(np.uint64)]

Floats2 = Annotated[NDArray[Any], Layout(np.float64, 2)]
Strided2 = Annotated[NDArray[Any], Layout(np.float64, 2, "A")]
Ints2 = Annotated[NDArray[Any], Layout(np.int64, 2)]
StridedInts2 = Annotated[NDArray[Any], Layout(np.int64, 2, "A")]
Flags2 = Annotated[NDArray[Any], Layout(np.bool_, 2)]
Bytes2 = Annotated[NDArray[Any], Layout(np.int8, 2)]
Rows2 = Annotated[NDArray[Any], Layout(np.uint32, 2)]
Words2 = Annotated[NDArray[Any], Layout(np.uint64, 2)]

OutFloats = Annotated[NDArray[Any], Layout(np.float64, written=True)]
OutInts = Annotated[NDArray[Any], Layout(np.int64, written=True)]
OutFlags = Annotated[NDArray[Any], Layout(np.bool_, written=True)]
OutBytes = Annotated[NDArray[Any], Layout(np.int8, written=True)]
OutRows = Annotated[NDArray[Any], Layout(np.uint32, written=True)]
OutWords = Annotated[NDArray[Any], Layout(np.uint64, written=True)]

OutFloats2 = Annotated[NDArray[Any], Layout(np.float64, 2, written=True)]
OutInts2 = Annotated[NDArray[Any], Layout(np.int64, 2, written=True)]
OutFlags2 = Annotated[NDArray[Any], Layout(np.bool_, 2, written=True)]
OutBytes2 = Annotated[NDArray[Any], Layout(np.int8, 2, written=True)]
OutRows2 = Annotated[NDArray[Any], Layout(np.uint32, 2, written=True)]
OutWords2 = Annotated[NDArray[Any], Layout(np.uint64, 2, written=True)]

# How weights become integers, as (scale_negative, scale_positive, price_negative, price_positive):
# a row holds round(weight * scale) units, and each unit misclassified costs price.
Tariff = tuple[float, float, int, int]

# An order-preserving map to buckets, as (centre, 1 / spread, stretch, offset, last bucket).
Grid = tuple[float, float, float, float, float]

# (start, stop, groups, fp, tp, negatives, positives), then the values before and at start, and at and
# after the run's last group. `groups` is 0 if the problem was given up.
Solution = tuple[int, int, int, int, int, int, int, float, float, float, float]
GIVEN_UP = 0, 0, 0, 0, 0, 0, 0, 0.0, 0.0, 0.0, 0.0


def places_about(start: int, stop: int, size: int) -> tuple[int, int, int, int]:
    """Where the four values of a `Solution` lie among `size` in order. For one that does not exist, any place."""
    return start - (start > 0), start, stop - (stop > 0), stop - (stop == size)


# The shapes that a positive set may take on a sorted column; the first two combine.
ABOVE, BELOW, INSIDE = 1, 2, 4

UNIT = 2**60  # a probability of 1 on the grid of integer gains, once rounded down to a multiple of the rows

FLOAT_FLIP = 2**63 - 1  # every bit but the sign; see `grouping`

LANES = 64
LINE = 8  # 64-bit words in a cache line, and in the widest vectors
TINY = 256  # rows up to which a column is handled whole in vectors; a row number must fit in a byte
MAX_INTERVALS = 64  # in lanes; beyond it, pairing extremes draw by draw is as fast

LEG = 127  # the steps of a walk that cannot overflow int8
BUNDLE = 8  # blocks of 64 walks that are sketched at once
SKETCH = 3 * LANES  # the bytes of one leg's sketch in one block: its sum, lowest and highest point
