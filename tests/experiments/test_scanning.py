import concurrent.futures
import multiprocessing
import os
import pickle
import tracemalloc

import numpy as np
import pytest
from distributed import Client, LocalCluster
from scipy import stats

import radcore as rc

from ..cases import CLASSES, column

STEP, BUMP = rc.Piecewise([0.5], [0.2, 0.8]), rc.Piecewise([-1, 0.3], [0.3, 0.9, 0.1], stats.t(3))
H = rc.Thresholds()
DISTRIBUTIONS = {
    "step": STEP,
    "bump": BUMP,
    "decimals": rc.Population(column(300)[0].round(2), column(300)[1]),
    "integers": rc.Population(*column(300, "int8", "bump")),
    "times": rc.Population(*column(300, "nanoseconds")),
}


def assert_matches_the_verbs(table, classes, known, m):
    for row, (hypotheses, trial) in enumerate((one, trial) for one in classes for trial in table.trials):
        x, y = table.sample(known, m, trial)
        fit = rc.erm(hypotheses, x, y)
        risk = known.risk(fit.rule)
        expected = (fit.risk, risk, risk - known.best_risk(hypotheses), rc.representativeness(hypotheses, x, y, known))
        assert [table[name][row] for name in table.measures] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", DISTRIBUTIONS)
@pytest.mark.parametrize("m", [1, 2, 9, 150])
def test_the_compiled_loop_matches_the_verbs_on_redrawn_trials(name, m):
    classes = [hypotheses for hypotheses, _, _ in CLASSES.values()] + [rc.Intervals(500)]
    assert_matches_the_verbs(
        rc.scan(classes, DISTRIBUTIONS[name], m, trials=15, rng=0), classes, DISTRIBUTIONS[name], m
    )


def test_stumps_on_a_table():
    rng = np.random.default_rng(0)
    known = rc.Population(rng.random((200, 4)).round(1), rng.random(200) < 0.4)
    assert_matches_the_verbs(rc.scan(rc.Stumps(), known, 12, trials=100, rng=0), [rc.Stumps()], known, 12)


def test_a_cell_depends_only_on_the_seed_and_itself():
    options = {"rng": 7, "measures": ["excess", "rademacher", "split_gap"]}
    whole = rc.scan([rc.Intervals(2), H], [BUMP, STEP], [30, 20], trials=12, **options).to_frame()
    part = rc.scan(H, STEP, 20, trials=range(5, 12), workers=2, **options).to_frame()
    assert whole.tail(7).reset_index(drop=True).equals(part)
    assert list(whole) == ["class", "distribution", "m", "trial", "excess", "rademacher", "split_gap"]
    assert rc.scan(H, STEP, 50, trials=30_000, rng=1, workers=2) == rc.scan(H, STEP, 50, trials=30_000, rng=1)
    assert rc.scan(H, STEP, 50, trials=9, rng=1) != rc.scan(H, STEP, 50, trials=9, rng=2)


def test_the_summary():
    def first_x(trial):
        return trial.x[0]

    table = rc.scan([H, rc.Intervals()], STEP, 40, trials=50, measures=["risk_upper", first_x], delta=0.99, rng=0)
    table = pickle.loads(pickle.dumps(table))
    summary, risks = table.summary(), rc.scan(H, STEP, 40, trials=50, rng=0)["true_risk"]
    assert table["first_x"][:50].tolist() == table["first_x"][50:].tolist()
    assert summary["failed"][0] == np.mean(risks > table["risk_upper"][:50])
    assert np.isnan(summary["failed"][1])
    assert summary["stderr"][1] == pytest.approx(stats.sem(table["first_x"][:50]))
    assert summary["q50"][1] == np.median(table["first_x"][:50])
    assert len(summary) == len(summary.to_frame()) == len(str(summary).splitlines()) - 1 == 4


@pytest.mark.parametrize("workers", [1, 2])
def test_an_error_names_its_cell(workers):
    with pytest.raises(RuntimeError, match=r"'odd' failed for class Thresholds.*Piecewise.*m=20, trial 3: ZeroDiv"):
        rc.scan(H, STEP, [10, 20], trials=5, measures={"odd": lambda t: 1 / (t.m + t.trial - 23)}, workers=workers)


def test_an_interrupted_scan_keeps_its_finished_cells():
    def stop_at_30(trial):
        if trial.m == 30:
            raise KeyboardInterrupt
        return 0

    with pytest.raises(rc.ScanInterrupted) as caught:
        rc.scan(H, STEP, [10, 20, 30], trials=5, measures=["excess", stop_at_30], rng=0)
    assert caught.value.table == rc.scan(H, STEP, [10, 20], trials=5, measures=["excess", stop_at_30], rng=0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"trials": 10**13}, "GiB"),
        ({"trials": 10**30}, "GiB"),
        ({"m": 2 * 10**9}, "GiB"),
        ({"m": [5, 5]}, "twice"),
        ({"m": []}, "empty"),
        ({"measures": ["loss"]}, "unknown measure"),
        ({"measures": [lambda t: 0, lambda t: 1]}, "taken"),
        ({"distributions": "step"}, "Piecewise or a Population"),
        ({"classes": rc.Finite()}, "cannot score"),
        ({"distributions": rc.Population([[1, 2]], [0]), "measures": "train_risk"}, "one column"),
    ],
)
def test_a_bad_grid_is_refused_at_once(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.scan(**{"classes": H, "distributions": STEP, "m": 10, **change})


def test_memory_beyond_the_table_does_not_grow():
    def extra(trials):
        tracemalloc.start()
        rc.scan(H, STEP, 20, trials=trials, rng=0)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - 32 * trials

    assert extra(10**6) < 1.1 * extra(10**5)


def test_progress_shows_only_when_watched_or_asked(capsys):
    rc.scan(H, STEP, 10, trials=5)
    assert capsys.readouterr() == ("", "")
    rc.scan(H, STEP, 10, trials=5, progress=True)
    assert "100%" in capsys.readouterr().err


class Counting(concurrent.futures.Executor):
    """Counts the blocks that carry a population to another executor."""

    def __init__(self, inner):
        self.inner, self.blocks, self.heavy = inner, 0, 0

    def submit(self, function, *arguments):
        self.blocks += 1
        self.heavy += any(isinstance(item, (bytes, rc.Population)) for item in arguments)
        return self.inner.submit(function, *arguments)


LARGE = rc.Population(*column(20_000, "few values"))
GRID = {"classes": H, "distributions": [LARGE, STEP], "m": [2000, 5000], "trials": 8000, "rng": 0}


def check_deliveries(executor):
    """The engine may hand the population to a worker that has it already, so one scan's count is a matter of luck."""
    expected, scans = rc.scan(**GRID), [Counting(executor) for _ in range(7)]
    for counting in scans:
        assert rc.scan(**GRID, executor=counting) == expected
        assert counting.blocks > 30
    assert 1 <= np.median([counting.heavy for counting in scans]) <= 4


def test_processes_give_the_same_table_and_get_a_population_about_once():
    with concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        check_deliveries(pool)


def test_a_dask_cluster_that_loses_a_worker(tmp_path):
    marker, driver = tmp_path / "died", os.getpid()

    def fatal_once(trial):
        if trial.trial == 150 and os.getpid() != driver and not marker.exists():
            marker.touch()
            os._exit(1)
        return trial.x[0]

    risky = {**GRID, "m": 500, "trials": 600, "measures": ["excess", fatal_once]}
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        check_deliveries(client.get_executor())
        assert rc.scan(**risky, executor=client) == rc.scan(**risky)
    assert marker.exists()
