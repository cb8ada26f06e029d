"""radcore as a guest in other people's processes. Every test here runs a real one."""

import os
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import pytest

import radcore as rc

ROOT = Path(__file__).parent.parent
FIT = "import radcore as rc; print(rc.erm(rc.Thresholds(), [0.1, 0.2, 0.4], [0, 1, 1]).cut)"
CUT = "from radcore.kernels import midpoint; print(midpoint(0.1, 0.2, 8), len(midpoint.stats.cache_misses))"
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def start(code, root=ROOT, **environment):
    settings = {**os.environ, "PYTHONPATH": str(root), **{name: str(value) for name, value in environment.items()}}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", textwrap.dedent(code)], cwd=root, env=settings, text=True, **pipes)


def finish(process):
    try:
        out, errors = process.communicate(timeout=300)
    finally:
        process.kill()
    assert (process.returncode, errors) == (0, "")
    return out.strip()


def run(code, root=ROOT, **environment):
    return finish(start(code, root, **environment))


@pytest.fixture(scope="module", autouse=True)
def warm():
    rc.warmup()


@pytest.fixture
def installed(tmp_path):
    """A copy of the package with no cache."""
    shutil.copytree(ROOT / "radcore", tmp_path / "radcore", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def test_importing_is_silent_and_loads_nothing_heavy():
    heavy = run("""
        import sys, radcore as rc
        heavy = {"numba", "scipy", "pandas", "polars", "sklearn", "matplotlib", "tqdm"}
        def loaded(): return sorted(heavy & set(sys.modules))
        [getattr(rc, name) for name in rc.__all__]
        print(loaded())
        rc.bounds.binomial_upper(1, 10, 0.1)
        print(loaded())
    """)
    assert heavy.splitlines() == ["[]", "['scipy']"]


def test_a_call_compiles_only_what_it_needs(tmp_path):
    assert run(FIT, NUMBA_CACHE_DIR=tmp_path) == "0.15"
    assert sorted(path.name.split("-")[0] for path in tmp_path.rglob("*.kernel")) == ["fit_tiny", "midpoint"]


def test_nowhere_to_write(installed):
    blocked = installed / "radcore" / "kernels" / "__pycache__"
    blocked.touch()  # a file in place of each directory stops even root
    assert run(FIT, installed, NUMBA_CACHE_DIR="", XDG_CACHE_HOME=blocked) == "0.15"


def test_the_users_cache_serves_when_the_package_is_not_writable(installed):
    (installed / "radcore" / "kernels" / "__pycache__").touch()
    settings = {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": installed / "home"}
    assert [run(CUT, installed, **settings) for _ in range(2)] == ["0.15 1", "0.15 0"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:999], lambda data: data[:-99] + bytes(99)])
def test_a_damaged_entry_is_replaced(tmp_path, damage):
    run(CUT, NUMBA_CACHE_DIR=tmp_path)
    (entry,) = tmp_path.rglob("*.kernel")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [run(CUT, NUMBA_CACHE_DIR=tmp_path) for _ in range(2)] == ["0.15 1", "0.15 0"]


def test_processes_fill_the_cache_at_once(tmp_path):
    assert [finish(process) for process in [start(FIT, NUMBA_CACHE_DIR=tmp_path) for _ in range(4)]] == ["0.15"] * 4
    assert run(CUT, NUMBA_CACHE_DIR=tmp_path) == "0.15 0"
    assert len(list((tmp_path / "radcore").iterdir())) == 2


def test_an_edit_to_a_callee_in_another_file_takes_effect(installed):
    code = "import radcore as rc; print(rc.Population(range(99), [0] * 99).sample(4, 0))"
    before, source = run(code, installed, NUMBA_CACHE_DIR=""), installed / "radcore" / "kernels" / "signs.py"
    source.write_text(source.read_text(encoding="utf-8").replace("np.uint64(30)", "np.uint64(3)"), encoding="utf-8")
    assert run(code, installed, NUMBA_CACHE_DIR="") != before


EVERYTHING = "from tests import fingerprint; fingerprint.main()"


@pytest.mark.parametrize(
    "setting", [{"NUMBA_DISABLE_JIT": 1}, {"NUMBA_CPU_NAME": "generic"}, {"NUMBA_BOUNDSCHECK": 1}], ids=str
)
def test_every_mode_gives_the_same_answers_and_draws(setting):
    assert run(EVERYTHING, **setting) == run(EVERYTHING)


def test_after_warmup_nothing_is_compiled():
    code = f"""
        from numba.core import event
        with event.install_recorder("numba:compile") as recorder:
            {EVERYTHING}
        print(len(recorder.buffer))
    """
    assert run(code).endswith("\n0")


def test_many_threads_from_the_first_call_on(tmp_path):
    code = """
        import concurrent.futures, numpy as np, radcore as rc
        def job(seed):
            rng = np.random.default_rng(seed % 4)
            x = rng.random(50_000)
            fit = rc.erm(rc.Thresholds(), x, x + rng.random(50_000) > 1)
            return fit, rc.rademacher(rc.Intervals(), x.round(2), rng=0, workers=2).value
        with concurrent.futures.ThreadPoolExecutor(16) as pool:
            print(list(pool.map(job, range(64))) == [job(seed) for seed in range(4)] * 16)
    """
    assert run(code, NUMBA_CACHE_DIR=tmp_path) == "True"


