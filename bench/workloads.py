"""Every benchmark: a radcore call, its rivals, and the target from the design."""

import functools
import itertools
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from scipy.special import betainccinv, poch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV

import radcore as rc
from examples.adaboost import adaboost
from examples.flights import load_flights
from radcore.sklearn import ERMClassifier, ThresholdTuner
from tests.cases import column

from . import baselines, peers

H, NOISY = rc.Thresholds(), rc.Piecewise([0.5], [0.2, 0.8])


@dataclass
class Work:
    """`run` and each rival give the same answer, to within the relative `tolerance`.

    `data` is read once for the floor.
    """

    run: Callable
    rivals: dict[str, Callable]
    data: tuple = ()
    tolerance: float = 1e-9
    quick_answer: Callable | None = None  # where the first rival is too slow to serve as the check

    def expected(self):
        return (self.quick_answer or next(iter(self.rivals.values())))()


@dataclass
class Case:
    build: Callable[[], Work]
    targets: dict[str, float]
    contenders: tuple[str, ...]


CASES: dict[str, Case] = {}


def add(name, build, *arguments, numpy=1.0, **others):
    """Register a case. Keywords name its rivals and the ratio to reach; None sets no target."""
    rivals = {**({"numpy": numpy} if numpy else {}), **others}
    targets = {rival: target for rival, target in rivals.items() if target}
    CASES[name] = Case(partial(build, *arguments), targets, (*rivals, "floor"))


def size(m):
    return f"1e{len(str(m)) - 1}"


@functools.cache
def flights():
    return load_flights().dropna(subset=["dep_delay", "late"]).astype({"late": bool})


def table(m, d, order="C"):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(m, d))
    return np.asarray(x, order=order), x[:, :4] @ [1, -2, 1.5, 0.5] + rng.normal(size=m) > 0


def fastest(*candidates):
    """Which way is fastest depends on the size, the data and the machine, so a trial picks."""
    pick = functools.cache(lambda: min(candidates, key=lambda run: min(timeit.repeat(run, number=1, repeat=3))))
    return lambda: pick()()


def threshold_rivals(x, y):
    return {
        "numpy": fastest(partial(baselines.threshold_by_search, x, y), partial(baselines.threshold_by_merge, x, y)),
        "roc_curve": partial(peers.roc_argmin, x, y),
        "rapidstats": partial(peers.rapidstats, x, y),
    }


def threshold(m, shape="uniform", labels="step", hold=None):
    x, y = column(m, "uniform" if shape == "sorted" else shape, labels)
    if shape == "sorted":
        x, y = np.sort(x), y[x.argsort()]
    given = hold(x, y) if hold else (x, y)
    return Work(lambda: rc.erm(H, *given).loss, threshold_rivals(x, y), (x, y))


for m, target in ((100, 1), (1000, 1), (10**4, 4), (10**5, 1), (10**7, 10)):
    add(f"erm thresholds {size(m)}", threshold, m, numpy=target, **({"roc_curve": 60} if m == 10**7 else {}))
add("erm thresholds 1e6", threshold, 10**6, numpy=10, roc_curve=60, rapidstats=None)
for shape in ("heavy tails", "one outlier", "sorted", "few values", "float32", "int64"):
    add(f"erm thresholds 1e6, {shape}", threshold, 10**6, shape, numpy=4)
for shape in ("many magnitudes", "sentinels", "mostly zeros", "nanoseconds", "strided"):
    add(f"erm thresholds 1e6, {shape}", threshold, 10**6, shape)
for labels, target in (("rare", 4), ("noise", 1), ("alternating", 1)):
    add(f"erm thresholds 1e6, {labels} labels", threshold, 10**6, "uniform", labels, numpy=target)
add("erm thresholds 1e4, heavy tails", threshold, 10**4, "heavy tails")
add("erm thresholds 1e4, noise labels", threshold, 10**4, "uniform", "noise")
add("erm thresholds 1e6, pandas", threshold, 10**6, "uniform", "step", lambda x, y: (pd.Series(x), pd.Series(y * 1)))
add("erm thresholds 1e6, Polars", threshold, 10**6, "uniform", "step", lambda x, y: (pl.Series(x), pl.Series(y)))
add("erm thresholds 1e6, prepared", threshold, 10**6, "uniform", "step", lambda x, y: (rc.prepare(x), y))


def flight_threshold():
    x, y = flights()["dep_delay"], flights()["late"]
    arrays = x.to_numpy(), y.to_numpy()
    return Work(lambda: rc.erm(H, x, y).loss, threshold_rivals(*arrays), arrays)


