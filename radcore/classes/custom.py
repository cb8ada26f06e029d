"""Users' own classes."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..inputs import Features
from ..inputs.containers import Array
from ..rules import apply
from .base import Hypotheses


@runtime_checkable
class HypothesisClass(Protocol):
    """A class of your own: anything with an exact `maximize`.

    That gives it `erm`, `erm_many`, `maximize`, `supremum`, `rademacher`, `split_gap` and `certify`. An
    optional `growth(m, d)`, a bound on its labellings of m rows, adds `growth`, `max_rademacher` and
    `sample_size`.

    >>> import radcore as rc
    >>> class Parity:
    ...     def maximize(self, x, gains):
    ...         rules = [lambda x, r=r: x % 2 == r for r in (0, 1)]
    ...         return max(((h, gains[h(x)].sum()) for h in rules), key=lambda pair: pair[1])
    >>> rc.erm(Parity(), [1, 2, 3], [1, 0, 1]).loss
    0
    """

    def maximize(self, x: Any, gains: Array) -> tuple[Callable[[Any], Any], float]:
        """The rule h with the largest Σ gains[i]·h(x)[i], and that sum.

        x is a read-only array or the caller's frame, without missing rows. `gains` is float64, and may have
        been multiplied by a positive number. A rule maps such an x to m booleans, each from its own row
        alone. Guarantees hold only if the maximum is exact and the class does not depend on the sample.
        """


@dataclass(frozen=True)
class Custom(Hypotheses):
    given: Any
    _layout = "any"

    def _maximize(self, features: Features, gains: Array) -> Any:
        real = gains.astype(np.float64)
        result = self.given.maximize(features.plain(), real.copy())
        if not (isinstance(result, tuple) and len(result) == 2 and callable(result[0])):
            raise TypeError(f"{self!r}.maximize must return (rule, value), not {result!r}")
        rule, value = result
        earned = real @ apply(rule, features)
        if not math.isclose(earned, value, abs_tol=1e-6 * np.abs(real).sum()):
            raise ValueError(f"{self!r}.maximize reported the value {value}, but its rule earns {earned}")
        return rule

    def _growth(self, m: int, d: int | None) -> int:
        return int(self.given.growth(m, d)) if hasattr(self.given, "growth") else super()._growth(m, d)

    def __repr__(self) -> str:
        plain = type(self.given).__repr__ is object.__repr__  # which would show an address
        return f"{type(self.given).__name__}()" if plain else repr(self.given)


def adopt(hypotheses: Any) -> Hypotheses:
    """A built-in or a user's class, in the form that the verbs call."""
    if isinstance(hypotheses, Hypotheses):
        return hypotheses
    if isinstance(hypotheses, type):
        raise TypeError(f"pass an instance, {hypotheses.__name__}(), not the class itself")
    if not isinstance(hypotheses, HypothesisClass):
        raise TypeError(
            "the first argument must be a hypothesis class such as Thresholds(), or an object with a "
            f"maximize method, not {type(hypotheses).__name__}"
        )
    return Custom(hypotheses)
