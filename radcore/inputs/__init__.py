"""Turns what users pass into plain arrays. Nothing else validates data, and no input is written to."""

from .columns import prepare, read_features
from .features import Features, Layout, Prepared
from .samples import Sample, read_gains, read_sample

__all__ = ["Features", "Layout", "Prepared", "Sample", "prepare", "read_features", "read_gains", "read_sample"]