def weighted(m):
    (x, y), weight = column(m), np.random.default_rng(1).exponential(size=m)
    rivals = {"numpy": partial(baselines.weighted_threshold, x, y, weight)}
    return Work(lambda: rc.erm(H, x, y, weight=weight).loss, rivals, (x, y, weight))


def intervals(m, k, path=False):
    x, y = column(m, labels="bump")
    run = (lambda: rc.interval_path(x, y).loss[k]) if path else lambda: rc.erm(rc.Intervals(k), x, y).loss
    return Work(run, {"numpy": partial(baselines.intervals, x, y, k)}, (x, y))


add("erm thresholds, flights", flight_threshold, roc_curve=None, rapidstats=None)
add("erm weighted thresholds 1e3", weighted, 1000)
add("erm weighted thresholds 1e6", weighted, 10**6, numpy=8)
add("erm one interval 1e3", intervals, 1000, 1)
add("erm one interval 1e6", intervals, 10**6, 1, numpy=8)
add("erm 3 intervals 1e4", intervals, 10**4, 3)
add("erm 100 intervals 1e6", intervals, 10**6, 100, numpy=8)
add("interval_path 1e5, against k = 10 alone", intervals, 10**5, 10, True)


def stumps(data, fit=lambda x, y: rc.erm(rc.Stumps(), x, y), hold=lambda x: x):
    x, y = data()
    given = hold(x)
    rivals = {
        "numpy": partial(baselines.stump, x, y),
        "tree": partial(peers.tree, x, y),
        "contree": partial(peers.contree, x, y),
    }
    return Work(lambda: fit(given, y).loss, rivals, (x, y))


def flight_table():
    names = ["month", "day", "dep_time", "sched_dep_time", "dep_delay", "sched_arr_time", "distance", "hour"]
    return flights()[names].to_numpy(float), flights()["late"].to_numpy()


add("erm stumps 1e3 x 20", stumps, partial(table, 1000, 20), tree=None, contree=None)
add("erm stumps 1e5 x 20, C order", stumps, partial(table, 10**5, 20), numpy=6, tree=None)
add("erm stumps 1e4 x 20", stumps, partial(table, 10**4, 20), tree=None, contree=None)
add("erm stumps 1e5 x 20, F order", stumps, partial(table, 10**5, 20, "F"), numpy=6)
add("erm stumps 1e5 x 20, pandas", partial(stumps, hold=pd.DataFrame), partial(table, 10**5, 20))
add("erm stumps 1e5 x 20, Polars", partial(stumps, hold=pl.DataFrame), partial(table, 10**5, 20))
add("erm stumps, flights", stumps, flight_table, tree=None, contree=None)
add("ERMClassifier 1e5 x 20", stumps, partial(table, 10**5, 20), lambda x, y: ERMClassifier().fit(x, y).fit_, tree=None)


def predictions(m, n):
    rng = np.random.default_rng(0)
    return rng.random((m, n)) < 0.2, rng.random(m) < 0.2


def finite(m, n):
    x, y = predictions(m, n)
    rivals = {"numpy": lambda: (x != y[:, None]).view(np.uint8).sum(axis=0, dtype=np.uint16).min()}
    return Work(lambda: rc.erm(rc.Finite(), x, y).loss, rivals, (x, y))


def memoriser(m):
    x, y = column(m, "float16")
    x = x.astype(float)
    return Work(lambda: rc.erm(rc.AllFunctions(), x, y).loss, {"numpy": partial(baselines.memoriser, x, y)}, (x, y))


def maximize(m, d):
    x, gains = table(m, d)[0], np.random.default_rng(1).normal(size=m)
    prepared, order = rc.prepare(x), baselines.orders_of(x)
    rivals = {"numpy": partial(baselines.presorted_stump, order, gains)}
    return Work(lambda: rc.maximize(rc.Stumps(), prepared, gains)[1], rivals, (prepared.sorted()[0], gains))


def many_rivals(x, y):
    solve = baselines.many_thresholds
    return {"numpy": fastest(partial(solve, x, y), partial(baselines.in_parts, solve, x, y))}


def many(problems, m, shape="uniform", labels="step"):
    x, y = (part.reshape(problems, m) for part in column(problems * m, shape, labels))
    return Work(lambda: rc.erm_many(H, x, y).loss, many_rivals(x, y), (x, y))


def many_labellings(problems, m):
    x = column(m)[0]
    y = np.random.default_rng(1).random((problems, m)) < np.where(x > 0.6, 0.8, 0.2)
    return Work(lambda: rc.erm_many(H, x, y).loss, many_rivals(x, y), (y,))


