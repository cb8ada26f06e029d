"""Each case checks its answer, and is then timed beside its rivals. No time is asserted."""

import functools
import tracemalloc

import numpy as np
import pytest

from .workloads import CASES

_INEXACT = {"tree"}  # may make more errors than the optimum


def pytest_generate_tests(metafunc):
    names = metafunc.config.getoption("case") or CASES
    alone = metafunc.config.getoption("alone")
    pairs = [(name, who) for name in names for who in ("radcore", *([] if alone else CASES[name].contenders))]
    metafunc.parametrize(("name", "who"), pairs)


@functools.lru_cache(maxsize=1)
def built(name):
    return CASES[name].build()


def read_once(arrays):
    return [array.view(f"u{array.itemsize}").max() for array in arrays]


def peak_bytes(run):
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_speed(benchmark, request, name, who):
    work = built(name)
    benchmark.group = name
    if who == "floor":
        if not work.data:
            pytest.skip("its cost is not a matter of reading the input")
        run = functools.partial(read_once, work.data)
    elif who != "radcore":
        run = work.rivals[who]
        ours, theirs = work.run(), run()
        assert theirs >= ours if who in _INEXACT else np.allclose(ours, theirs, rtol=work.tolerance, atol=0)
    else:
        run = work.run
        np.testing.assert_allclose(run(), work.expected(), rtol=work.tolerance)
        if not request.config.getoption("alone"):
            benchmark.extra_info["peak_bytes"] = peak_bytes(run)
    benchmark(run)
