"""Samples shared by the tests and the benchmarks."""

import numpy as np
from hypothesis import strategies as st

import radcore as rc

from . import oracles

# Each class, whether it takes a table, and its labellings by brute force.
CLASSES = {
    "above": (rc.Thresholds(), False, lambda x: oracles.thresholds(x, "above")),
    "below": (rc.Thresholds("below"), False, lambda x: oracles.thresholds(x, "below")),
    "both": (rc.Thresholds("both"), False, lambda x: oracles.thresholds(x, "both")),
    "interval": (rc.Intervals(), False, lambda x: oracles.intervals(x, 1)),
    "two intervals": (rc.Intervals(2), False, lambda x: oracles.intervals(x, 2)),
    "three intervals": (rc.Intervals(3), False, lambda x: oracles.intervals(x, 3)),
    "stumps": (rc.Stumps(), True, oracles.stumps),
    "memoriser": (rc.AllFunctions(), True, oracles.all_functions),
}

AWKWARD = [-np.inf, -1.7e308, -2.0, -5e-324, -0.0, 0.0, 5e-324, 0.1, 0.2, 0.5, 0.5 + 2**-53, 1e17, 1.7e308, np.inf]


@st.composite
def tiny(draw, table, most=8):
    """x and y of a few rows, full of ties and extreme values."""
    m, d = draw(st.integers(1, most)), draw(st.integers(1, 3)) if table else 1
    pool = draw(st.sampled_from([AWKWARD, [0, 1, 2], list(range(12))]))
    x = np.array(draw(st.lists(st.sampled_from(pool), min_size=m * d, max_size=m * d)))
    y = np.array(draw(st.lists(st.booleans(), min_size=m, max_size=m)))
    return x.reshape(m, d) if table else x, y


def _with(x, rng, share, values):
    x[rng.random(len(x)) < share] = values
    return x


def _one_outlier(u, rng):
    x = u.copy()
    x[u.argmax()] = 1e300
    return x


# Each turns uniform draws into a column, mostly in the same order.
SHAPES = {
    "uniform": lambda u, rng: u,
    "heavy tails": lambda u, rng: np.tan(np.pi * (u - 0.5)),
    "many magnitudes": lambda u, rng: np.exp(200 * (u - 0.5)),
    "crowded near one": lambda u, rng: 1 - np.exp(-30 * u),
    "one outlier": _one_outlier,
    "sentinels": lambda u, rng: _with(1e9 + u, rng, 0.3, -999999.0),
    "infinities": lambda u, rng: _with(_with(u - 0.5, rng, 0.1, np.inf), rng, 0.1, -np.inf),
    "mostly zeros": lambda u, rng: _with(_with(u - 0.5, rng, 0.4, 0.0), rng, 0.4, -0.0),
    "few values": lambda u, rng: np.floor(u * 10) / 10,
    "one value": lambda u, rng: np.full(len(u), 0.6),
    "float32": lambda u, rng: u.astype(np.float32),
    "float16": lambda u, rng: u.astype(np.float16),
    "int8": lambda u, rng: (u * 255 - 128).astype(np.int8),
    "int64": lambda u, rng: (u * 1e9).astype(np.int64),
    "huge int64": lambda u, rng: 2**62 + (u * 3000).astype(np.int64),
    "uint64": lambda u, rng: np.uint64(2**63 - 5000) + (u * 1e4).astype(np.uint64),
    "nanoseconds": lambda u, rng: np.datetime64("2031-07-03", "ns") + (u * 1e7).astype("m8[ns]"),
    "byte-swapped": lambda u, rng: u.astype(np.dtype(float).newbyteorder()),
    "strided": lambda u, rng: np.repeat(u, 2)[::2],
}

LABELS = {
    "step": lambda u, rng: (u > 0.6) ^ (rng.random(len(u)) < 0.2),
    "clean": lambda u, rng: u < 0.3,
    "bump": lambda u, rng: (abs(u - 0.5) < 0.2) ^ (rng.random(len(u)) < 0.1),
    "noise": lambda u, rng: rng.random(len(u)) < 0.5,
    "rare": lambda u, rng: rng.random(len(u)) < np.where(u > 0.999, 0.9, 0.001),
    "alternating": lambda u, rng: u.argsort().argsort() % 2 == 1,
}


def column(m, shape="uniform", labels="step", seed=0):
    rng = np.random.default_rng(seed)
    u = rng.random(m)
    return SHAPES[shape](u, rng), LABELS[labels](u, rng)
