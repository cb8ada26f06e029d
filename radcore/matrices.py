"""Sums down the columns of a matrix of losses: bit-packed if it is 0/1, by matrix products otherwise."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import numpy as np

from . import kernels
from .inputs import labels
from .inputs.containers import Array
from .kernels.arrays import LANES

_COLUMNS = 4096  # columns summed at a time
_BLOCK = 2**21  # values converted to float64 at a time


def unpack_signs(words: Array, lanes: slice = slice(None)) -> Array:
    """One block's words as int8 signs, with a row for each draw."""
    octets = words.view(np.uint8).reshape(-1, 8)
    draws = np.arange(LANES, dtype=np.uint8)[lanes]
    return (octets.T[draws >> 3] >> (draws & 7)[:, None] & 1).view(np.int8) * np.int8(2) - np.int8(1)


class RealMatrix:
    def __init__(self, values: Array) -> None:
        self.values = values
        self.cost = 50 + len(values) + values.size / 16  # nanoseconds a draw, roughly

    @functools.cached_property
    def span(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    @property
    def magnitude(self) -> float:
        return max(-self.span[0], self.span[1])

    def totals(self) -> Array:
        return self.values.sum(axis=0, dtype=np.float64)

    def _products(self, gains: Array) -> Iterator[Array]:
        """gains @ values, a few columns at a time."""
        real, m = gains.astype(np.float64, copy=False), len(self.values)
        width = _COLUMNS if self.values.dtype == np.float64 else max(1, _BLOCK // m)
        for first in range(0, self.values.shape[1], width):
            yield real @ self.values[:, first : first + width].astype(np.float64, copy=False)

    def largest_products(self, gains: Array) -> Array:
        return np.max([part.max(axis=1) for part in self._products(gains)], axis=0)

    def sign_sums(self, words: Array) -> Iterator[Array]:
        """For one block of draws, Σ sign·value with shape (columns, 64), a few columns at a time."""
        return (part.T for part in self._products(unpack_signs(words)))


class ZeroOneMatrix(RealMatrix):
    def __init__(self, values: Array) -> None:
        self.values, self.span = values, (0.0, 1.0)
        self.cost = 100 + values.shape[1] + values.size / 256

    @functools.cached_property
    def packed(self) -> Array:
        """One row of words for each column."""
        m, n = self.values.shape
        if self.values.flags.f_contiguous:
            octets = np.zeros((n, -(-m // 64) * 8), np.uint8)
            octets[:, : -(-m // 8)] = np.packbits(self.values.T, axis=1, bitorder="little")
            return octets.view(np.uint64)
        words = np.zeros((-(-m // 64), n), np.uint64)
        kernels.pack_rows(np.ascontiguousarray(self.values), words)
        return np.ascontiguousarray(words.T)

    @functools.cached_property
    def _ones(self) -> Array:
        return self.sums(np.ones(len(self.values), np.int64))

    def totals(self) -> Array:
        return self._ones

    def sums(self, gains: Array) -> Array:
        """gains @ values, exactly, for int64 gains."""
        sums = np.zeros(self.values.shape[1], np.int64)
        if self.values.flags.f_contiguous:
            kernels.sum_across(self.values.T, gains, sums)
        else:
            kernels.sum_down(np.ascontiguousarray(self.values), gains, sums)
        return sums

    def largest_products(self, gains: Array) -> Array:
        if gains.dtype.kind == "f":
            return super().largest_products(gains)
        if len(gains) < 8 or int(np.abs(gains).max()) * len(self.values) >= 2**53:  # floats would round
            return np.array([self.sums(row).max() for row in gains])
        return super().largest_products(gains).astype(np.int64)

    def sign_sums(self, words: Array) -> Iterator[Array]:
        by_draw = np.empty(self.packed.shape[1] * LANES, np.uint64)
        for first in range(0, len(self.packed), _COLUMNS):
            packed = self.packed[first : first + _COLUMNS]
            plus = np.empty((len(packed), LANES), np.int64)
            kernels.sum_columns(words, packed, by_draw, plus.view(np.uint64))
            plus += plus
            yield np.subtract(plus, self._ones[first : first + _COLUMNS, None], out=plus)


def loss_matrix(values: Array) -> RealMatrix:
    if (predictions := labels.zero_one(values)) is not None:
        return ZeroOneMatrix(predictions)
    matrix = RealMatrix(values)
    if matrix.magnitude == np.inf:
        raise ValueError("there is an infinite loss; losses must be finite")
    return matrix
