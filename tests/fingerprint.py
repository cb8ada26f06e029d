"""Runs every kernel on seeded data, and prints a digest of the results."""

import hashlib

import numpy as np

import radcore as rc

from .cases import column


def results():
    for m, shape, labels in [
        (70, "uniform", "clean"),
        (300, "heavy tails", "step"),
        (2500, "float32", "noise"),
        (40_000, "int8", "bump"),
    ]:
        x, y = column(m, shape, labels)
        weight, table = np.arange(m) % 7 / 10, np.stack([x, x[::-1]], axis=1)
        yield [rc.erm(own, x, y) for own in (rc.Thresholds("both"), rc.Intervals(), rc.Intervals(3))]
        yield rc.erm(rc.Stumps(), table, y, weight=weight, cost_fn=0.37, balanced=True)
        yield rc.erm(rc.Stumps(), table, y)
        yield rc.maximize(rc.Stumps(), rc.prepare(table), weight - 0.3)[0]
    (x, y), table = column(200, "few values"), table[:200]
    for own, data in [(rc.Intervals(), x), (rc.Intervals(2), x), (rc.Stumps(), table), (rc.Finite(), table > 0)]:
        yield rc.rademacher(own, data, draws=70, rng=0).values.tolist()
        yield rc.split_gap(own, data, y, splits=3, rng=0).values.tolist()
    for known in (rc.Piecewise([0.5], [0.2, 0.8]), rc.Population(x, y)):
        found = rc.scan([rc.Thresholds(), rc.Intervals(2)], known, 70, trials=4, rng=0)
        yield [found[name].tolist() for name in found.measures], found.sample(known, 70, 3)[0].tolist()
    yield rc.split_gap(rc.Thresholds(), [1.0, 2, 3, 4], [0, 0, 1, 1], splits=6, rng=1).values.tolist()
    wide = column(1000 * 66)[0].reshape(1000, 66)
    wide[:, :9] = wide[:, :9].round(2)
    yield rc.rademacher(rc.Stumps(), wide, draws=512, rng=0).values.tolist()
    long = column(5000)
    yield rc.Threshold(0.5)(long[0]).tolist()
    yield rc.evaluate(rc.Threshold(0.5, "below"), *long), rc.rademacher(rc.Thresholds(), long[0]).value
    yield rc.rademacher(rc.Thresholds("both"), long[0].round(2), draws=300, rng=0).values.tolist()
    many = [part.reshape(-1, 50) for part in column(9 * 50)]
    yield [
        list(rc.erm_many(own, data, many[1])) for own in (rc.Thresholds(), rc.Intervals()) for data in (many[0], x[:50])
    ]
    yield rc.evaluate(rc.Threshold(0.5), x, y), rc.curve(x, y).best("f1")
    yield rc.representativeness(rc.Intervals(), x, y, rc.Piecewise([0.5], [0.2, 0.8]), two_sided=True)
    yield rc.bands(rc.curve(x, y)).recall_lower.tolist()
    yield str(rc.certify(rc.Thresholds(), x, y)), str(rc.select(table > 0, rng=0))
    yield list(rc.erm_many(rc.Thresholds(), x, [y, ~y], cost_fp=[1, 2.5])), rc.curve(x, y).cuts.tolist()


def main():
    print(hashlib.sha256(repr(list(results())).encode()).hexdigest())
