"""Values in a rule's stored form: strict JSON that any parser reads without rounding."""

import datetime
import math
from typing import Any

import numpy as np

from . import cuts
from .cuts import Cut
from .inputs.containers import Array, as_time

FORMAT = 1


def encode(value: Cut) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": str(value)}
    if isinstance(value, int):
        return value if abs(value) <= 2**53 else {"int": str(value)}
    time, _ = as_time(value)
    unit = np.datetime_data(time.dtype)[0]
    if isinstance(time, np.timedelta64):
        return {"timedelta": str(time.astype(np.int64)), "unit": unit}
    return {"utc" if isinstance(value, datetime.datetime) else "datetime": str(time), "unit": unit}


def decode(stored: Any) -> Cut:
    if not isinstance(stored, dict):
        return stored
    if "float" in stored:
        return float(stored["float"])
    if "int" in stored:
        return int(stored["int"])
    if "timedelta" in stored:
        return np.timedelta64(int(stored["timedelta"]), stored["unit"])
    if "utc" in stored:
        return cuts.in_utc(np.datetime64(stored["utc"], stored["unit"]))
    return np.datetime64(stored["datetime"], stored["unit"])


def encode_column(column: Array) -> dict[str, Any]:
    return {"dtype": column.dtype.name, "values": [encode(value) for value in cuts.comparable(column).tolist()]}


def decode_column(stored: dict[str, Any]) -> Array:
    dtype = np.dtype(stored["dtype"])
    if dtype.kind not in "biufmM":
        raise TypeError(f"a column cannot have dtype {dtype}")
    plain = cuts.comparable(np.empty(0, dtype)).dtype
    return np.array([decode(value) for value in stored["values"]], plain).view(dtype)
