"""Brute force and plain references, written from the definitions. Nothing here imports radcore."""

import itertools
from fractions import Fraction

import numpy as np


def thresholds(x, direction):
    """Every labelling, in the order that ties are broken."""
    x = list(x)
    values = sorted(set(x))
    found = [(False,) * len(x), (True,) * len(x)]
    if direction != "below":
        found += [tuple(v >= cut for v in x) for cut in values[::-1]]
    if direction != "above":
        found += [tuple(v <= cut for v in x) for cut in values]
    return list(dict.fromkeys(tuple(map(bool, labelling)) for labelling in found))


def stumps(x):
    return list(dict.fromkeys(h for column in np.asarray(x).T for h in thresholds(column, "both")))


def all_functions(x):
    rows = [tuple(np.atleast_1d(row)) for row in x]
    distinct = sorted(set(rows))
    choices = itertools.product((False, True), repeat=len(distinct))
    return [tuple(choice[distinct.index(row)] for row in rows) for choice in choices]


def runs(x, labelling):
    """How many intervals a labelling needs."""
    return sum(key for key, _ in itertools.groupby(h for _, h in sorted(zip(x, labelling))))


def intervals(x, k):
    return [h for h in all_functions(x) if runs(x, h) <= k]


def loss(labelling, y, weight=None, cost_fp=1, cost_fn=1, balanced=False):
    """The total cost, as an exact fraction."""
    weight = [Fraction(float(w)) for w in weight] if weight is not None else [Fraction(1)] * len(y)
    fp = sum(w for w, h, label in zip(weight, labelling, y) if h and not label)
    fn = sum(w for w, h, label in zip(weight, labelling, y) if label and not h)
    if balanced:
        positives = sum(w for w, label in zip(weight, y) if label)
        fp, fn = fp / (sum(weight) - positives) * sum(weight) / 2, fn / positives * sum(weight) / 2
    return Fraction(cost_fp) * fp + Fraction(cost_fn) * fn


def rademacher(labellings):
    matrix = np.array(labellings, float)
    m = matrix.shape[1]
    signs = np.array(list(itertools.product((-1, 1), repeat=m)))
    return 2 / m * (signs @ matrix.T).max(axis=1).mean()


def running_sum(x, gains):
    values, groups = np.unique(x, return_inverse=True)
    sums = np.zeros(len(values), np.asarray(gains).dtype)
    np.add.at(sums, groups, gains)
    return np.concatenate([[0], sums.cumsum()])


def best_threshold(x, gains, direction):
    """The best value and the number of distinct values called positive, for long columns."""
    sums = running_sum(x, gains)
    options = [(0, 0), (sums[-1], len(sums) - 1)]
    if direction != "below":
        options.append(((sums[-1] - sums[::-1]).max(), (sums[-1] - sums[::-1]).argmax()))
    if direction != "above":
        options.append((sums.max(), sums.argmax()))
    return max(options, key=lambda option: option[0])


def best_union(x, gains, k):
    """The best value of k intervals, by dynamic programming."""
    sums = running_sum(x, gains)
    closed = np.zeros_like(sums)
    for _ in range(k):
        closed = np.maximum.accumulate(sums + np.maximum.accumulate(closed - sums))
    return closed[-1]
