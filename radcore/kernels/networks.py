"""Sorting eight columns at once, one in each lane of a line, by Batcher's odd-even merge sort (1968).

A network that sorts items also sorts blocks of them, if each comparison merges two sorted blocks. Two blocks fit
in registers.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .arrays import TINY
from .circuits import Lines, circuit, where
from .compiler import kernel

BLOCK = 8  # lines


def _comparisons(size: int, run: int = 1) -> Iterator[tuple[int, int]]:
    """The pairs of places to put in order, to sort items that come in sorted runs of a power of two."""
    while run < size:
        gap = run
        while gap:
            for low in range(size - gap):
                if (low - gap % run) // gap % 2 == 0 and low // (2 * run) == (low + gap) // (2 * run):
                    yield low, low + gap
            gap //= 2
        run *= 2


# Dropping the comparisons that reach past the last block leaves a network for fewer blocks.
_NETWORKS = [list(_comparisons(blocks)) for blocks in range(TINY // BLOCK + 1)]
_PAIRS = np.array([place for network in _NETWORKS for pair in network for place in pair], np.uint8)
_STARTS = np.cumsum([0, *map(len, _NETWORKS)])


def _order(keys: Any, places: list[Any], pairs: Iterable[tuple[int, int]]) -> None:
    lines = [keys[place] for place in places]
    for low, high in pairs:
        a, b = lines[low], lines[high]
        lines[low], lines[high] = where(a < b, a, b), where(a < b, b, a)
    for place, line in zip(places, lines):
        keys[place] = line


@circuit
def _sort_block(keys: Lines, first: int) -> None:
    _order(keys, [first + i for i in range(BLOCK)], _comparisons(BLOCK))


@circuit
def _merge_blocks(keys: Lines, first: int, second: int) -> None:
    _order(keys, [start + i for start in (first, second) for i in range(BLOCK)], _comparisons(2 * BLOCK, BLOCK))


@kernel
def sort_lanes(keys: Any, blocks: int) -> None:
    """Sort each lane of the first blocks of lines."""
    for block in range(blocks):
        _sort_block(keys, block * BLOCK)
    for pair in range(_STARTS[blocks], _STARTS[blocks + 1]):
        _merge_blocks(keys, np.int64(_PAIRS[2 * pair]) * BLOCK, np.int64(_PAIRS[2 * pair + 1]) * BLOCK)
