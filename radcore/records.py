"""What results have in common."""

import dataclasses
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
_new, _set = object.__new__, object.__setattr__


def trusted(kind: type[T], fields: dict[str, Any]) -> T:
    """A frozen dataclass from values known to be right. Its own constructor would double a small fit's time."""
    record = _new(kind)
    _set(record, "__dict__", fields)
    return record


class HoldsArrays:
    """For frozen dataclasses: their arrays are read-only, and compare by value."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()

    def __eq__(self, other: object) -> bool:
        names = [field.name for field in dataclasses.fields(self)]  # type: ignore[arg-type]
        return type(other) is type(self) and all(_same(vars(self)[name], vars(other)[name]) for name in names)


def _same(left: Any, right: Any) -> bool:
    return bool(np.array_equal(left, right) if isinstance(left, np.ndarray) else left == right)
