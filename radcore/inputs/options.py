"""Scalar options."""

import math
import numbers
import os
from typing import Any

import numpy as np

_LEAST_DELTA = 1e-50
_WHOLE = int, np.integer, np.bool_


def number(value: Any, name: str) -> float:
    if type(value) is int or type(value) is float:
        return value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a real number, not {value!r}")
    return int(value) if isinstance(value, numbers.Integral) else float(value)


def probability(value: Any, name: str) -> float:
    """A number strictly between 0 and 1."""
    if not 0 < number(value, name) < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, not {value!r}")
    return float(value)


def delta(value: Any) -> float:
    """A chance of failure, large enough that its smallest shares are still ordinary floats."""
    if probability(value, "delta") < _LEAST_DELTA:
        raise ValueError(f"delta={value!r} is below the limit of {_LEAST_DELTA}")
    return float(value)


def count(value: Any, name: str, least: int = 1) -> int:
    """An integer. A whole float such as 1e6 serves."""
    if type(value) is int and value >= least:
        return value
    whole = number(value, name)
    if isinstance(value, bool) or not least <= whole < math.inf or whole != int(whole):
        raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")
    return int(whole)


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, _WHOLE) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def choice(value: Any, name: str, allowed: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
    return value


def costs(cost_fp: Any, cost_fn: Any) -> tuple[float, float]:
    pair = number(cost_fp, "cost_fp"), number(cost_fn, "cost_fn")
    check_costs(*pair)
    return pair


def check_costs(cost_fp: Any, cost_fn: Any) -> None:
    """Costs, as numbers or arrays, are finite and not negative, and at least one is positive."""
    for name, cost in (("cost_fp", cost_fp), ("cost_fn", cost_fn)):
        if not _everywhere((cost >= 0) & (cost < 1e308)):
            raise ValueError(f"{name} must be finite and not negative, but is {cost}")
    if not _everywhere((cost_fp > 0) | (cost_fn > 0)):
        raise ValueError("cost_fp and cost_fn are both zero, so every rule is as good as any other")


def _everywhere(truth: Any) -> bool:
    return truth if isinstance(truth, bool) else bool(truth.all())


def workers(value: Any) -> int:
    """A number of threads. −1 is every core that this process may use."""
    if number(value, "workers") == -1:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return count(value, "workers (or -1 for all cores)")


def generator(rng: Any) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(f"rng must be a seed or a Generator, not {rng!r}: {error}") from None


def seed(rng: Any) -> int:
    return int(generator(rng).integers(2**63))


def columns(d: Any) -> int | None:
    return None if d is None else count(d, "d")


def span(value: Any, name: str) -> tuple[float, float]:
    """A finite (low, high) pair."""
    if np.shape(value) != (2,):
        raise ValueError(f"{name} must be a (low, high) pair, not {value!r}")
    low, high = (number(end, name) for end in value)
    if not -math.inf < low <= high < math.inf:
        raise ValueError(f"{name} must be finite with low <= high, not {value!r}")
    return low, high


def rate_range(value: Any, name: str) -> tuple[float, float]:
    """A floor, or a (low, high) pair, within [0, 1]."""
    if np.ndim(value) == 0 and 0 <= number(value, name) <= 1:
        return float(value), 1.0
    if np.ndim(value) and (pair := span(value, name))[0] >= 0 and pair[1] <= 1:
        return pair
    raise ValueError(f"{name} must lie between 0 and 1, not {value!r}")
