"""The fastest plain NumPy we could write for each job. None of it checks its input or builds a rule.

Running sums are int32: int16 is five times slower on some processors, and int64 moves more memory.
"""

import numpy as np


def threshold_by_search(x, y):
    """Sort each label, and find each positive among the negatives."""
    positive, negative = np.sort(x.compress(y)), np.sort(x.compress(~y))
    return len(negative) + (np.arange(len(positive)) - negative.searchsorted(positive)).min(
        initial=len(positive) - len(negative)
    )


def _merged(x, y):
    """Sort each label, and merge the two runs with a stable sort. Equal values put their positives first."""
    positives = np.count_nonzero(y)
    both = np.concatenate([x.compress(y), x.compress(~y)])
    both[:positives].sort()
    both[positives:].sort()
    order = both.argsort(kind="stable")
    return both, order, positives


def threshold_by_merge(x, y):
    _, order, positives = _merged(x, y)
    places = np.flatnonzero(order < positives)
    return len(x) - positives + (2 * np.arange(positives) - places).min(initial=2 * positives - len(x))


def running_sum(x, gains):
    """The sum of the gains below each cut."""
    order = x.argsort()
    ascending, sums = x.take(order), gains.take(order).cumsum(dtype=np.result_type(gains, np.int32))
    ends = ascending[1:] != ascending[:-1]
    return sums if ends.all() else np.append(sums[:-1].compress(ends), sums[-1])


def signs_of(y):
    return y.view(np.int8) * np.int8(2) - np.int8(1)


def weighted_threshold(x, y, weight):
    sums = running_sum(x, weight * signs_of(y))
    return weight @ y - sums[-1] + min(0, sums.min())


def intervals(x, y, k):
    sums = np.concatenate([[0], running_sum(x, signs_of(y))], dtype=np.int32)
    closed = np.zeros_like(sums)
    for step in range(k):
        closed -= sums
        np.maximum.accumulate(closed, out=closed)
        closed += sums
        if step < k - 1:
            np.maximum.accumulate(closed, out=closed)
    return np.count_nonzero(y) - closed.max()


def stump(x, y):
    signs, best = signs_of(y), 0
    for column in x.T:
        sums = running_sum(np.ascontiguousarray(column), signs)
        best = max(best, sums.max(), sums[-1] - min(0, sums.min()))
    return np.count_nonzero(y) - best


def presorted_stump(order, gains):
    """For columns without ties."""
    best, sums = 0, np.empty_like(gains)
    for rows in order:
        np.cumsum(gains.take(rows, out=sums, mode="clip"), out=sums)
        best = max(best, sums.max(), sums[-1] - min(0, sums.min()))
    return best


def many_thresholds(x, y):
    """For rows without ties. x is one row for each row of y, or one for all."""
    order, m = x.argsort(), y.shape[1]
    if x.ndim == 2:
        order += np.arange(0, x.size, m)[:, None]
    sums = signs_of(y).take(order, axis=None if x.ndim == 2 else 1).cumsum(axis=1, dtype=np.int32)
    return (m - sums[:, -1]) // 2 + np.minimum(0, sums.min(axis=1))


