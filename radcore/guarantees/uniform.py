"""The lecture notes' route: a limit on L_D − L_S for every rule, from the Rademacher complexity."""

from __future__ import annotations

import math

import numpy as np

from ..classes import Hypotheses
from ..complexity import DRAWS, measure
from ..inputs import Features, Sample


def deviation(hypotheses: Hypotheses, sample: Sample, alpha: float, rng: np.random.Generator) -> float:
    """With probability 1 − alpha, no rule's risk is further than this above its training risk."""
    if not sample.balanced:
        return max(sample.costs) * _error_deviation(hypotheses, sample.features, alpha, rng)
    classes = (sample.features.take(rows) for rows in (~sample.labels, sample.labels))
    return sum(
        cost / 2 * _error_deviation(hypotheses, rows, alpha / 2, rng) for cost, rows in zip(sample.costs, classes)
    )


def _error_deviation(hypotheses: Hypotheses, features: Features, alpha: float, rng: np.random.Generator) -> float:
    m = features.m
    if hypotheses._shape is not None and features.d == 1:  # the largest R is known exactly
        return hypotheses._max_rademacher(m, 1) + math.sqrt(-math.log(alpha) / (2 * m))
    found = measure(hypotheses, features, "auto", DRAWS, rng, 1, centred=True)
    return sample_deviation(found.value, m, DRAWS, alpha)


def sample_deviation(complexity: float, m: int, draws: int, alpha: float) -> float:
    """From the mean of `draws` centred draws of this sample's R, or from R itself."""
    return max(complexity, 0.0) + math.sqrt(-2 * (1 + 1 / draws) * math.log(alpha) / m)
