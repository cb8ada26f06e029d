"""`scan`: a grid of classes, distributions and sample sizes, run in blocks of trials."""

from __future__ import annotations

import contextlib
import importlib.util
import itertools
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ..classes import adopt
from ..inputs import options
from ..inputs.containers import Array
from ..inputs.features import check_rows
from ..threads import for_each
from .distributions import as_distribution
from .measures import BOUNDED, DEFAULT, Design, read_measures, run_block
from .remote import Block, run_remotely
from .tables import ScanTable

MAX_BYTES = 2**36
_LOCAL_BLOCK, _REMOTE_BLOCK = 2**19, 2**22  # values: a few milliseconds, and enough to hide a round trip
_WINDOW = 64
_TRIAL_BYTES = 128  # of workspace for each row of a trial


class ScanInterrupted(KeyboardInterrupt):
    """Ctrl-C during a scan. `table` holds the cells that had finished."""

    def __init__(self, table: ScanTable) -> None:
        super().__init__(table)
        self.table = table

    def __str__(self) -> str:
        return f"the scan was interrupted; this exception's .table holds {len(self.table.cells):,} finished cell(s)"


def scan(
    classes: Any,
    distributions: Any,
    m: Any,
    *,
    trials: int | range = 1000,
    measures: Any = DEFAULT,
    delta: float = 0.05,
    rng: Any = None,
    workers: int = 1,
    executor: Any = None,
    progress: bool | None = None,
) -> ScanTable:
    """Run ERM on fresh samples for each class, distribution and m (one of each, or a list), and measure it.

    Measures are "train_risk", "true_risk", "excess", "representativeness", "rademacher", "split_gap",
    "risk_upper", "excess_upper", a function of a `Trial`, or {name: function}. The first four run in compiled
    code for thresholds, intervals and stumps. Classes share each trial's sample.

    A trial depends only on the seed, its distribution, its m and its number, so `trials` may be a range that
    continues an earlier scan. `workers` uses threads, and `executor` any `concurrent.futures` executor. A
    progress bar shows by default on long work in a terminal or notebook, if tqdm is installed.

    >>> import radcore as rc
    >>> table = rc.scan(rc.Thresholds(), rc.Piecewise([0.5], [0.2, 0.8]), [10, 1000], trials=500, rng=0)
    >>> table["excess"].reshape(2, 500).mean(axis=1).round(2)
    array([0.1, 0. ])
    """
    owns, knowns = [adopt(one) for one in _listed(classes, "classes")], _listed(distributions, "distributions")
    knowns, sizes = list(map(as_distribution, knowns)), [options.count(size, "m") for size in _listed(m, "m")]
    numbers, threads, asked = _read_trials(trials), options.workers(workers), read_measures(measures)
    stored = {**asked, **dict.fromkeys(BOUNDED[name] for name in asked if name in BOUNDED)}
    computed = {"true_risk" if name == "excess" else name: function for name, function in stored.items()}
    design = Design(tuple(owns), computed, options.delta(delta), options.seed(rng))
    grid = len(owns), len(knowns), len(sizes)
    _check_memory(grid, numbers.stop - numbers.start, len(stored), max(sizes), threads)
    if not (executor is None or hasattr(executor, "submit")):
        raise TypeError(f"executor must be a concurrent.futures executor, not {executor!r}; for threads use workers=")
    if "split_gap" in asked and min(sizes) < 2:
        raise ValueError("the measure 'split_gap' needs m of at least 2")
    if len(set(sizes)) < len(sizes):
        raise ValueError(f"m lists a size twice: {sizes}")
    # This also refuses a class that does not suit a distribution, before any work is done.
    scored = "true_risk" in computed or "representativeness" in computed
    best = np.array([[known._best_risk(own) if scored or own._runs else 0.0 for known in knowns] for own in owns])
    values = {name: np.empty((*grid, len(numbers))) for name in stored}
    done, lock = np.zeros(grid[1:], np.int64), threading.Lock()

    def blocks() -> Iterator[Block]:
        for (i, known), (j, size) in itertools.product(enumerate(knowns), enumerate(sizes)):
            step = design.trials_per_block(known, size, _LOCAL_BLOCK if executor is None else _REMOTE_BLOCK)
            yield from (Block(i, j, size, numbers[first : first + step]) for first in range(0, len(numbers), step))

    def record(block: Block, found: Array) -> None:
        first, columns = block.trials.start - numbers.start, dict(zip(computed, found.transpose(1, 0, 2)))
        if "excess" in stored:
            columns["excess"] = np.maximum(columns["true_risk"] - best[:, block.distribution, None], 0)
        for name, column in values.items():
            column[:, block.distribution, block.size, first : first + len(block.trials)] = columns[name]
        with lock:
            done[block.distribution, block.size] += len(block.trials)
            advance(len(block.trials))

    def work(block: Block) -> None:
        record(block, run_block(design, knowns[block.distribution], block.m, block.trials))

    def table() -> ScanTable:
        finished = np.broadcast_to(done == len(numbers), grid).ravel()
        cells = itertools.compress(itertools.product(_labels(owns), _labels(knowns), sizes), finished)
        rows: Any = slice(None) if finished.all() else finished
        kept = {name: column.reshape(-1, len(numbers))[rows] for name, column in values.items()}
        return ScanTable(tuple(cells), numbers, tuple(asked), design.delta, design.seed, kept)

    try:
        with _progress(progress, done.size * len(numbers)) as advance:
            if executor is None:
                for_each(work, blocks(), threads, len(owns) * max(known._trial_cost(max(sizes)) for known in knowns))
            else:
                engine = executor.get_executor() if hasattr(executor, "get_executor") else executor  # a Dask client
                run_remotely(engine, design, knowns, blocks(), _WINDOW * threads, record)
    except KeyboardInterrupt:
        raise ScanInterrupted(table()) from None
    return table()


def _listed(value: Any, name: str) -> list[Any]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not items:
        raise ValueError(f"{name} is empty")
    return items


def _read_trials(trials: Any) -> range:
    if not isinstance(trials, range):
        return range(options.count(trials, "trials"))
    if trials.step != 1 or not 0 <= trials.start < trials.stop <= 2**62:
        raise ValueError(f"trials must be a count, or a range of consecutive trial numbers, not {trials}")
    return trials


def _labels(items: list[Any]) -> list[str]:
    """Each item's repr, numbered where two are alike."""
    texts = [repr(item) for item in items]
    return [text if text not in texts[:i] else f"{text} #{texts[: i + 1].count(text)}" for i, text in enumerate(texts)]


def _check_memory(grid: tuple[int, int, int], trials: int, measures: int, m: int, threads: int) -> None:
    check_rows(m, "a trial")
    rows, limit = grid[0] * grid[1] * grid[2] * trials, MAX_BYTES
    if hasattr(os, "sysconf"):
        limit = min(limit, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") * 3 // 4)
    if (needed := 8 * rows * measures + _TRIAL_BYTES * m * threads) > limit:
        raise ValueError(
            f"{rows:,} rows at m up to {m:,} need {needed / 2**30:,.0f} GiB of memory, past the limit of "
            f"{limit / 2**30:.0f} GiB here; run the grid in parts, or with trials=range(start, stop)"
        )


@contextlib.contextmanager
def _progress(wanted: bool | None, total: int) -> Iterator[Callable[[int], Any]]:
    watched = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
    if wanted or (wanted is None and watched and importlib.util.find_spec("tqdm")):
        from tqdm.auto import tqdm

        with tqdm(total=total, unit=" trials", unit_scale=True, delay=0 if wanted else 1) as bar:
            yield bar.update
    else:
        yield lambda _: None
