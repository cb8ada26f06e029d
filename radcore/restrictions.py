"""The restriction H_S of a class to a sample, and its largest size."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .classes import adopt
from .inputs import Features, options
from .inputs.columns import read_complete
from .inputs.containers import Array
from .records import trusted
from .rules import apply
from .threads import interruptibly

MAX_CELLS = 10**9


@dataclass(frozen=True, eq=False, repr=False)
class Restriction(Sequence[Any]):
    """A lazy sequence with one rule for each labelling. `size` is its length, as an int of any size."""

    size: int
    _member: Callable[[int], Any]
    _labellings: Callable[[Features], Array] | None
    _m: int
    _features: Features | None  # None if `to_array` is past its limit

    def __len__(self) -> int:
        if self.size > sys.maxsize:
            raise OverflowError("this restriction is too large for len(); use .size")
        return self.size

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            chosen = range(self.size)[index]
            if chosen[MAX_CELLS // 100 :]:
                raise ValueError(f"a slice may hold {MAX_CELLS // 100:,} rules; iterate over the restriction instead")
            return [self._member(i) for i in chosen]
        if not -self.size <= operator.index(index) < self.size:
            raise IndexError("restriction index out of range")
        return self._member(operator.index(index) % self.size)

    def __iter__(self) -> Iterator[Any]:
        return map(self._member, range(self.size))

    def to_array(self) -> Array:
        """Every labelling, as booleans of shape (size, m). More than 10⁹ cells are refused."""
        m = self._m
        if self._features is None:
            raise ValueError(
                f"{_count(self.size)} labellings of {m:,} rows are past the limit of {MAX_CELLS:,} cells; "
                "index or iterate over the restriction instead"
            )
        if self._labellings is not None:
            return interruptibly(self.size * m // 64, self._labellings, self._features)
        labellings = np.empty((self.size, m), bool)
        for row, rule in zip(labellings, self):
            row[:] = apply(rule, self._features)
        return labellings

    def __repr__(self) -> str:
        return f"Restriction(size={_count(self.size)}, m={self._m})"


def _count(size: int) -> str:
    return str(size) if size < 10**30 else f"about 2**{size.bit_length() - 1}"


def restriction(hypotheses: Any, x: Any) -> Restriction:
    """H_S: one rule for each way that the class can label x, each labelling exactly once.

    After the sort it takes O(m) for thresholds and intervals, and O(md log d) for stumps. Members are made
    on demand. A labelling that several stumps or rules give is the first one's.

    >>> import radcore as rc
    >>> rc.restriction(rc.Thresholds(), [3, 1, 3]).to_array().astype(int)
    array([[0, 0, 0],
           [1, 0, 1],
           [1, 1, 1]])
    >>> rc.restriction(rc.Intervals(), range(10**6)).size
    500000500001
    """
    own = adopt(hypotheses)
    given = read_complete(x, own._layout)
    features = given if own._lists_by_value else given.copy()
    listing = interruptibly(given.m * given.d, own._list, features)
    size, member, labellings = listing
    kept = None if size * given.m > MAX_CELLS else given.copy() if features is given else features
    fields = {"size": size, "_member": member, "_labellings": labellings, "_m": given.m, "_features": kept}
    return trusted(Restriction, fields)


def growth(hypotheses: Any, m: int, *, d: int | None = None) -> int:
    """τ(m): the largest size of H_S on m rows of d columns. For stumps it is an upper bound.

    >>> import radcore as rc
    >>> rc.growth(rc.Thresholds(), 100), rc.growth(rc.Stumps(), 100, d=3)
    (101, 596)
    """
    own, rows = adopt(hypotheses), options.count(m, "m", least=0)
    return own._growth(rows, options.columns(d)) if rows else 1
