"""Random bits as a function of a seed and a counter, so that no draw depends on who computes it.

The function is SplitMix64 (Steele, Lea and Flood, 2014). A *word* holds one row's signs in 64 draws.
"""

from typing import Any

import numpy as np

from .arrays import BUNDLE, OutWords2
from .compiler import kernel

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@kernel
def random_bits(seed: int, counter: int) -> Any:
    z = np.uint64(seed) + np.uint64(counter) * GOLDEN
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return z ^ (z >> np.uint64(31))


@kernel
def _signs(seed: int, block: int, m: int, row: int) -> Any:
    return random_bits(seed, block * m + row)


@kernel
def draw_signs(seed: int, first_block: int, words: OutWords2) -> None:
    """Fill words[b, row] for the blocks of 64 draws from `first_block` on."""
    for block in range(words.shape[0]):
        for row in range(words.shape[1]):
            words[block, row] = _signs(seed, first_block + block, words.shape[1], row)


@kernel
def draw_bundle(seed: int, first_block: int, m: int, bundle: Any) -> None:
    """The same words for eight blocks, with a row's side by side in one line."""
    for i in range(m * BUNDLE):
        bundle[i] = _signs(seed, first_block + i % BUNDLE, m, i // BUNDLE)
