"""Statements about new data that hold with probability 1 − δ. docs/theory.md proves each of them."""

from ..inputs.samples import TooFewRows
from .certificates import Certificate
from .certifying import certify, evaluate
from .groups import GroupCertificates, certify_groups
from .planning import sample_size
from .rate_bands import Bands, bands
from .selection import Selection, select

__all__ = [
    "Bands",
    "Certificate",
    "GroupCertificates",
    "Selection",
    "TooFewRows",
    "bands",
    "certify",
    "certify_groups",
    "evaluate",
    "sample_size",
    "select",
]
