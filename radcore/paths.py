"""The best union of k intervals, for every k."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .classes.intervals import tallest_pairs, union_between
from .classes.runs import ALWAYS
from .fits import Fit, Fits, Terms, confusion, loss_and_risk, make_fit
from .inputs import Features, Sample, read_sample
from .inputs.containers import Array
from .profiles import full_profile
from .refinement import has_light_rows
from .threads import interruptibly


def interval_path(
    x: Any,
    y: Any,
    *,
    weight: Any = None,
    positive: Any = None,
    cost_fp: float = 1,
    cost_fn: float = 1,
    balanced: bool = False,
    nan_policy: str = "raise",
) -> Fits:
    """The ERM fit of `Intervals(k)` for k = 0 (the empty rule), 1, ... until the loss stops falling.

    Options and ties are those of `erm`. The whole path takes O(m log m); a rule is built when indexed.

    >>> import radcore as rc
    >>> path = rc.interval_path([1, 2, 3, 4, 5, 6], [1, 1, 0, 0, 0, 1])
    >>> path.loss, str(path[2].rule)
    (array([3, 1, 0]), 'x <= 2 or x >= 6')
    """
    sample = read_sample(x, y, "column", weight, positive, cost_fp, cost_fn, balanced, nan_policy)
    if has_light_rows(sample, 2**6):
        raise ValueError(
            "some weights or costs are too small beside the rest (about 1e-16 of the total) for one path; "
            "set those weights to zero, or call erm with Intervals(k) for each k"
        )
    path = interruptibly(sample.m, _trace, sample)
    cells = confusion(path.fp, path.tp, *path.totals, sample.scales)
    return Fits(*loss_and_risk(*cells, sample.costs, sample.balanced), np.arange(len(path.fp)), path)


@dataclass
class _Path:
    """Pairs of cuts in the order that they join the union, and the values on each side of each."""

    terms: Terms
    schema: Features
    size: int
    pairs: Array
    before: Array
    after: Array
    fp: Array
    tp: Array
    totals: tuple[int, int]
    constant_first: bool  # whether the all-positive rule ties with the best single interval, and so wins

    def __call__(self, k: int) -> Fit:
        order = self.pairs[:k].argsort(axis=None)
        ends, before, after = (part[:k].ravel()[order] for part in (self.pairs, self.before, self.after))
        rule = ALWAYS if k == 1 and self.constant_first else union_between(self.schema, ends, self.size, before, after)
        return make_fit(self.terms, rule, int(self.fp[k]), int(self.tp[k]), *self.totals)


def _trace(sample: Sample) -> _Path:
    profile = full_profile(sample)
    gains, size = profile.gains(sample), len(profile.values)
    heights, pairs = tallest_pairs(gains, size)
    by_left = pairs[:, 0].argsort()
    depths = heights.max(initial=0) - heights[by_left]
    ranked = by_left[depths.astype(np.min_scalar_type(depths.max(initial=0))).argsort(kind="stable")]
    pairs = pairs[ranked]
    # A pair that ends on a rise adds an interval. Any other, which may end on level ground, cuts a gap.
    sign = np.where(gains[pairs[:, 1] - 1] > 0, 1, -1)
    tallies, totals = [], []
    for weight in profile[1:]:
        running = np.concatenate([[0], weight.cumsum()])
        tallies.append(np.concatenate([[0], (sign * (running[pairs[:, 1]] - running[pairs[:, 0]])).cumsum()]))
        totals.append(int(running[-1]))
    constant_first = bool(len(pairs) and heights.max() <= gains.sum())
    if constant_first:
        tallies[0][1], tallies[1][1] = totals
    before, after = profile.values[pairs - 1], profile.values[pairs % size]
    terms, schema = Terms.of(sample), sample.features.schema()
    return _Path(
        terms, schema, size, pairs, before, after, tallies[0], tallies[1], (totals[0], totals[1]), constant_first
    )
