"""The gap between two halves of a sample."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import kernels
from .classes import adopt
from .complexity import MAX_DRAWS, mean_and_error
from .inputs import Sample, options, read_sample
from .inputs.containers import Array
from .inputs.features import shared
from .records import HoldsArrays
from .threads import for_each

SPLITS = 256


@dataclass(frozen=True, eq=False)
class SplitGap(HoldsArrays):
    """Estimates over random splits: `value`, the mean of `values`, and ERM's own gap, with standard errors."""

    value: float
    stderr: float
    erm_gap: float
    erm_stderr: float
    splits: int
    values: Array = field(repr=False)

    def __str__(self) -> str:
        return (
            f"split gap {self.value:.4g} (standard error {self.stderr:.2g}); ERM's own gap {self.erm_gap:.4g} "
            f"(standard error {self.erm_stderr:.2g}); estimates from {self.splits:,} splits"
        )


def split_gap(
    hypotheses: Any,
    x: Any,
    y: Any,
    *,
    splits: int = SPLITS,
    rng: Any = None,
    positive: Any = None,
    nan_policy: str = "raise",
    workers: int = 1,
) -> SplitGap:
    """Estimate the mean of sup (L_S1 − L_S2) over random even splits of the sample into S1 and S2.

    `erm_gap` is the test error on S1 less the training error of ERM on S2, which is never larger. S2 gets
    the odd row. Unlike R, both depend on the labels. Each split costs one supremum and one fit.

    >>> import radcore as rc
    >>> gap = rc.split_gap(rc.Thresholds(), range(100), [0, 1] * 50, rng=0)
    >>> gap.erm_gap < gap.value
    True
    """
    own = adopt(hypotheses)
    if (splits := options.count(splits, "splits")) > MAX_DRAWS:
        raise ValueError(f"splits is past the limit of {MAX_DRAWS:,}; average several calls instead")
    sample = read_sample(x, y, own._layout, positive=positive, nan_policy=nan_policy)
    seed, threads = options.seed(rng), options.workers(workers)
    if sample.m < 2:
        raise ValueError("a split needs at least 2 rows")
    m, truth = sample.m, sample.labels
    sample = Sample(shared(sample.features), truth)
    tested, trained = m // 2, m - m // 2
    values, erm_gaps, step = np.empty(splits), np.empty(splits), max(1, 2**15 // m)
    signs = np.where(truth, -1, 1)

    def work(first: int) -> None:
        held_out = np.empty((min(step, splits - first), m), bool)
        kernels.draw_halves(seed, first, held_out)
        shares = held_out * m - tested  # of L_S1 − L_S2, times both sizes
        suprema = own._suprema(sample.features, shares * signs)
        values[first : first + step] = (suprema + shares @ truth) / (tested * trained)
        wrong = own._predictions_from(sample, ~held_out) != truth
        erm_gaps[first : first + step] = np.einsum("ij,ij->i", shares, wrong) / (tested * trained)

    for_each(work, range(0, splits, step), threads, m * sample.features.d)
    return SplitGap(*mean_and_error(values), *mean_and_error(erm_gaps), splits, values)
