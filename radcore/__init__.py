"""Exact ERM, Rademacher complexity and risk certificates for thresholds, intervals and stumps.

Names load on first use, so importing radcore costs next to nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_PUBLIC = {
    "batching": "erm_many",
    "classes": "AllFunctions Finite HypothesisClass Intervals Stumps Thresholds",
    "complexity": "Complexity max_rademacher rademacher supremum",
    "curves": "Curve curve",
    "experiments": "Piecewise Population ScanInterrupted ScanTable Trial representativeness scan",
    "fits": "Fit Fits",
    "fitting": "erm maximize",
    "guarantees": "Bands Certificate GroupCertificates Selection TooFewRows "
    "bands certify certify_groups evaluate sample_size select",
    "inputs": "Prepared prepare",
    "kernels": "warmup",
    "paths": "interval_path",
    "restrictions": "Restriction growth restriction",
    "rules": "Column Constant IntervalUnion Lookup Rule Threshold rule_from_json",
    "splits": "SplitGap split_gap",
}
_HOME = {name: module for module, names in _PUBLIC.items() for name in names.split()}
__all__ = ["bounds", *sorted(_HOME)]

if TYPE_CHECKING:
    from . import bounds as bounds
    from .batching import erm_many as erm_many
    from .classes import AllFunctions as AllFunctions
    from .classes import Finite as Finite
    from .classes import HypothesisClass as HypothesisClass
    from .classes import Intervals as Intervals
    from .classes import Stumps as Stumps
    from .classes import Thresholds as Thresholds
    from .complexity import Complexity as Complexity
    from .complexity import max_rademacher as max_rademacher
    from .complexity import rademacher as rademacher
    from .complexity import supremum as supremum
    from .curves import Curve as Curve
    from .curves import curve as curve
    from .experiments import Piecewise as Piecewise
    from .experiments import Population as Population
    from .experiments import ScanInterrupted as ScanInterrupted
    from .experiments import ScanTable as ScanTable
    from .experiments import Trial as Trial
    from .experiments import representativeness as representativeness
    from .experiments import scan as scan
    from .fits import Fit as Fit
    from .fits import Fits as Fits
    from .fitting import erm as erm
    from .fitting import maximize as maximize
    from .guarantees import Bands as Bands
    from .guarantees import Certificate as Certificate
    from .guarantees import GroupCertificates as GroupCertificates
    from .guarantees import Selection as Selection
    from .guarantees import TooFewRows as TooFewRows
    from .guarantees import bands as bands
    from .guarantees import certify as certify
    from .guarantees import certify_groups as certify_groups
    from .guarantees import evaluate as evaluate
    from .guarantees import sample_size as sample_size
    from .guarantees import select as select
    from .inputs import Prepared as Prepared
    from .inputs import prepare as prepare
    from .kernels import warmup as warmup
    from .paths import interval_path as interval_path
    from .restrictions import Restriction as Restriction
    from .restrictions import growth as growth
    from .restrictions import restriction as restriction
    from .rules import Column as Column
    from .rules import Constant as Constant
    from .rules import IntervalUnion as IntervalUnion
    from .rules import Lookup as Lookup
    from .rules import Rule as Rule
    from .rules import Threshold as Threshold
    from .rules import rule_from_json as rule_from_json
    from .splits import SplitGap as SplitGap
    from .splits import split_gap as split_gap
else:

    def __getattr__(name: str) -> Any:
        if name in ("bounds", "jit", "plot", "sklearn"):
            return importlib.import_module(f"{__name__}.{name}")
        if name not in _HOME:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(importlib.import_module(f"{__name__}.{_HOME[name]}"), name))


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
