"""radcore's own maximisers, for your `@njit` code. They allocate nothing, check nothing and release the GIL.

Each takes one finite gain per row, and `order` and `ends` from `sorted_arrays`. It returns the best value and
a run [start, stop): the rule is true on the rows order[start:stop]. Float gains are added as floats; pass them
through `round_gains` first for radcore's exact sums and ties.

>>> import numpy as np, radcore as rc
>>> from radcore import jit
>>> x = rc.prepare([[1.0, 9.0], [2.0, 7.0], [3.0, 8.0]])
>>> value, column, start, stop = jit.best_stump(np.array([1, -2, 1]), *jit.sorted_arrays(x))
>>> print(value, jit.to_rule(rc.Stumps(), x, start, stop, column))
2 x[:, 1] >= 7.5
"""

from typing import Any

from .classes.runs import Runs
from .inputs import options, prepare
from .inputs.containers import Array
from .kernels import maximisers, tariffs
from .kernels.arrays import ABOVE, BELOW
from .kernels.compiler import exported
from .rules import Rule

__all__ = [
    "ABOVE",
    "BELOW",
    "BOTH",
    "best_interval",
    "best_stump",
    "best_threshold",
    "round_gains",
    "sorted_arrays",
    "to_rule",
]

BOTH = ABOVE | BELOW

best_threshold = exported(maximisers.best_threshold)
best_interval = exported(maximisers.best_interval)
best_stump = exported(maximisers.best_stump)
round_gains = exported(tariffs.round_gains)


def sorted_arrays(x: Any) -> tuple[Array, Array]:
    """(order, ends), read-only with shape (d, m): each column's rows in ascending order, and the positions
    that end a run of equal values. `best_stump` takes them whole, the others one column's row of each."""
    return prepare(x).sorted()


def to_rule(hypotheses: Any, x: Any, start: int, stop: int, column: int = 0) -> Rule:
    """The rule of `Thresholds`, `Intervals(1)` or `Stumps` for a run that a kernel found in prepared x."""
    features = prepare(x)
    if not isinstance(hypotheses, Runs) or hypotheses._shape is None:
        raise TypeError(f"to_rule takes Thresholds, Intervals(1) or Stumps, not {hypotheses!r}")
    start, stop, column = (options.count(value, "a run's position", least=0) for value in (start, stop, column))
    inner = 0 < start < stop < features.m
    if not (start <= stop <= features.m and column < features.d) or (inner and hypotheses._chains(1)):
        raise ValueError(f"[{start}, {stop}) of column {column} is not a run of {hypotheses!r} on this x")
    return hypotheses._rule_in_order(features, column, start, stop)
