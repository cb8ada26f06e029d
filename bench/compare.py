"""The regression gate: python -m bench.compare REVISION

Noise on a shared machine only ever adds time, so each side keeps its least time over alternating rounds, each
round a new process. A case that looks slower is timed again, until it clears or the rounds run out.
"""

import io
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from .records import ROOT, duration, run_benchmarks

LIMIT = 1.25
FULL_ROUNDS, MOST_ROUNDS, SECONDS = 2, 8, 220


def time_tree(tree, label, cases):
    options = (
        "--alone",
        "--benchmark-max-time=0.06",
        "--benchmark-min-rounds=3",
        *(f"--case={case}" for case in cases),
    )
    return {
        entry["params"]["name"]: entry["stats"]["min"] for entry in run_benchmarks(tree, label, *options)["benchmarks"]
    }


def measure(timer):
    """Each side's times for each case. timer(side, round, cases) times those cases, or all if none are named."""
    times, started = {"base": defaultdict(list), "new": defaultdict(list)}, time.monotonic()
    for number in range(MOST_ROUNDS):
        cases = slower(times, 0) if number >= FULL_ROUNDS else []
        if number >= FULL_ROUNDS and (not cases or time.monotonic() - started > SECONDS):
            break
        for side in ("base", "new") if number % 2 else ("new", "base"):
            for case, seconds in timer(side, number, cases).items():
                times[side][case].append(seconds)
    return times


def slower(times, lucky):
    """Cases past the limit. The base's `lucky` best rounds are set aside, so that they alone cannot accuse."""
    base, new = times["base"], times["new"]
    return [case for case in base if case in new and min(new[case]) > LIMIT * sorted(base[case])[lucky]]


def verdict(times):
    """Print the table, and return the exit status."""
    base, new, slow = times["base"], times["new"], slower(times, 1)
    print(f"{'case':50}{'base':>10}{'new':>10}{'ratio':>7}")
    for case in {**base, **new}:
        before, after = (duration(min(side[case])) if case in side else "-" for side in (base, new))
        ratio = f"{min(new[case]) / min(base[case]):.2f}" if case in base and case in new else ""
        note = "MISSING" if case not in new else "new" if case not in base else "SLOWER" if case in slow else ""
        print(f"{case:50}{before:>10}{after:>10}{ratio:>7}  {note}".rstrip())
    missing = base.keys() - new.keys()
    print(f"{len(slow)} slower than {LIMIT} times the base, {len(missing)} missing")
    return int(bool(slow or missing))


def main(revision):
    archive = subprocess.run(["git", "archive", revision], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        return archive.returncode
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder, filter="data")
        trees = {"base": Path(folder), "new": ROOT}
        return verdict(measure(lambda side, number, cases: time_tree(trees[side], f"{side}-{number}", cases)))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