@posix
def test_a_child_forked_after_use():
    code = """
        import os, signal, radcore as rc
        def job(): return rc.scan(rc.Thresholds(), rc.Piecewise([], [0.5]), 100, trials=20_000, rng=0, workers=2)
        before = job()
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(0 if job() == before and rc.erm(rc.Intervals(2), [1, 2], [0, 1]).loss == 0 else 1)
        print(os.wait()[1])
    """
    assert run(code, PYTHONWARNINGS="ignore::DeprecationWarning") == "0"  # BLAS has idle threads


def test_no_global_state_changes():
    code = """
        import os, random, signal, threading, warnings, numba, numpy as np, scipy.special, threadpoolctl
        def state():
            return {
                "seeds": (np.random.get_state()[1].tolist(), np.random.get_state()[2:], random.getstate()),
                "numpy": (np.geterr(), np.get_printoptions()),
                "numba": {name: value for name, value in vars(numba.config).items() if name.isupper()},
                "environment": dict(os.environ),
                "blas": {pool["filepath"]: pool for pool in threadpoolctl.threadpool_info()},  # listed in any order
                "threads": threading.active_count(),
                "signal": signal.getsignal(signal.SIGINT),
                "warnings": list(warnings.filters),
            }
        before = state()
        import radcore as rc
        x = np.arange(3000.0).reshape(-1, 3) % 17 / 17
        rc.certify(rc.Stumps(), x, x[:, 0] > 0.5, method="rademacher"), rc.select(x, workers=2)
        rc.scan(rc.Thresholds(), rc.Piecewise([], [0.5]), 10, workers=2)
        def changed(): return [name for name, value in state().items() if value != before[name]]
        print(changed(), numba.np.ufunc.parallel._is_initialized)
        np.random.random(), np.seterr(all="ignore"), warnings.simplefilter("error")
        print(changed())
    """
    assert run(code).splitlines() == ["[] False", "['seeds', 'numpy', 'warnings']"]


@posix
@pytest.mark.parametrize(
    "call",
    [
        "rc.rademacher(rc.Stumps(), x[:10**6].reshape(-1, 10), draws=10**8)",
        "rc.rademacher(rc.Stumps(), x[:10**6].reshape(-1, 100), draws=10**8)",
        "rc.rademacher(rc.Intervals(50), x, method='monte-carlo', workers=2)",
        "rc.scan(rc.Thresholds(), rc.Piecewise([], [0.5]), [10, 10**5], trials=10**6, workers=2)",
        "rc.scan(rc.Intervals(9), rc.Piecewise([], [0.5]), 2 * 10**7)",
        "[rc.interval_path(x, y, weight=x) for _ in range(99)]",
        "[rc.certify(rc.Intervals(9), x, y) for _ in range(99)]",
        "[rc.prepare(x) for _ in range(99)]",
    ],
)
def test_ctrl_c_ends_a_long_call(call):
    process = start(f"""
        import os, signal, numpy as np, radcore as rc
        signal.signal(signal.SIGINT, signal.default_int_handler)
        rc.warmup()
        x = np.random.default_rng(0).random(5 * 10**7)
        y = np.tile([True, False], len(x) // 2)
        try:
            print("started", flush=True)
            {call}
        except KeyboardInterrupt:
            print("stopped", flush=True)
    """)
    assert process.stdout.readline() == "started\n"
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    sent = time.monotonic()
    assert process.stdout.readline() == "stopped\n"
    assert time.monotonic() - sent < 1
    finish(process)


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_a_mapped_column_of_a_hundred_million_rows_is_not_copied(tmp_path, dtype):
    block = np.random.default_rng(0).integers(0, 250, 10**6)
    labels = (block > 100) ^ (np.arange(10**6) % 10 == 0)
    for name, values in (("x", block.astype(dtype)), ("y", labels.astype(np.int8))):
        with open(tmp_path / name, "wb") as file:
            file.writelines([values.tobytes()] * 100)
    loss, peak = run(f"""
        import tracemalloc, numpy as np, radcore as rc
        x, y = np.memmap({str(tmp_path / "x")!r}, {dtype!r}, "r"), np.memmap({str(tmp_path / "y")!r}, np.int8, "r")
        rc.warmup()
        tracemalloc.start()
        print(rc.erm(rc.Thresholds(), x, y).loss, tracemalloc.get_traced_memory()[1])
    """).split()
    shutil.rmtree(tmp_path)
    assert (int(loss), int(peak) < 5 * 10**6) == (10**7, True)


def test_a_wheel_runs_outside_the_checkout(installed):
    for name in ("pyproject.toml", "setup.cfg", "README.md"):
        shutil.copy(ROOT / name, installed)
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=installed, check=True, capture_output=True)
    shutil.unpack_archive(next(installed.glob("dist/*-py3-none-any.whl")), site := installed / "site", "zip")
    assert (site / "radcore" / "py.typed").exists()
    assert run(f"{FIT}; print(rc.scan.__name__, rc.__file__)", site).split() == [
        "0.15",
        "scan",
        str(site / "radcore" / "__init__.py"),
    ]
