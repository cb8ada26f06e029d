"""Hypothesis classes: one file each. `base.Hypotheses` says what a class must and may provide."""

from .all_functions import AllFunctions
from .base import Hypotheses
from .custom import HypothesisClass, adopt
from .finite import Finite
from .intervals import Intervals
from .stumps import Stumps
from .thresholds import Thresholds

__all__ = ["AllFunctions", "Finite", "Hypotheses", "HypothesisClass", "Intervals", "Stumps", "Thresholds", "adopt"]
