"""Turns what users pass into plain arrays. Nothing else validates data, and no input is written to."""

from .features import Features, Layout, Prepared, prepare, read_features
from .samples import Sample, read_gains, read_sample

__all__ = [
    "Features",
    "Layout",
    "Prepared",
    "Sample",
    "prepare",
    "read_features",
    "read_gains",
    "read_sample",
]
