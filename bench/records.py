"""Runs a tree's benchmarks in a new process, with pytest-benchmark's JSON as the record."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
RECORDS = ROOT / ".benchmarks"


def run_benchmarks(tree, name, *options):
    """The parsed record, which is also kept as .benchmarks/NAME.json."""
    RECORDS.mkdir(exist_ok=True)
    record = RECORDS / f"{name}.json"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "bench",
        "--benchmark-quiet",
        f"--benchmark-json={record}",
        *options,
    ]
    done = subprocess.run(
        command, cwd=tree, env={**os.environ, "PYTHONPATH": str(tree)}, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{done.stdout[-4000:]}{done.stderr[-4000:]}\nThe benchmarks failed in {tree}.")
    return json.loads(record.read_text(encoding="utf-8"))


def duration(seconds):
    unit, scale = next((pair for pair in (("s", 1), ("ms", 1e3)) if seconds * pair[1] >= 1), ("µs", 1e6))
    return f"{seconds * scale:.3g} {unit}"
