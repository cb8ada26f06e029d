"""How wide radcore's bounds are beside others': python -m bench.widths"""

import numpy as np
from scipy.special import expit

import radcore as rc
from radcore import bounds

H, DELTA = rc.Thresholds(), 0.05
LABELS = {
    "x > ½, 20% flipped": (lambda x: 0.2 + 0.6 * (x > 0.5), (100, 1000, 10**4, 10**6)),
    "logistic, slope 8": (lambda x: expit(8 * (x - 0.5)), (10**4,)),
    "pure noise": (lambda x: 0.5, (10**4,)),
}


def widths(chance, m, rng):
    x = rng.random(m)
    y = rng.random(m) < chance(x)
    found = rc.certify(H, x, y, delta=DELTA)
    holdout = rc.evaluate(rc.erm(H, x[::2], y[::2]), x[1::2], y[1::2], delta=DELTA)
    inside = rc.IntervalUnion([found.cut_interval])(x).mean()
    return found.risk_upper - found.fit.risk, holdout.risk_upper - found.fit.risk, inside, found.excess_upper


def main():
    print("| Labels | m | Risk width | Holdout's | Share of rows in the cut interval | Excess | Textbook's | Notes' |")
    print("|---" * 8 + "|")
    for name, (chance, sizes) in LABELS.items():
        for m in sizes:
            rng = np.random.default_rng(0)
            means = np.mean([widths(chance, m, rng) for _ in range(1000 if m < 10**6 else 200)], axis=0)
            textbook = rc.max_rademacher(H, m) + 3 * np.sqrt(np.log(2 / DELTA) / (2 * m))
            notes = bounds.mcdiarmid_excess(bounds.rademacher_from_growth(m + 1, m), m, DELTA)
            figures = (np.format_float_positional(v, 3, fractional=False, trim="-") for v in (*means, textbook, notes))
            print(f"| {name} | {m:,} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
