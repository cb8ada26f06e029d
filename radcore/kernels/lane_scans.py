"""The scan of `maximisers` for eight problems at once, one in each lane of a line."""

from collections.abc import Iterable
from typing import Any

from .arrays import INSIDE, LINE
from .circuits import Line, where
from .compiler import kernel
from .maximisers import choose_interval, choose_threshold

# The lines of a scan's state. Places count rows, and `_SEEN` is the running sum at the latest cut.
_PLACE, _RUN, _CUT, _SEEN, _LOW, _LOW_CUT, _HIGH, _HIGH_CUT, _RISE, _START, _STOP = _LINES = range(11)
STATE = len(_LINES) * LINE


def advance(state: Any, steps: Iterable[tuple[Line, Any]]) -> None:
    """Within a circuit, take in some rows as (gain, whether a cut may follow). Zeros are the state before any."""
    place, run, cut, seen, low, low_cut, high, high_cut, rise, start, stop = (state[line] for line in _LINES)
    for gain, ends in steps:
        place, run = place + 1, run + gain
        cut, seen = where(ends, place, cut), where(ends, run, seen)
        above, higher, steeper = low < seen, high < seen, rise < seen - low
        rise, start, stop = where(steeper, seen - low, rise), where(steeper, low_cut, start), where(steeper, cut, stop)
        low, low_cut = where(above, low, seen), where(above, low_cut, cut)
        high, high_cut = where(higher, seen, high), where(higher, cut, high_cut)
    for line, value in enumerate((place, run, cut, seen, low, low_cut, high, high_cut, rise, start, stop)):
        state[line] = value


@kernel
def restart(state: Any) -> None:
    for i in range(STATE):
        state[i] = 0


@kernel
def best_in_lane(state: Any, lane: int, shape: int) -> tuple[Any, int, int]:
    """`best_run` of the rows up to a lane's last cut."""
    own = state[lane:]
    total, size = own[_SEEN * LINE], own[_CUT * LINE]
    if shape == INSIDE:
        return choose_interval(total, own[_RISE * LINE], own[_START * LINE], own[_STOP * LINE], size)
    extremes = own[_LOW * LINE], own[_LOW_CUT * LINE], own[_HIGH * LINE], own[_HIGH_CUT * LINE]
    return choose_threshold(total, *extremes, size, shape)