def many_costs(problems, m):
    (x, y), costs = column(m), np.linspace(0.1, 10, problems)
    return Work(lambda: rc.erm_many(H, x, y, cost_fn=costs).loss, {"numpy": partial(baselines.many_costs, x, y, costs)})


def bootstrap(problems, m):
    (x, y), weight = column(m), np.random.default_rng(1).poisson(size=(problems, m)).astype(float)
    rivals = {"numpy": partial(baselines.many_weightings, x, y, weight)}
    return Work(lambda: rc.erm_many(H, x, y, weight=weight).loss, rivals, (weight,))


def prepare(m, d):
    x = table(m, d)[0]

    def by_numpy():
        columns = np.ascontiguousarray(x.T)
        order = columns.argsort(axis=1)
        ascending = [values.take(rows) for values, rows in zip(columns, order)]
        return order[-1, :9] * all((values[1:] != values[:-1]).all() for values in ascending)

    return Work(lambda: rc.prepare(x).sorted()[0][-1, :9], {"numpy": by_numpy}, (x,))


def best_f1(m):
    x, y = column(m)

    def run():
        fit = rc.curve(x, y).best("f1")
        return 2 * fit.tp / (2 * fit.tp + fit.fp + fit.fn)

    return Work(run, {"numpy": partial(baselines.best_f1, x, y)}, (x, y))


def apply_rule(m):
    x, rule = column(m)[0], rc.Threshold(0.5)
    return Work(lambda: rule(x)[:9], {"numpy": lambda: (x >= 0.5)[:9] & (x.min() >= -np.inf)}, (x,))


add("erm finite 16,384 x 1,000", finite, 16_384, 1000)
add("erm memoriser 1e6", memoriser, 10**6)
add("maximize prepared stumps 1e3 x 20", maximize, 1000, 20)
add("maximize prepared stumps 1e5 x 20", maximize, 10**5, 20, numpy=4)
add("erm_many 1e4 problems of 100", many, 10**4, 100, numpy=3)
add("erm_many 10 problems of 100", many, 10, 100)
add("erm_many 1e3 problems of 1,000", many, 1000, 1000)
add("erm_many 1e4 problems of 100, heavy tails", many, 10**4, 100, "heavy tails")
add("erm_many 1e4 problems of 100, noise labels", many, 10**4, 100, "uniform", "noise")
for problems, m in ((10**4, 100), (100, 10**4)):
    add(f"erm_many {size(problems)} labellings of one x of {size(m)}", many_labellings, problems, m)
    add(f"erm_many {size(problems)} costs on one sample of {size(m)}", many_costs, problems, m)
    add(f"erm_many {size(problems)} resamples of one sample of {size(m)}", bootstrap, problems, m)
add("prepare 1e5 x 20", prepare, 10**5, 20)
add("curve and best F1 1e3", best_f1, 1000)
add("curve and best F1 1e6", best_f1, 10**6)
add("apply a rule 1e6", apply_rule, 10**6)


