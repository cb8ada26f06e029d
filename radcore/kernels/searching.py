"""Binary search from a known lower end."""

from typing import Any

from .compiler import kernel


@kernel
def first_at_least(ascending: Any, start: int, limit: Any) -> int:
    """The first position from `start` on whose item reaches `limit`; the size if there is none."""
    stop = ascending.size
    while start < stop:
        middle = (start + stop) // 2
        start, stop = (middle + 1, stop) if ascending[middle] < limit else (start, middle)
    return start
