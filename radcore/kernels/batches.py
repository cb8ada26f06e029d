"""How many problems, and their solutions, are laid out.

Problem i has the d consecutive rows of x from d·index[0, i] on as its columns, and the rows index[1, i] and
index[2, i] of the labels and the weights. Its `Solution` is counts[:, i] and then neighbours[:, i].
"""

from typing import Any

import numpy as np

from .arrays import Flags2, Floats2, Ints2, OutFloats2, OutInts, OutInts2, Solution, Strided2, StridedInts2, Tariff
from .compiler import kernel

Problems = tuple[Floats2, int, Flags2, Floats2, Ints2, Strided2, StridedInts2]  # x, d, labels, weight, index, tariffs
Outputs = tuple[OutInts, OutInts2, OutFloats2]  # each problem's best column, counts, neighbours


@kernel
def core_shape(problems: Problems) -> tuple[int, int]:
    """(m, d)."""
    return problems[0].shape[1], problems[1]


@kernel
def problem_at(problems: Problems, problem: int, column: int) -> tuple[Any, Any, Any, Tariff]:
    """One column with its labels, weights and tariff."""
    (x, d, labels, weight, index, scales, prices), i = problems, np.uint64(problem)
    tariff = scales[0, i], scales[1, i], prices[0, i], prices[1, i]
    own = x[np.uint64(index[0, i] * d + column)]
    return own, labels[np.uint64(index[1, i])], weight[np.uint64(index[2, i])], tariff


@kernel
def value_to_reach(solutions: Outputs, problem: int, column: int, tariff: Tariff) -> int:
    """What a rule on this column must be worth to replace that of an earlier one."""
    (_, counts, _), i = solutions, np.uint64(problem)
    return worth(counts[3, i], counts[4, i], tariff) + 1 if column else 0


@kernel
def worth(fp: int, tp: int, tariff: Tariff) -> int:
    return tp * tariff[3] - fp * tariff[2]


@kernel
def given_up(solutions: Outputs, problem: int) -> bool:
    """Whether the solution recorded has no groups."""
    _, counts, _ = solutions
    return counts[2, np.uint64(problem)] == 0


@kernel
def record(solutions: Outputs, problem: int, column: int, found: Solution) -> None:
    (columns, counts, neighbours), i = solutions, np.uint64(problem)
    columns[i] = column
    counts[0, i], counts[1, i], counts[2, i], counts[3, i], counts[4, i], counts[5, i], counts[6, i] = found[:7]
    neighbours[0, i], neighbours[1, i], neighbours[2, i], neighbours[3, i] = found[7:]
