"""The results of fitting."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .cuts import Cut
from .inputs import Sample, labels, read_features
from .inputs.containers import Array, is_missing
from .records import HoldsArrays, trusted
from .rules import Rule, Threshold, apply, on_complete_rows

_ONE_FIT = "no argument had a leading axis, so this holds one fit: take it with [()]"


@dataclass(frozen=True)
class Fit:
    """A rule and how it does on the `m` rows kept; `omitted` rows had missing values.

    `loss` is the total cost of its errors, and `risk` is `loss` over the total weight. `tp`, `fp`, `tn` and
    `fn` are sums of weights. `labels` is the caller's (negative, positive). An undefined rate is NaN.
    """

    rule: Any
    loss: float
    risk: float
    m: int
    omitted: int
    tp: float
    fp: float
    tn: float
    fn: float
    labels: tuple[Any, Any]

    @property
    def cut(self) -> Cut | None:
        return self.rule.cut if isinstance(self.rule, Threshold) else None

    @property
    def recall(self) -> float:
        return _rate(self.tp, self.fn)

    @property
    def specificity(self) -> float:
        return _rate(self.tn, self.fp)

    @property
    def precision(self) -> float:
        return _rate(self.tp, self.fp)

    def predict(self, x: Any, *, missing: Any = None) -> Array:
        """The rule's predictions, in the caller's labels. `missing` is the label for rows with a gap."""
        if missing is not None:
            if is_missing(missing) or (missing not in self.labels and not isinstance(missing, (bool, np.bool_))):
                raise ValueError(f"missing must be one of the labels {self.labels}, not {missing!r}")
            missing = bool(missing == self.labels[1] if missing in self.labels else missing)
        if isinstance(self.rule, Rule):
            return labels.decode(self.rule(x, missing=missing), self.labels)
        features = read_features(x, "any", empty=True)
        return labels.decode(on_complete_rows(lambda rows: apply(self.rule, rows), features, missing), self.labels)

    def __str__(self) -> str:
        loss = f"{self.loss:,}" if isinstance(self.loss, int) else f"{self.loss:.6g}"
        omitted = f" ({self.omitted:,} omitted)" if self.omitted else ""
        return f"{self.rule}: loss {loss} on {self.m:,} row{'s' * (self.m != 1)}{omitted}, risk {self.risk:.4g}"


def _rate(hits: float, misses: float) -> float:
    return hits / (hits + misses) if hits + misses else math.nan


def loss_and_risk(tp: Any, fp: Any, tn: Any, fn: Any, costs: tuple[Any, Any], balanced: bool) -> tuple[Any, Any]:
    """For numbers or arrays alike."""
    total = (tp + fn) + (fp + tn)
    if balanced:
        risk = (costs[0] * (fp / (fp + tn)) + costs[1] * (fn / (tp + fn))) / 2
        return risk * total, risk
    loss = costs[0] * fp + costs[1] * fn
    return loss, loss / total


class Terms(NamedTuple):
    """What turns a rule's units into a `Fit`: a sample without its rows."""

    m: int
    omitted: int
    names: tuple[Any, Any]
    costs: tuple[float, float]
    balanced: bool
    scales: tuple[float, float] | None  # units per weight for each label; None without weights

    @staticmethod
    def of(sample: Sample) -> Terms:
        return Terms(sample.m, sample.omitted, sample.names, sample.costs, sample.balanced, sample.scales)


def make_fit(terms: Terms | Sample, rule: Any, fp: Any, tp: Any, negatives: Any, positives: Any) -> Fit:
    """The fit of a rule whose weights are given in units."""
    tp, fp, tn, fn = confusion(fp, tp, negatives, positives, terms.scales)
    return fit_from_weights(terms, rule, tp, fp, tn, fn)


def confusion(fp: Any, tp: Any, negatives: Any, positives: Any, scales: Any) -> tuple[Any, Any, Any, Any]:
    """(tp, fp, tn, fn) as weights, from units. For numbers or arrays alike."""
    tn, fn = negatives - fp, positives - tp
    return (tp, fp, tn, fn) if scales is None else (tp / scales[1], fp / scales[0], tn / scales[0], fn / scales[1])


def fit_from_weights(terms: Terms | Sample, rule: Any, tp: float, fp: float, tn: float, fn: float) -> Fit:
    loss, risk = loss_and_risk(tp, fp, tn, fn, terms.costs, terms.balanced)
    fields = {
        "rule": rule, "loss": loss, "risk": risk, "m": terms.m, "omitted": terms.omitted,
        "tp": tp, "fp": fp, "tn": tn, "fn": fn, "labels": terms.names,
    }  # fmt: skip
    return trusted(Fit, fields)


@dataclass(frozen=True, eq=False)
class Fits(HoldsArrays):
    """An array of fits. `loss` and `risk` are arrays; indexing builds a `Fit`, or gives the `Fits` of a slice."""

    loss: Array
    risk: Array
    _positions: Array = field(repr=False)
    _build: Callable[[int], Fit] = field(repr=False)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.loss.shape

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError(_ONE_FIT)
        return len(self.loss)

    def __getitem__(self, key: Any) -> Any:
        if not self.shape and key != ():
            raise IndexError(_ONE_FIT)
        positions = self._positions[key]
        if np.ndim(positions) == 0:
            return self._build(int(positions))
        return Fits(self.loss[key], self.risk[key], positions, self._build)

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Fits) or self.shape != other.shape:
            return False
        return all(self[key] == other[key] for key in np.ndindex(self.shape))
