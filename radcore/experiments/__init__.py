"""Known distributions, and scans that compare what happens on them with what the theory allows."""

from .distributions import representativeness
from .measures import Trial
from .piecewise import Piecewise
from .population import Population
from .scanning import ScanInterrupted, scan
from .tables import ScanTable

__all__ = ["Piecewise", "Population", "ScanInterrupted", "ScanTable", "Trial", "representativeness", "scan"]