def monte_carlo(hypotheses, m, d, draws, supremum, prepared=False):
    x = table(m, d)[0] if d else column(m)[0]
    given, orders = (rc.prepare(x), baselines.orders_of(x)) if prepared else (x, None)

    @functools.cache
    def quickest():
        trial = partial(baselines.rademacher, x, max(16, 10**6 // m), supremum, baselines.orders_of(x))
        settings = itertools.product((1, 4, 16), ("raise", "wrap"))
        return min(settings, key=lambda pair: min(timeit.repeat(partial(trial, *pair), number=1, repeat=2)))

    return Work(
        lambda: rc.rademacher(hypotheses, given, method="monte-carlo", draws=draws, rng=0).value,
        {"numpy": lambda: baselines.rademacher(x, draws, supremum, orders, *quickest())},
        tolerance=0.25,
        quick_answer=partial(baselines.rademacher, x, 64, supremum),
    )


def finite_monte_carlo(m, n, verb):
    losses = predictions(m, n)[0]
    floats = losses.astype(np.float32)
    return Work(partial(verb, losses), {"numpy": partial(baselines.finite_rademacher, floats, 1024)}, tolerance=0.05)


def supremum(m, rows):
    x, gains = column(m)[0], np.random.default_rng(1).normal(size=(rows, m))
    rivals = {"numpy": lambda: gains.take(x.argsort()[::-1], axis=1).cumsum(axis=1).max(axis=1).clip(0)}
    return Work(lambda: rc.supremum(H, x, gains), rivals, (gains,))


def exact_complexity(m):
    x = column(m)[0]

    def by_numpy():
        ascending, centre = np.sort(x), poch(m // 2 + 1, -0.5) / np.pi**0.5  # the chance that the walk ends at 0
        return 2 / m * (m * centre - (1 - centre) / 2) * (ascending[1:] != ascending[:-1]).all()

    return Work(lambda: rc.rademacher(H, x).value, {"numpy": by_numpy}, (x,))


def restriction(m):
    x = column(m)[0]
    return Work(lambda: rc.restriction(H, x).size, {"numpy": lambda: len(np.unique(x)) + 1}, (x,))


def labellings(m):
    x = column(m)[0]
    rivals = {"numpy": lambda: (x >= np.append(np.unique(x), np.inf)[::-1, None])[7]}
    return Work(lambda: rc.restriction(H, x).to_array()[7], rivals)


def split_gap(m, splits):
    x, y = column(m)
    rivals = {"numpy": lambda: baselines.split_gap(x, y, splits)[0]}
    return Work(lambda: rc.split_gap(H, x, y, splits=splits, rng=0).value, rivals, tolerance=4 / splits**0.5)


def representativeness(m):
    x, y = NOISY.sample(m, 0)
    rivals = {"numpy": partial(baselines.representativeness, x, y)}
    return Work(lambda: rc.representativeness(H, x, y, NOISY), rivals, (x, y), 1e-7)


for m, d, draws, target in ((1000, 20, 1024, 100), (10**4, 20, 1024, 100), (10**5, 10, 512, 50), (10**6, 4, 128, 20)):
    arguments = rc.Stumps(), m, d, draws, baselines.highest_either_way
    add(f"rademacher stumps {size(m)} x {d}", monte_carlo, *arguments, numpy=target)
    if m <= 10**4:
        add(f"rademacher stumps {size(m)} x {d}, prepared", monte_carlo, *arguments, True, numpy=target)
add("rademacher thresholds 1e4", monte_carlo, H, 10**4, 0, 1024, baselines.highest, numpy=30)
add("rademacher one interval 1e4", monte_carlo, rc.Intervals(), 10**4, 0, 1024, baselines.largest_rise, numpy=30)
add(
    "rademacher finite 16,384 x 1,000",
    finite_monte_carlo,
    16_384,
    1000,
    lambda x: rc.rademacher(rc.Finite(), x, rng=0).value,
    numpy=3,
)
add("select 16,384 x 1,000", finite_monte_carlo, 16_384, 1000, lambda x: rc.select(x, rng=0).rademacher, numpy=3)
add("rademacher exact thresholds 1e6", exact_complexity, 10**6)
add("supremum 1e4, 100 rows of gains", supremum, 10**4, 100)
add("restriction 1e6", restriction, 10**6)
add("restriction to_array 1e3", labellings, 1000)
add("split_gap 1e2", split_gap, 100, 256)
add("split_gap 1e4", split_gap, 10**4, 256)
add("representativeness 1e5", representativeness, 10**5)


def certify(m, labels):
    x, y = column(m, labels=labels)
    return Work(lambda: rc.certify(H, x, y).fit.loss, threshold_rivals(x, y), (x, y))


def certify_groups():
    x, y, groups = (flights()[name] for name in ("dep_delay", "late", "carrier"))
    rivals = {"numpy": partial(baselines.by_group, x.to_numpy(), y.to_numpy(), groups.to_numpy("U2"))}
    return Work(lambda: [found.fit.loss for found in rc.certify_groups(H, x, y, groups).values()], rivals)


def evaluate(m):
    x, y = column(m)

    def by_numpy():
        errors = np.count_nonzero((x >= 0.6) != y)
        return betainccinv(errors + 1, m - errors, 0.05) + 0 * x.min()

    return Work(lambda: rc.evaluate(rc.Threshold(0.6), x, y).risk_upper, {"numpy": by_numpy}, (x, y))


def bands(m):
    found = rc.curve(*column(m))

    def by_numpy():
        pairs = ((found.tp, found.tp[-1]), (found.tn, found.tn[0]))
        limits = [(hits / n + side * np.sqrt(np.log(160) / 2 / n)).clip(0, 1) for hits, n in pairs for side in (-1, 1)]
        return limits[0][m // 2]

    return Work(lambda: rc.bands(found).recall_lower[m // 2], {"numpy": by_numpy}, (found.tp, found.tn))


def mean_measures(distribution, m, trials):
    found = rc.scan(H, distribution, m, trials=trials, rng=0)
    return [found[name].mean() for name in ("train_risk", "true_risk", "representativeness")]


def population_scan(rows, m, trials):
    x, y = column(rows)
    rivals = {"numpy": partial(baselines.population_scan, x, y, m, trials)}
    return Work(partial(mean_measures, rc.Population(x, y), m, trials), rivals, tolerance=4 / trials**0.5)


def certify_stumps(m, d):
    x, y = table(m, d)
    return Work(lambda: rc.certify(rc.Stumps(), x, y).fit.loss, {"numpy": partial(baselines.stump, x, y)}, (x, y))


def unrivalled(run, answer, tolerance=1e-9):
    return Work(run, {}, (), tolerance, lambda: answer)


def scan(m, trials):
    run = partial(mean_measures, NOISY, m, trials)
    return Work(run, {"numpy": lambda: baselines.scan(m, trials)[[0, 1, 3]]}, tolerance=4 / trials**0.5)


def two_workers(call):
    return Work(partial(call, 2), {"one worker": partial(call, 1)})


def boosting(m, d, rounds):
    x, y = table(m, d)
    quick = partial(peers.adaboost, x[:10_000], y[:10_000], rounds)
    rivals = {"AdaBoostClassifier": partial(peers.adaboost, x, y, rounds)}
    return Work(lambda: np.count_nonzero(adaboost(x, y, rounds)(x[:5000]) != y[:5000]), rivals, (), 0.25, quick)


def tuner(m):
    x, y = table(m, 4)
    model = LogisticRegression().fit(x[:999], y[:999])
    ours = ThresholdTuner(model, prefit=True)
    theirs = TunedThresholdClassifierCV(model, scoring="accuracy", cv="prefit", refit=False)
    rivals = {"TunedThresholdClassifierCV": lambda: round((1 - theirs.fit(x, y).best_score_) * m)}
    return Work(lambda: ours.fit(x, y).certificate_.fit.loss, rivals, tolerance=0.02)


for labels in ("step", "noise", "alternating"):
    add(f"certify thresholds 1e6, {labels} labels", certify, 10**6, labels, numpy=0.5)
for name, build in (
    ("erm memoriser", memoriser),
    ("apply a rule", apply_rule),
    ("rademacher exact thresholds", exact_complexity),
    ("restriction", restriction),
    ("representativeness", representativeness),
    ("evaluate", evaluate),
):
    add(f"{name} 1e3", build, 1000)
add("certify_groups, flights by carrier", certify_groups, numpy=0.5)
add("evaluate 1e6", evaluate, 10**6)
add("bands 1e4", bands, 10**4)
add("bands 1e6", bands, 10**6)
add("scan m = 100", scan, 100, 10_000, numpy=10)
add("scan m = 1e4", scan, 10**4, 300, numpy=3)
add("scan a population of 1e4, m = 100", population_scan, 10**4, 100, 1000)
add("certify thresholds 1e3", certify, 1000, "step", numpy=None)
add("certify stumps 1e5 x 20", certify_stumps, 10**5, 20, numpy=0.5)
for name, run, answer in (
    ("growth of 50 intervals at 1e6", lambda: rc.growth(rc.Intervals(50), 10**6).bit_length(), 1469),
    ("max_rademacher of stumps", lambda: rc.max_rademacher(rc.Stumps(), 101, d=5), np.sqrt(2 * np.log(1002) / 101)),
    ("sample_size of 50 rules", lambda: rc.sample_size(rc.Finite(), 0.1, 0.05, d=50), np.ceil(200 * np.log(1000))),
    ("bounds.binomial_upper", lambda: rc.bounds.binomial_upper(0, 100, 0.05), 1 - 0.05**0.01),
    ("a rule to JSON and back", lambda: rc.rule_from_json(rc.Threshold(0.15).to_json()).cut, 0.15),
):
    add(name, unrivalled, run, answer, numpy=None)
add("Piecewise.sample 1e5", unrivalled, lambda: NOISY.sample(10**5, 0)[1].mean(), 0.5, 0.02, numpy=None)
ONE_WORKER = {"numpy": None, "one worker": 1.7}
add(
    "scan, two workers",
    two_workers,
    lambda n: rc.scan(H, NOISY, 1000, trials=40_000, rng=0, workers=n)["excess"],
    **ONE_WORKER,
)
add(
    "rademacher, two workers",
    two_workers,
    lambda n: rc.rademacher(rc.Stumps(), table(2000, 20)[0], draws=400_000, rng=0, workers=n).value,
    **ONE_WORKER,
)
add("AdaBoost on radcore.jit 1e5 x 20, 20 rounds", boosting, 10**5, 20, 20, numpy=None, AdaBoostClassifier=20)
add("ThresholdTuner 1e5", tuner, 10**5, numpy=None, TunedThresholdClassifierCV=None)
