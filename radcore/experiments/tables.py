"""The results of a scan."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..complexity import mean_and_error
from ..inputs import options
from ..inputs.containers import Array
from .distributions import as_distribution
from .measures import BOUNDED, KEYS, cell_seed

_SHOWN = 40


class Table:
    """Named columns of one length: `table[name]` is an array, and `to_frame()` a pandas frame."""

    def __init__(self, columns: dict[str, Array]) -> None:
        self._columns = columns

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._columns)

    def _column(self, name: str) -> Array:
        return self._columns[name]

    def __getitem__(self, name: str) -> Array:
        if name not in self.columns:
            raise KeyError(f"no column {name!r}; the columns are {', '.join(self.columns)}")
        return self._column(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self[self.columns[-1]])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Table) or self.columns != other.columns:
            return False
        return all(np.array_equal(self[name], other[name], equal_nan=self[name].dtype.kind == "f") for name in self)

    def to_frame(self) -> Any:
        import pandas

        return pandas.DataFrame({name: self[name] for name in self})

    def __repr__(self) -> str:
        texts = [
            [name, *(f"{item:.4g}" if isinstance(item, float) else str(item) for item in self[name][:_SHOWN].tolist())]
            for name in self
        ]
        aligned = [[text.ljust(max(map(len, column))) for text in column] for column in texts]
        more = [f"... {len(self) - _SHOWN:,} more rows"] * (len(self) > _SHOWN)
        return "\n".join([*("  ".join(row).rstrip() for row in zip(*aligned)), *more])


@dataclass(frozen=True, eq=False, repr=False)
class ScanTable(Table):
    """A row for each class, distribution, m and trial, in that order. `cells` lists the first three."""

    cells: tuple[tuple[str, str, int], ...]
    trials: range
    measures: tuple[str, ...]
    delta: float
    _seed: int
    _values: dict[str, Array]  # each of shape (cells, trials), with whatever the bounds are checked against

    @property
    def columns(self) -> tuple[str, ...]:
        return *KEYS, *self.measures

    def _column(self, name: str) -> Array:
        if name == "trial":
            return np.tile(np.arange(self.trials.start, self.trials.stop), len(self.cells))
        if name in KEYS:
            keys = [cell[KEYS.index(name)] for cell in self.cells]
            return np.repeat(np.array(keys, np.int64 if name == "m" else object), len(self.trials))
        column = self._values[name].reshape(-1)
        column.flags.writeable = False
        return column

    def sample(self, distribution: Any, m: int, trial: int) -> tuple[Any, Array]:
        """The x and y of one trial, drawn again."""
        known, rows = as_distribution(distribution), options.count(m, "m")
        return known._labelled(cell_seed(self._seed, known, rows), options.count(trial, "trial", least=0), rows)

    def summary(self, quantiles: Sequence[float] = (0.05, 0.5, 0.95)) -> Table:
        """A row for each cell and measure: `mean`, `stderr`, the quantiles as `q5`, `q50`, ..., and for a bound
        the share of trials in which it `failed` (NaN for any other measure)."""
        rows = []
        for i, cell in enumerate(self.cells):
            for name in self.measures:
                values = self._values[name][i]
                failed = np.mean(self._values[BOUNDED[name]][i] > values) if name in BOUNDED else np.nan
                rows.append(
                    (*cell, name, len(values), *mean_and_error(values), *np.quantile(values, quantiles), failed)
                )
        names = [*KEYS[:3], "measure", "trials", "mean", "stderr", *(f"q{100 * q:g}" for q in quantiles), "failed"]
        return Table({name: np.array([row[j] for row in rows]) for j, name in enumerate(names)})

    def __repr__(self) -> str:
        return f"ScanTable({len(self.cells):,} cells of {len(self.trials):,} trials; {', '.join(self.measures)})"
