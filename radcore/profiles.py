"""A column's profile: its distinct values in ascending order, with each label's weight at each."""

from typing import NamedTuple

import numpy as np

from . import kernels
from .inputs import Features, Sample
from .inputs.containers import Array
from .sorting import count_labels, sort_keys


class Profile(NamedTuple):
    """`values` are sort keys; the weights are integers on the sample's grid."""

    values: Array
    negative: Array
    positive: Array

    def gains(self, sample: Sample) -> Array:
        price_negative, price_positive = sample.tariff[2:]
        if price_negative == price_positive == 1:
            return self.positive - self.negative
        return self.positive * price_positive - self.negative * price_negative


def full_profile(sample: Sample, column: int = 0) -> Profile:
    """The profile of every row."""
    features = sample.features
    features.require_complete()
    if features.keeps_sort:
        return _from_order(features, column, sample.labels, sample.units())
    return profile_of(features.column(column), sample.labels, sample.units())


def profile_of(column: Array, labels: Array, units: Array) -> Profile:
    """The profile of at least one complete row."""
    if units.size:
        return _from_order(Features(column), 0, labels, units)
    return Profile(*count_labels(column, labels))


def _from_order(features: Features, column: int, labels: Array, units: Array) -> Profile:
    order, ends = features.sorted()
    rows, negative, positive = np.empty((3, features.m), np.int64)
    groups = kernels.group_sorted(labels, units, order[column], ends[column], rows, negative, positive)
    return Profile(sort_keys(features.column(column).take(rows[:groups])), negative[:groups], positive[:groups])
