"""Rates and scores along a chain, without temporary arrays."""

from .arrays import Ints, OutFloats
from .compiler import kernel


@kernel
def fill_ratio(tp: Ints, fp: Ints, top: tuple[int, int, int], bottom: tuple[int, int, int], out: OutFloats) -> None:
    """The ratio of two linear forms in the counts, each given as (constant, per tp, per fp). 0/0 is NaN."""
    for i in range(out.size):
        out[i] = (top[0] + top[1] * tp[i] + top[2] * fp[i]) / (bottom[0] + bottom[1] * tp[i] + bottom[2] * fp[i])
