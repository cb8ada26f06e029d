"""Labels as booleans, with the two values to predict in."""

from typing import Any

import numpy as np

from .containers import Array, is_missing, missing_entries, missing_error, unwrap

_BLOCK = 2**16  # rows compared at a time, so that each is read from memory once


def encode(y: Array, positive: Any) -> tuple[Array, tuple[Any, Any]]:
    """Which of y are positive, and the (negative, positive) labels. y has no missing values."""
    kind = y.dtype.kind
    if positive is None:
        if kind == "b":
            return np.ascontiguousarray(y), (False, True)
        if kind in "iuf" and (encoded := _conventional(y, (0,) if kind == "u" else (0, -1))) is not None:
            return encoded
    elif np.ndim(positive) or is_missing(positive):
        raise TypeError(f"positive must be one label, not {positive!r}")
    seen, first = _distinct(y)
    if positive is None:
        if not (set(seen) <= {0, 1} or set(seen) <= {-1, 1}):
            listed = " and ".join(map(repr, seen))
            raise ValueError(f"y has the labels {listed}; say which is positive with positive=")
        positive = type(seen[0])(1)
    if kind == "f" and isinstance(positive, float):
        positive = y.dtype.type(positive)  # as y == positive would round it
    positive = positive.item() if isinstance(positive, np.generic) else positive
    if positive == seen[0]:
        return first, (seen[1] if len(seen) == 2 else _opposite(seen[0]), seen[0])
    if len(seen) == 2 and positive == seen[1]:
        return ~first, (seen[0], seen[1])
    if len(seen) == 2 or isinstance(positive, str) != isinstance(seen[0], str):
        raise ValueError(f"positive={positive!r} is not among y's labels, {' and '.join(map(repr, seen))}")
    return ~first, (seen[0], positive)


def _opposite(label: Any) -> Any:
    """The label that y never showed, where convention gives one."""
    return type(label)(label != 1) if isinstance(label, (int, float)) and label in (0, 1, -1) else None


def _conventional(y: Array, others: tuple[int, ...]) -> tuple[Array, tuple[Any, Any]] | None:
    """y as booleans, if it holds only 1 and one of `others`."""
    number = float if y.dtype.kind == "f" else int
    if y.itemsize == 1 and y.flags.c_contiguous and y.view(np.uint8).max(initial=0) <= 1:
        return y.view(bool), (0, 1)
    labels, flat = np.empty(y.shape, bool), y.reshape(-1)
    for other in others:
        for start in range(0, y.size, _BLOCK):
            part = flat[start : start + _BLOCK]
            ones = np.count_nonzero(np.equal(part, 1, out=labels.reshape(-1)[start : start + _BLOCK]))
            if ones + np.count_nonzero(part == other) != part.size:
                break
        else:
            return labels, (number(other), number(1))
    return None


def _distinct(y: Array) -> tuple[list[Any], Array]:
    """The one or two labels in order of appearance, and where y is the first."""
    flat = y.reshape(-1)
    first = known = flat == flat[:1]
    rows = [0]
    while not known.all():
        rows.append(int(known.argmin()))
        if len(rows) == 3:
            a, b, c = flat[rows].tolist()
            raise ValueError(f"y has a third label, {c!r}, beside {a!r} and {b!r}; there must be at most two")
        known = known | (flat == flat[rows[-1:]])
    seen = [label.item() if isinstance(label, np.generic) else label for label in flat[rows].tolist()]
    return seen, first.reshape(y.shape)


def decode(predictions: Array, names: tuple[Any, Any]) -> Array:
    """Boolean predictions in the caller's labels."""
    if names[0] is None and predictions.all():
        names = names[1], names[1]
    alike = type(names[0]) is type(names[1])
    if alike and type(names[0]) is bool:
        return predictions if names[1] else ~predictions
    return np.array(names, dtype=None if alike else object).take(predictions.view(np.uint8))


def zero_one(values: Array) -> Array | None:
    """`values` as booleans if every one is 0 or 1, else None."""
    if values.dtype.kind == "b":
        return values
    if values.dtype.kind not in "iuf":
        return None
    turned = values.flags.f_contiguous  # keep the memory order
    encoded = _conventional(values.T if turned else values, (0,))
    return None if encoded is None else encoded[0].T if turned else encoded[0]


def predictions_of(values: Array, name: str, remedy: str = "for real losses use select or rademacher") -> Array:
    if (predictions := zero_one(values)) is None:
        raise ValueError(f"{name} must hold predictions, each 0 or 1; {remedy}")
    return predictions


def read_predictions(result: Any, m: int, names: tuple[Any, Any] | None) -> Array:
    """What a user's rule returned for m rows. If it might answer in labels, `names` gives them."""
    name = "a rule's result"
    raw = unwrap(result, name)
    if raw.values.shape not in ((m,), (m, 1)):
        raise ValueError(f"a rule must return one prediction for each of {m} rows, not shape {raw.values.shape}")
    if (gaps := missing_entries(raw)) is not None:
        raise missing_error(name, gaps.reshape(m), "it must predict every row")
    remedy = "return True where it predicts the positive label, as in model.predict(x) == positive"
    predictions = predictions_of(raw.values.reshape(m), name, remedy)
    if names and raw.values.dtype != bool and (names[0] == 1 or names[1] == 0):
        raise ValueError(f"with positive={names[1]!r}, the 0s and 1s of {name} could be labels or not; {remedy}")
    return predictions
