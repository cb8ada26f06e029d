"""Parts of sentences. Numbers are rounded so that a statement only gets weaker."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from ..cuts import Cut, show

# Fixed, so that the caller's decimal context neither changes nor matters.
_EXACT = Context(prec=400)


def _rounded(value: Decimal, digits: int, up: bool) -> str:
    return f"{Context(prec=digits, rounding=ROUND_CEILING if up else ROUND_FLOOR).plus(value):f}"


def figure(value: float, up: bool, digits: int = 3) -> str:
    return _rounded(Decimal(repr(float(value))), digits, up)


def percent(value: float, up: bool, digits: int = 3) -> str:
    return _rounded(Decimal(repr(float(value))).scaleb(2, _EXACT), digits, up)


def confidence(delta: float) -> str:
    sure = _EXACT.subtract(1, Decimal(repr(delta))).scaleb(2, _EXACT)
    return f"{_EXACT.normalize(Decimal(_rounded(sure, 3 - math.floor(math.log10(delta)), False))):f}%"


def assumption(m: int, omitted: int) -> str:
    alike = f"these {m:,} rows are independent, and that new rows are drawn like them"
    complete = f" and complete ({omitted:,} with missing values {'was' if omitted == 1 else 'were'} omitted)"
    return f"This assumes that {alike if m > 1 else 'new rows are drawn like this one'}{complete if omitted else ''}."


def interval(low: Cut, high: Cut) -> str:
    """Ends rounded outward, to enough digits to show the width."""
    digits = 4
    if isinstance(low, float) and isinstance(high, float) and 0 < high - low < math.inf:
        digits = max(1, math.floor(math.log10(max(-low, high))) - math.floor(math.log10(high - low)) + 2)
    return f"[{_end(low, digits, False)}, {_end(high, digits, True)}]"


def _end(cut: Cut, digits: int, up: bool) -> str:
    if not isinstance(cut, float) or math.isinf(cut):
        return show(cut)
    return repr(float(figure(cut, up, digits)))
