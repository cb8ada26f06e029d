import os

import pytest
from threadpoolctl import threadpool_limits

os.environ["POLARS_MAX_THREADS"] = "1"


def pytest_addoption(parser):
    parser.addoption("--alone", action="store_true", help="time radcore without its rivals")
    parser.addoption("--case", action="append", default=[], help="run this case only; may be repeated")


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    with threadpool_limits(1):
        yield


def pytest_terminal_summary(terminalreporter, config):
    from .ratios import ratio_table

    timed = [entry.as_dict(include_data=False) for entry in config._benchmarksession.benchmarks if entry.stats.data]
    if timed and not config.getoption("alone"):
        terminalreporter.write_line(ratio_table(timed))
