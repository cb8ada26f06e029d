"""Each result of the lecture notes, as a measurement beside its bound: python examples/lecture_notes.py [FOLDER]

With a folder, it also writes the page lecture-notes.md and its figures there.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

import radcore as rc
from radcore import bounds

H, DELTA = rc.Thresholds(), 0.05
CLEAN, NOISY = rc.Piecewise([0.5], [0, 1]), rc.Piecewise([0.5], [0.2, 0.8], name="20% noise")


class Claim(NamedTuple):
    """`measured` is at most `bound`."""

    topic: str
    statement: str
    measured: float
    bound: float


def realisable_threshold():
    epsilon, topic = 0.02, "A threshold gives the labels"
    m = bounds.threshold_sample_size(epsilon, DELTA)
    failures = np.mean(rc.scan(H, CLEAN, m, trials=200_000, rng=0)["true_risk"] > epsilon)
    tail = bounds.threshold_failure(epsilon, m)
    yield Claim(topic, f"P(error > {epsilon}) ≤ 2(1 − ε)^m, at m = ⌈ln(2/δ)/ε⌉ = {m}", failures, tail)
    yield Claim(topic, "2(1 − ε)^m ≤ δ", tail, DELTA)


def memoriser():
    table, topic = rc.scan(rc.AllFunctions(), CLEAN, 1000, trials=100, rng=0), "The memoriser"
    yield Claim(topic, "its largest training error ≤ 0, at m = 1,000", table["train_risk"].max(), 0)
    yield Claim(topic, "chance, ½, ≤ its least true error", 0.5, table["true_risk"].min())


def chain_of_bounds(m=100):
    def two_sided(trial):
        return rc.representativeness(H, trial.x, trial.y, NOISY, two_sided=True)

    few = rc.scan(H, NOISY, m, trials=2000, measures=["representativeness", two_sided], rng=0)
    yield Claim(
        "Sides", "E sup (L_D − L_S) ≤ E sup ∣L_D − L_S∣", few["representativeness"].mean(), few["two_sided"].mean()
    )

    table = rc.scan(H, NOISY, m, trials=200_000, rng=0)
    excess, rep = table["excess"], table["representativeness"].mean()
    complexity = rc.rademacher(H, table.sample(NOISY, m, 0)[0]).value  # the same on any m distinct points
    yield Claim("In expectation", "E excess ≤ E Rep", excess.mean(), rep)
    yield Claim("In expectation", "E Rep ≤ E R", rep, complexity)
    yield Claim("In expectation", "E R ≤ 2√(2 ln τ/m)", complexity, bounds.rademacher_from_growth(rc.growth(H, m), m))
    tail = np.quantile(excess, 1 - DELTA)
    yield Claim("Tails", "95% quantile of the excess ≤ E Rep/δ (Markov)", tail, bounds.markov_excess(rep, DELTA))
    yield Claim("Tails", "the same ≤ E Rep + 5√(ln(2/δ)/m) (McDiarmid)", tail, bounds.mcdiarmid_excess(rep, m, DELTA))

    gaps = [rc.split_gap(H, *table.sample(NOISY, m, trial), splits=100, rng=trial) for trial in range(200)]
    gap = np.mean([one.value for one in gaps])
    yield Claim("Splits", "ERM's test less training error ≤ the split gap", np.mean([one.erm_gap for one in gaps]), gap)
    half = rc.max_rademacher(H, m // 2)
    yield Claim("Splits", f"E split gap ≤ E R on half the rows (R on all of them is {complexity:.3f})", gap, half)


def finite_class(m=100, n=50):
    rng, topic = np.random.default_rng(0), f"{n} fixed rules"
    rules, y = rng.random((5000, n)) < 0.5, rng.random(5000) < 0.5
    population = rc.Population(rules, y)
    samples = (population.sample(m, rng) for _ in range(1000))
    deviations = [rc.representativeness(rc.Finite(), *sample, population, two_sided=True) for sample in samples]
    union = bounds.hoeffding_union(n, m, DELTA)
    yield Claim(topic, "95% quantile of sup ∣L_D − L_S∣ ≤ √(ln(2n/δ)/2m)", np.quantile(deviations, 1 - DELTA), union)
    complexity = rc.rademacher(rc.Finite(), rules[:m], draws=100_000, rng=0).value
    yield Claim(topic, "R/2 ≤ √(2 ln n/m) (Massart)", complexity / 2, bounds.massart(n, m))


def growth(m=100):
    labellings = rc.restriction(H, NOISY.sample(m, 0)[0]).to_array()
    yield Claim("Growth", "distinct labellings in H_S ≤ m + 1", len(np.unique(labellings, axis=0)), m + 1)


def claims():
    return [
        claim for part in (realisable_threshold, memoriser, chain_of_bounds, finite_class, growth) for claim in part()
    ]


def draw_figures(folder):
    from matplotlib import pyplot

    from radcore import plot

    _, (left, right) = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")
    table = rc.scan([H], NOISY, [10, 30, 100, 300, 1000, 3000, 10_000], trials=5000, rng=0)
    summary = table.summary()
    lines = {
        "2√(2 ln τ/m)": lambda m: bounds.rademacher_from_growth(m + 1, m),
        "E R": lambda m: [rc.max_rademacher(H, size) for size in m],
        "E Rep": lambda m: summary["mean"][summary["measure"] == "representativeness"],
    }
    plot.scan(table, bounds=lines, ax=left)
    plot.supremum(rc.rademacher(H, range(100), method="monte-carlo", draws=100_000, rng=0), ax=right)
    pyplot.savefig(folder / "bounds.png", dpi=90)

    _, (left, right) = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")
    x, y = NOISY.sample(1000, 0)
    plot.loss(rc.curve(x, y), rc.certify(H, x, y), ax=left)
    plot.rates(rc.curve(x, y), ax=right)
    pyplot.savefig(folder / "cuts.png", dpi=90)


PAGE = """# The lecture notes, measured

radcore follows a set of lecture notes, *Learning Theory: Rademacher Complexity and Infinite Hypotheses*. Each
row below is one of their results, as an inequality. `make notes` runs
[the script](../examples/lecture_notes.py) that writes this page, and a test asserts every row.

Unless a row says otherwise, the class is thresholds, m = 100, δ = 0.05, x is uniform, and the label is x > ½ with
20% flipped. Rep is sup (L_D − L_S). Means and quantiles are estimates from seeded simulations.

{table}

The excess risk falls as 1/m here, while its bounds fall as 1/√m. That gap is why `certify` does not stop at
the Rademacher bound. On the right are the draws whose mean is R, at m = 100.

![Excess risk against m under its bounds, and the distribution of the Rademacher supremum](figures/bounds.png)

One sample of 1,000 rows: the risk at every cut with its certificate, and the rates with their bands.

![Risk, recall and specificity at every cut](figures/cuts.png)
"""


def main(folder=None):
    rows = [f"| {c.topic} | {c.statement} | {c.measured:.4g} | {c.bound:.4g} |" for c in claims()]
    table = "\n".join(["| Topic | Statement | Left | Right |", "|---|---|---|---|", *rows])
    print(table)
    if folder is not None:
        (figures := Path(folder, "figures")).mkdir(parents=True, exist_ok=True)
        draw_figures(figures)
        Path(folder, "lecture-notes.md").write_text(PAGE.format(table=table), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
