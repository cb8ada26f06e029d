"""Writes docs/performance.md and its chart: python -m bench.report"""

import os
import platform
import subprocess
import sys
import tempfile
import time
import timeit
from importlib.metadata import version

from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from . import workloads
from .ratios import least_times, ratio_table
from .records import ROOT, duration, run_benchmarks
from .test_speed import peak_bytes

FIRST_FIT = "import numpy, radcore as rc; x = numpy.linspace(0, 1, {}); rc.erm(rc.Thresholds(), x, x > 0.6)"
GROWTH = {
    "erm thresholds": (workloads.threshold, 10**6),
    "erm thresholds, alternating labels": (lambda m: workloads.threshold(m, "uniform", "alternating"), 10**6),
    "erm weighted thresholds": (workloads.weighted, 10**6),
    "erm 100 intervals": (lambda m: workloads.intervals(m, 100), 10**6),
    "erm stumps, 20 columns": (lambda m: workloads.stumps(lambda: workloads.table(m, 20)), 10**5),
    "erm_many, problems of 100": (lambda problems: workloads.many(problems, 100), 10**4),
    "rademacher stumps, 20 columns": (lambda m: workloads.monte_carlo(workloads.rc.Stumps(), m, 20, 1024, None), 10**4),
    "certify thresholds": (lambda m: workloads.certify(m, "step"), 10**6),
    "scan, trials of m = 100": (lambda trials: workloads.scan(100, trials), 10**5),
}

PAGE = """# Performance

`make bench-report` writes this page. {machine}

Each figure is the least of several timings through the public call, with its checks, on one thread, after its
answer has been checked. NumPy is the fastest plain code we could write (`bench/baselines.py`); it builds
no rule, and checks nothing except for NaNs where it applies a rule or evaluates one.
Unless a case says otherwise, x is uniform and the label is a step with 20% noise.
Other machines will differ: NumPy's sorts and radcore's lanes both depend on the vector unit. With AVX2 alone most
ratios are a fifth to a half lower than with AVX-512, and Monte Carlo `rademacher` of thresholds and stumps, long
scans and alternating labels miss their targets. A core shared with other work slows radcore more than NumPy, so a
ratio within a fifth of its target can fall on either side of it.

![How many times faster than NumPy each case is](figures/speed.png)

## Every case

A ratio below its target is in bold. *Reads* is the time in units of one NumPy pass over the input, the floor.
*Peak MB* is the memory that the call adds. `tree` is scikit-learn's at depth 1, which minimises impurity and not
error; `contree` is pycontree at depth 1. `bands` is set against a constant-width band, which is looser.

{cases}

What limits the cases that fall short:

- **Small calls.** Checking the input and building a result cost 1 to 6 µs, which unchecked NumPy does not pay, and
  about 30 µs in `erm_many`. `evaluate` also checks SciPy's quantile, and overtakes NumPy near 10⁵ rows.
- **Calls near 1×.** `restriction` and ERM on alternating labels spend their time in the same sort as their baselines.
- **`bands`** needs a few hundred beta quantiles, so below 10⁶ rows it is slower than the constant width.
- **The floor.** Pruned ERM must count every row into a bucket, which is scalar work of about a cycle and a half.

## At ten times the size

{growth}

## Start-up

The least of five new processes each. Each size of fit compiles its own kernels. `sklearn.metrics` imports faster
where pandas is not installed, and the larger first fits can then miss their target.

{startup}

## The regression gate

`make bench-compare BASE=<revision>` times radcore's side of every case in the working tree and in that revision,
alternating between them in new processes, and keeps the records in `.benchmarks/`. Each side's least time counts.
A case more than 1.25 times slower is timed again, for up to eight rounds, and the command fails if it never
clears, or if a case of the base is missing. CI runs each case once to check its answer, and asserts no times.

To calibrate it, two gates ran at once on a two-core virtual machine, each the other's noise. Ten runs of an
unchanged tree were all quiet, at about two minutes each. A 1.5× delay planted in `evaluate` was caught in its one
case, and the same in `rademacher` in all of its cases.
"""


def growth_table():
    lines = ["| Case | Size | Time | At 10× | Peak MB | At 10× |", "|---|---|---|---|---|---|"]
    for name, (build, size) in GROWTH.items():
        runs = (build(scale * size).run for scale in (1, 10))
        (short, low), (long, high) = [(min(timeit.repeat(run, number=1, repeat=5)), peak_bytes(run)) for run in runs]
        lines.append(
            f"| {name} | {size:,} | {duration(short)} | {long / short:.1f}× | {low / 1e6:.2f} | {high / low:.1f}× |"
        )
    return "\n".join(lines)


def process_time(code, empty_cache=False):
    times = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as folder:
            settings, start = (
                {**os.environ, **({"NUMBA_CACHE_DIR": folder} if empty_cache else {})},
                time.perf_counter(),
            )
            subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=settings, check=True)
            times.append(time.perf_counter() - start)
    return min(times)


def startup_table():
    against = {name: process_time(f"import {name}") for name in ("numpy", "sklearn.metrics")}
    lines = ["| Work | Time | Against | Ratio (at most) |", "|---|---|---|---|"]
    works = [("`import radcore`", process_time("import radcore"), "numpy", 1.5)]
    for cache, most in (("warm", 1), ("empty", 4)):
        for m in (100, 10**4, 10**6):
            seconds = process_time(FIRST_FIT.format(m), empty_cache=cache == "empty")
            works.append((f"first fit of {m:,} rows, {cache} cache", seconds, "sklearn.metrics", most))
    for work, seconds, rival, most in works:
        lines.append(f"| {work} | {duration(seconds)} | `import {rival}` | {seconds / against[rival]:.2f} ({most}) |")
    return "\n".join(lines)


def draw_chart(records, path):
    ratios = {
        name: times["numpy"] / times["radcore"] for name, times in least_times(records).items() if "numpy" in times
    }
    names = sorted(ratios, key=ratios.get)
    ax = Figure(figsize=(9, 0.17 * len(names) + 1), layout="constrained").subplots()
    ax.barh(
        names,
        [ratios[name] - 1 for name in names],
        left=1,
        color=["C0" if ratios[name] >= 1 else "C1" for name in names],
    )
    ax.plot([workloads.CASES[name].targets["numpy"] for name in names], names, "k|", label="target")
    ax.set(xscale="log", xlabel="times faster than NumPy", ylim=(-1, len(names)))
    ax.xaxis.set_major_formatter("{x:g}×")
    ax.tick_params(axis="y", labelsize=8)
    ax.legend(loc="lower right")
    ax.figure.savefig(path, dpi=90)


def main():
    record = run_benchmarks(ROOT, "report", "--benchmark-max-time=0.5", "--benchmark-min-rounds=3")
    cpu = record["machine_info"]["cpu"]
    vectors = next(
        (name for flag, name in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in cpu.get("flags", ())), cpu["arch"]
    )
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn"))
    hardware = f"{cpu['brand_raw']} ({vectors}, {cpu['count']} cores)"
    machine = f"Measured on {hardware} with Python {platform.python_version()},\n{versions}."
    with threadpool_limits(1):
        page = PAGE.format(
            machine=machine, cases=ratio_table(record["benchmarks"]), growth=growth_table(), startup=startup_table()
        )
    draw_chart(record["benchmarks"], ROOT / "docs" / "figures" / "speed.png")
    (ROOT / "docs" / "performance.md").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
