"""What a scan records, for one block of trials."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..classes import Hypotheses
from ..complexity import rademacher
from ..fits import Fit
from ..fitting import erm
from ..guarantees import Certificate, certify
from ..inputs.containers import Array
from ..splits import split_gap
from .distributions import Distribution, Outcomes, representativeness

DEFAULT = ("train_risk", "true_risk", "excess", "representativeness")
BOUNDED = {"risk_upper": "true_risk", "excess_upper": "excess"}  # each bound, and what it bounds
KEYS = ("class", "distribution", "m", "trial")
_BATCH = 2**19  # values in one call of a compiled loop
_SPLITS = 32


@dataclass(frozen=True, eq=False)
class Trial:
    """What a user's measure is given: one class, and one sample (y as booleans), which it must not change."""

    hypotheses: Any
    distribution: Any
    m: int
    trial: int
    x: Any
    y: Array
    delta: float
    _seed: int

    @property
    def rng(self) -> np.random.Generator:
        """A new generator, seeded by the scan's seed and this trial alone."""
        return np.random.default_rng([self._seed, self.trial])

    @functools.cached_property
    def fit(self) -> Fit:
        return erm(self.hypotheses, self.x, self.y)

    @functools.cached_property
    def certificate(self) -> Certificate:
        return certify(self.hypotheses, self.x, self.y, delta=self.delta, rng=self.rng)


# The scan derives `excess` from `true_risk`, since the best risk is the same in every trial.
_BUILT_IN: dict[str, Callable[[Trial], Any]] = {
    "train_risk": lambda t: t.fit.risk,
    "true_risk": lambda t: t.distribution.risk(t.fit.rule),
    "representativeness": lambda t: representativeness(t.hypotheses, t.x, t.y, t.distribution, positive=True),
    "rademacher": lambda t: rademacher(t.hypotheses, t.x, rng=t.rng).value,
    "split_gap": lambda t: split_gap(t.hypotheses, t.x, t.y, splits=_SPLITS, rng=t.rng).value,
    "risk_upper": lambda t: t.certificate.risk_upper,
    "excess_upper": lambda t: t.certificate.excess_upper,
}


def read_measures(measures: Any) -> dict[str, Any]:
    """Column name to a user's function, or to None for a built-in measure."""
    items = [measures] if isinstance(measures, (str, Mapping)) or callable(measures) else list(measures)
    found: dict[str, Any] = {}
    for item in items:
        if isinstance(item, str):
            if item not in (*_BUILT_IN, "excess"):
                raise ValueError(
                    f"unknown measure {item!r}; use one of {sorted([*_BUILT_IN, 'excess'])}, or a function"
                )
            found[item] = None
            continue
        named = item if isinstance(item, Mapping) else {getattr(item, "__name__", "measure"): item}
        for name, function in named.items():
            if not callable(function):
                raise TypeError(f"a measure must be a name or a function of a Trial, not {function!r}")
            if name in (*KEYS, *_BUILT_IN, "excess", *found):
                raise ValueError(f"the column name {name!r} is taken; name the measure with {{name: function}}")
            found[name] = function
    if not found:
        raise ValueError("measures is empty")
    return found


def cell_seed(seed: int, distribution: Distribution, m: int) -> int:
    """The seed of every class's samples of one size from one distribution."""
    digest = hashlib.sha256(f"{seed} {m} ".encode() + distribution._digest).digest()
    return int.from_bytes(digest[:8], "little") >> 1


@dataclass(frozen=True)
class Design:
    """What every block of a scan has in common."""

    classes: tuple[Hypotheses, ...]
    measures: dict[str, Any]
    delta: float
    seed: int

    def in_python(self, hypotheses: Hypotheses) -> list[str]:
        """The measures that the compiled loop does not give."""
        return [name for name in self.measures if hypotheses._runs is None or name not in Outcomes._fields]

    def trials_per_block(self, distribution: Distribution, m: int, values: int) -> int:
        """So that a block takes about as long as `values` compiled values."""
        in_python = sum(len(self.in_python(hypotheses)) for hypotheses in self.classes)
        cost = distribution._trial_cost(m)
        return max(1, values // ((cost + 16) * len(self.classes) + (20_000 + 10 * cost) * in_python))


def run_block(design: Design, distribution: Distribution, m: int, trials: range) -> Array:
    """The measures, with shape (classes, measures, trials)."""
    names, seed = list(design.measures), cell_seed(design.seed, distribution, m)
    values = np.empty((len(design.classes), len(names), len(trials)))
    compiled = {i: runs for i, hypotheses in enumerate(design.classes) if (runs := hypotheses._runs)}
    if compiled and (wanted := set(names) & set(Outcomes._fields)):
        step = max(1, _BATCH // (m + 4))
        for start in range(0, len(trials), step):
            found = distribution._trials(list(compiled.values()), seed, trials[start : start + step], m)
            for i, outcomes in zip(compiled, found):
                for name in wanted:
                    values[i, names.index(name), start : start + step] = getattr(outcomes, name)
    remaining = [design.in_python(hypotheses) for hypotheses in design.classes]
    for column, number in enumerate(trials if any(remaining) else ()):
        x, y = distribution._draw(seed, number, m)
        for array in (x, y):
            if isinstance(array, np.ndarray):
                array.flags.writeable = False
        for i, hypotheses in enumerate(design.classes):
            trial = Trial(getattr(hypotheses, "given", hypotheses), distribution, m, number, x, y, design.delta, seed)
            for name in remaining[i]:
                values[i, names.index(name), column] = _measure(name, design.measures[name] or _BUILT_IN[name], trial)
    return values


def _measure(name: str, function: Callable[[Trial], Any], trial: Trial) -> float:
    try:
        return float(function(trial))
    except Exception as error:
        raise RuntimeError(
            f"the measure {name!r} failed for class {trial.hypotheses!r}, distribution {trial.distribution!r}, "
            f"m={trial.m}, trial {trial.trial}: {type(error).__name__}: {error}"
        ) from error
