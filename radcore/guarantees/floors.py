"""Floors on recall and specificity that hold on new data: the Neyman-Pearson order statistic."""

from __future__ import annotations

import bisect
import math

import numpy as np

from .. import bounds
from ..classes import Hypotheses
from ..fits import Fit, make_fit
from ..inputs import Sample
from ..inputs.samples import TooFewRows


def fit_with_floors(
    hypotheses: Hypotheses, sample: Sample, floors: dict[str, float], alpha: float
) -> tuple[Fit, dict[str, float]]:
    """The best rule among those that meet the floors with probability 1 − alpha, and the rates it is sure of."""
    families = hypotheses._families(sample.features.d)
    if families is None:
        raise TypeError(f"a recall or specificity floor needs Thresholds, Stumps or Finite, not {hypotheses!r}")
    level, positives = alpha / (families * len(floors)), int(np.count_nonzero(sample.labels))
    rows = {"recall": positives, "specificity": sample.m - positives}
    misses = rows | {rate: _misses_allowed(rate, floor, rows[rate], level) for rate, floor in floors.items()}
    tallied = hypotheses._erm_within(sample, misses["specificity"], misses["recall"])
    if tallied is None:
        wanted = " and ".join(f"{rate} >= {floor}" for rate, floor in floors.items())
        raise TooFewRows(f"no rule is sure to have {wanted} on new data; lower a floor or add rows")
    sure = {rate: 1 - bounds.binomial_upper(misses[rate], rows[rate], level) for rate in floors}
    return make_fit(sample, *tallied), sure


def _misses_allowed(rate: str, floor: float, rows: int, level: float) -> int:
    passing = bisect.bisect(range(rows), False, key=lambda k: 1 - bounds.binomial_upper(k, rows, level) < floor)
    if passing == 0:
        needed = max(rows + 1, math.ceil(math.log(level) / math.log(floor)))
        label = "positive" if rate == "recall" else "negative"
        raise TooFewRows(f"a {rate} of {floor} on new data needs at least {needed} {label} rows, but there are {rows}")
    return passing - 1
