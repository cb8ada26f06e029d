"""Sorting complete columns of any dtype."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import kernels
from .kernels.arrays import FLOAT_FLIP

Array = NDArray[Any]

_FLOAT = np.dtype(np.float64)
_TOP_BIT = np.uint64(2**63)
_FEW = 200  # values that are as quickly argsorted
_SAMPLE = 1024  # values that show heavy ties at once
_HASHED = 2**24  # values among which few share a 32-bit hash
_NARROW = 2**14  # rows that leave enough of a 32-bit key to tell most of them apart


def is_ready(values: Array, dtype: Any = _FLOAT) -> bool:
    """Whether a kernel can read `values` as they are."""
    return values.dtype == dtype and (flags := values.flags).c_contiguous and flags.aligned


def made_ready(values: Array, dtype: Any = _FLOAT) -> Array:
    """`values`, copied only if a kernel cannot read them as they are."""
    return values if is_ready(values, dtype) else values.astype(dtype, "C")


def sort_keys(column: Array) -> Array:
    """A column as contiguous float64, int64 or uint64 with the same values; times as their ticks."""
    if is_ready(column):
        return column
    kind = column.dtype.kind
    if kind in "mM":
        column = column.view(np.int64)
    wide = np.float64 if kind == "f" else np.uint64 if kind == "u" and column.itemsize == 8 else np.int64
    return made_ready(column, wide)


def _bits(keys: Array) -> tuple[Array, int]:
    """Sort keys in the form that kernels.grouping takes."""
    signed = keys ^ _TOP_BIT if keys.dtype.kind == "u" else keys
    return signed.view(np.int64), FLOAT_FLIP if keys.dtype.kind == "f" else 0


def sort_rows(columns: Array, order: Array, ends: Array) -> None:
    """For each of the columns, of shape (d, m): fill `order` with the rows in ascending order, and `ends` with
    whether each ends a run of equal values.
    """
    keys = sort_keys(columns)
    (bits, flip), row_bits = _bits(keys), max(1, (keys.shape[1] - 1).bit_length())
    if flip and keys.size > _FEW and keys.shape[1] <= _NARROW:
        kernels.pack_rows_in_buckets(keys, bits, row_bits, order)
        order.sort()
        if kernels.unpack_buckets(bits, row_bits, order, ends):
            return
    if keys.size > _FEW:
        packed = np.empty(keys.shape, np.uint64)
        whole = kernels.pack_rows_in_keys(bits, flip, row_bits, packed)
        packed.sort()
        if kernels.unpack_order(packed, bits, flip, row_bits, whole, order, ends):
            return
    for column, rows, marks in zip(keys, order, ends):
        rows[:] = places = column.argsort()
        ascending = column.take(places)
        np.not_equal(ascending[1:], ascending[:-1], out=marks[:-1])
        marks[-1] = True


def count_labels(column: Array, labels: Array) -> tuple[Array, Array, Array]:
    """The distinct values as ascending sort keys, and the numbers of negative and positive rows at each."""
    keys = sort_keys(column)
    (bits, flip), block = _bits(keys), np.empty((3, len(keys)), np.int64)
    packed = block[0].view(np.uint64)
    below_zero = kernels.pack_labels(bits, labels, flip, packed)
    if below_zero:
        packed[:below_zero].sort()
    packed[below_zero:].sort()
    groups = kernels.group_labels(packed, below_zero, flip, block[1], block[2])
    values = packed[:groups] ^ _TOP_BIT if keys.dtype.kind == "u" else packed[:groups].view(keys.dtype)
    return values, block[1, :groups], block[2, :groups]


def all_distinct(column: Array) -> bool:
    """Whether no value is repeated."""
    keys = sort_keys(column)
    if len(keys) > 16 * _SAMPLE and not all_distinct(keys[:: len(keys) // _SAMPLE]):
        return False
    if _FEW < len(keys) <= _HASHED:
        (bits, flip), hashes, suspects = _bits(keys), np.empty(len(keys), np.uint32), np.empty(len(keys), np.int64)
        kernels.hash_values(bits, flip, hashes)
        hashes.sort()
        if not (count := kernels.gather_suspects(bits, flip, hashes, suspects)):
            return True
        keys = suspects[:count].view(keys.dtype)
    return len(distinct_values(keys)) == len(keys)


def distinct_values(column: Array) -> Array:
    """As ascending sort keys."""
    ascending, changes = _runs(column)
    return ascending if np.count_nonzero(changes) == len(changes) else ascending[np.append(changes, True)]


def run_sizes(column: Array) -> Array:
    """How many rows hold each distinct value, in ascending order."""
    return np.diff(np.flatnonzero(_runs(column)[1]), prepend=-1, append=len(column) - 1)


def _runs(column: Array) -> tuple[Array, Array]:
    """The sorted keys, and whether each differs from the next."""
    ascending = sort_keys(column).copy()
    ascending.sort()
    return ascending, ascending[1:] != ascending[:-1]
