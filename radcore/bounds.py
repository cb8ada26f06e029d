"""The formulas of the lecture notes, with their constants as stated. They broadcast, and never load Numba.

Losses lie in [0, 1], logarithms are natural, and R = (2/m)·E sup Σ ε·ℓ. See docs/theory.md.
"""

import functools
import importlib
import math
from typing import Any

import numpy as np

__all__ = [
    "binomial_lower",
    "binomial_upper",
    "hoeffding_union",
    "markov_excess",
    "massart",
    "mcdiarmid_excess",
    "rademacher_from_growth",
    "threshold_failure",
    "threshold_sample_size",
]


def _real(value: Any, name: str, low: float, high: float = math.inf, *, closed: bool = True) -> Any:
    """`value` as floats in [low, high], or in (low, high) if not `closed`."""
    if type(value) in (int, float) and (low < value or (closed and low == value)) and value < min(high, 1e308):
        return np.float64(value)
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" and not all(isinstance(item, (int, float)) for item in array.flat):
        raise TypeError(f"{name} must be a real number or an array of them, not {value!r}")
    try:
        array = array.astype(np.float64)
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None
    inside = (low <= array) & (array <= high) if closed else (low < array) & (array < high)
    if not (inside & np.isfinite(array)).all():
        span = f"at least {low}" if high == math.inf else f"{'' if closed else 'strictly '}between {low} and {high}"
        raise ValueError(f"{name} must be finite and {span}, not {value!r}")
    return array


def _delta(delta: Any) -> Any:
    return _real(delta, "delta", 0, 1, closed=False)


def _log_count(count: Any, name: str) -> Any:
    """The logarithm of counts, which may be Python ints too large for a float."""
    array = np.asarray(count)
    if array.dtype == object and all(isinstance(item, (int, float)) and item >= 1 for item in array.flat):
        return np.vectorize(math.log, otypes=[float])(array)
    return np.log(_real(count, name, 1))


def _plain(result: Any) -> Any:
    return np.asarray(result).item() if np.ndim(result) == 0 else result


def threshold_sample_size(epsilon: Any, delta: Any) -> Any:
    """⌈ln(2/δ)/ε⌉ rows give an error of at most ε with probability 1 − δ, if a threshold gives the true labels.

    >>> threshold_sample_size(0.01, 0.05)
    369
    """
    rows = np.ceil(np.log(2 / _delta(delta)) / _real(epsilon, "epsilon", 1e-15, 1))
    return _plain(rows.astype(np.int64))


def threshold_failure(epsilon: Any, m: Any) -> Any:
    """2(1 − ε)^m, at most 1: a bound on the chance that the error passes ε in that same case.

    >>> round(threshold_failure(0.01, 369), 4)
    0.049
    """
    return _plain(np.minimum(1.0, 2 * (1 - _real(epsilon, "epsilon", 0, 1)) ** _real(m, "m", 0)))


def hoeffding_union(n: Any, m: Any, delta: Any) -> Any:
    """√(ln(2n/δ)/2m) bounds |L_D − L_S| for n fixed rules at once, with probability 1 − δ.

    >>> round(hoeffding_union(500, 10_000, 0.05), 4)
    0.0223
    """
    return _plain(np.sqrt((_log_count(n, "n") + np.log(2 / _delta(delta))) / (2 * _real(m, "m", 1))))


def massart(n: Any, m: Any) -> Any:
    """√(2 ln n/m) bounds E max (1/m)·Σ ε·ℓ over n rules, which is R/2.

    >>> round(massart(500, 10_000), 4)
    0.0353
    """
    return _plain(np.sqrt(2 * _log_count(n, "n") / _real(m, "m", 1)))


def rademacher_from_growth(tau: Any, m: Any) -> Any:
    """2√(2 ln τ/m) bounds R for a class with τ labellings. τ may be a huge Python int.

    >>> round(rademacher_from_growth(101, 100), 4)
    0.6076
    """
    return _plain(2 * np.sqrt(2 * _log_count(tau, "tau") / _real(m, "m", 1)))


def markov_excess(expected_rep: Any, delta: Any) -> Any:
    """E Rep/δ bounds ERM's excess risk with probability 1 − δ.

    >>> markov_excess(0.01, 0.25)
    0.04
    """
    return _plain(_real(expected_rep, "expected_rep", 0) / _delta(delta))


def mcdiarmid_excess(expected_rep: Any, m: Any, delta: Any) -> Any:
    """E Rep + 5√(ln(2/δ)/m) bounds ERM's excess risk with probability 1 − δ.

    >>> round(mcdiarmid_excess(0.01, 10_000, 0.05), 4)
    0.106
    """
    return _plain(_real(expected_rep, "expected_rep", 0) + 5 * np.sqrt(np.log(2 / _delta(delta)) / _real(m, "m", 1)))


def binomial_upper(errors: Any, m: Any, delta: Any) -> Any:
    """The Clopper-Pearson upper limit on a fixed rule's error rate: the 1 − δ quantile of Beta(k + 1, m − k).

    >>> round(binomial_upper(0, 100, 0.05), 4)
    0.0295
    """
    return _plain(_binomial_upper(*_trials(errors, m), _delta(delta)))


def _binomial_upper(k: Any, rows: Any, delta: Any) -> Any:
    """`binomial_upper` of floats, or arrays of them, that are known to be valid."""
    limit = _beta_quantile(k + 1, rows - k + (k == rows), delta, upper=True)
    if limit.ndim:
        return np.where(k == rows, 1.0, limit)
    return 1.0 if k == rows else limit


def binomial_lower(errors: Any, m: Any, delta: Any) -> Any:
    """The Clopper-Pearson lower limit: the δ quantile of Beta(k, m − k + 1).

    >>> round(binomial_lower(100, 100, 0.05), 4)
    0.9705
    """
    k, rows = _trials(errors, m)
    limit = _beta_quantile(k + (k == 0), rows - k + 1, _delta(delta), upper=False)
    return _plain(limit * (k > 0))  # 0 if none is


def _beta_quantile(a: Any, b: Any, level: Any, upper: bool) -> Any:
    """The point with `level` of Beta(a, b) above or below it.

    SciPy's inverse misses at some counts past 10⁷ rows and at tiny levels, so its tail is checked, and a miss
    is found again by bisection on the float's bits.
    """
    special = _special()
    points = special.betainccinv(a, b, level) if upper else special.betaincinv(a, b, level)
    # The mirrored tail is three times as fast. What rounding 1 − p makes it miss is only found again.
    hit = abs((special.betainc(b, a, 1 - points) if upper else special.betainc(a, b, points)) - level) <= 1e-6 * level
    if hit.all() if hit.ndim else hit:
        return points
    points, missed, tail = np.array(points), ~np.array(hit), special.betaincc if upper else special.betainc
    a, b, level = (np.broadcast_to(part, points.shape)[missed] for part in (a, b, level))
    low, high = np.zeros(len(a), np.int64), np.ones(len(a)).view(np.int64)
    for _ in range(62):
        middle = low + (high - low) // 2
        past = (tail(a, b, middle.view(np.float64)) <= level) == upper
        low, high = np.where(past, low, middle), np.where(past, middle, high)
    points[missed] = (high if upper else low).view(np.float64)
    return points


@functools.cache
def _special() -> Any:
    """Imported on first use."""
    return importlib.import_module("scipy.special")


def _trials(errors: Any, m: Any) -> tuple[Any, Any]:
    k, rows = _real(errors, "errors", 0), _real(m, "m", 1)
    if np.count_nonzero(k > rows):
        raise ValueError("errors cannot be more than m")
    return k, rows