def in_parts(solve, x, y, values=2**17):
    """Many problems, few enough at a time to stay in cache."""
    step = max(1, values // y.shape[1])
    parts = [slice(start, start + step) for start in range(0, len(y), step)]
    return np.concatenate([solve(x if x.ndim == 1 else x[part], y[part]) for part in parts])


def many_costs(x, y, cost_fn):
    tp, fp = curve(x, y)
    losses = np.multiply.outer(cost_fn, (tp[0] - tp).astype(float))
    losses += fp
    return np.minimum(losses.min(axis=1), cost_fn * tp[0])


def many_weightings(x, y, weight, values=2**15):
    order, step, losses = x.argsort(), max(1, values // len(x)), []
    signs = signs_of(y)[order].astype(float)
    for start in range(0, len(weight), step):
        sums = weight[start : start + step].take(order, axis=1)
        sums *= signs
        np.cumsum(sums, axis=1, out=sums)
        losses.append(np.minimum(0, sums.min(axis=1)) - sums[:, -1])
    return np.concatenate(losses) + weight @ y.astype(float)


def random_signs(rng, draws, m):
    return signs_of(np.unpackbits(rng.integers(0, 256, (draws, -(-m // 8)), np.uint8), axis=1, count=m))


def orders_of(x):
    return [None] if x.ndim == 1 else np.ascontiguousarray(x.T).argsort(axis=1)


def rademacher(x, draws, supremum, orders=None, least_batch=1, mode="raise"):
    """For columns without ties. The fewest draws in a batch and the `mode` of `take` change only the speed."""
    rng, m, total = np.random.default_rng(0), len(x), 0
    orders = orders_of(x) if orders is None else orders
    walks = np.empty((min(draws, max(least_batch, 2**17 // m)), m), np.int32)
    for start in range(0, draws, len(walks)):
        walk = walks[: draws - start]
        signs, best = random_signs(rng, len(walk), m), 0
        for rows in orders:
            walk[...] = signs if rows is None else signs.take(rows, axis=1, mode=mode)
            best = np.maximum(best, supremum(walk.cumsum(axis=1, out=walk)))
        total += best.sum(dtype=np.int64)
    return 2 * total / (draws * m)


def highest(walk):
    return walk.max(axis=1)


def highest_either_way(walk):
    return np.maximum(walk.max(axis=1), walk[:, -1] - walk.min(axis=1))


def largest_rise(walk):
    return (walk - np.minimum.accumulate(walk, axis=1).clip(max=0)).max(axis=1)


def finite_rademacher(losses, draws):
    signs = random_signs(np.random.default_rng(0), draws, len(losses)).astype(losses.dtype)
    return 2 * (signs @ losses).max(axis=1).mean() / len(losses)


def scan(m, trials, flip=0.2):
    """The default measures for thresholds when y is x > ½ with a share flipped. Returns their means."""
    rng, found = np.random.default_rng(0), np.empty((trials, 4))
    edges, sums = np.empty(m + 2), np.zeros(m + 1, np.int32)
    edges[0], edges[-1], x = 0, 1, edges[1:-1]
    for trial in range(trials):
        rng.random(out=x)
        x.sort()
        np.cumsum(signs_of((x > 0.5) ^ (rng.random(m) < flip)), out=sums[1:])
        errors = (sums + (m - sums[-1]) // 2) / m
        best = errors.argmin()
        risks = np.abs(edges - 0.5) * (1 - 2 * flip) + flip
        true = flip + (1 - 2 * flip) * abs((edges[best] + edges[best + 1]) / 2 - 0.5)
        found[trial] = errors[best], true, true - flip, (np.maximum(risks[:-1], risks[1:]) - errors).max()
    return found.mean(axis=0)


def curve(x, y):
    both, order, positives = _merged(x, y)
    ascending = both.take(order)
    starts = np.flatnonzero(np.concatenate([[True], ascending[1:] != ascending[:-1]]))
    tp = (order < positives)[::-1].cumsum(dtype=np.int32)[len(x) - 1 - starts]
    return tp, len(x) - starts - tp


def best_f1(x, y):
    tp, fp = curve(x, y)
    return (2 * tp / (tp + fp + tp[0])).max()


def split_gap(x, y, splits):
    """Both gaps for thresholds on an even number of distinct x."""
    m, signs = len(x), signs_of(y[x.argsort()])
    test = np.random.default_rng(0).permuted(np.tile(np.arange(m) < m // 2, (splits, 1)), axis=1)
    errors = []
    for half in (test, ~test):
        sums = np.zeros((splits, m + 1), np.int32)
        np.cumsum(signs * half, axis=1, out=sums[:, 1:])
        errors.append(sums + (m // 2 - sums[:, -1:]) // 2)
    gaps = (errors[0] - errors[1]) / (m // 2)
    return gaps.max(axis=1).mean(), gaps[np.arange(splits), errors[1].argmin(axis=1)].mean()


def representativeness(x, y, flip=0.2):
    """For distinct x."""
    order = x.argsort()
    sums = np.concatenate([[0], signs_of(y).take(order).cumsum(dtype=np.int32)])
    risks = np.abs(np.concatenate([[0], x.take(order), [1]]) - 0.5) * (1 - 2 * flip) + flip
    return (np.maximum(risks[:-1], risks[1:]) - (sums + (len(x) - sums[-1]) // 2) / len(x)).max()


def memoriser(x, y):
    groups = np.unique(x, return_inverse=True)[1]
    return np.count_nonzero(y) - np.bincount(groups, signs_of(y)).clip(0).sum()


def by_group(x, y, groups):
    keys, codes = np.unique(groups, return_inverse=True)
    groups = (np.flatnonzero(codes == code) for code in range(len(keys)))
    return [threshold_by_merge(x.take(rows), y.take(rows)) for rows in groups]


def population_scan(x, y, m, trials):
    """The same on draws from a data set, for distinct x. Returns the means of the risks and representativeness."""
    rng, order, found = np.random.default_rng(0), x.argsort(), np.empty((trials, 3))
    signs = signs_of(y[order])
    risks = (np.concatenate([[0], signs.cumsum()]) + np.count_nonzero(~y)) / len(x)
    for trial in range(trials):
        rows = rng.integers(len(x), size=m)
        sums = np.bincount(rows + 1, signs[rows], len(x) + 1).cumsum()
        errors = (sums + (m - sums[-1]) / 2) / m
        first = errors.argmin()
        middle = first + (errors[first:] > errors[first]).argmax() // 2
        found[trial] = errors[first], risks[middle], (risks - errors).max()
    return found.mean(axis=0)
