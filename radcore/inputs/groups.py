"""The group of each row."""

from typing import Any

import numpy as np

from . import containers
from .containers import Array
from .samples import per_row


def read_groups(groups: Any, m: int) -> tuple[list[Any], Array, Array | None]:
    """The distinct groups in ascending order, each row's position among them (−1 if missing), and the gaps."""
    if (coded := containers.factorized(groups)) is not None:
        keys, codes = coded[0], per_row(containers.Raw(coded[1]), "groups", m).values
        return keys, codes, codes < 0 if codes.min() < 0 else None
    raw = per_row(containers.unwrap(containers.as_objects(groups), "groups"), "groups", m)
    gaps = containers.missing_entries(raw)
    present = raw.values if gaps is None else raw.values[~gaps]
    if present.dtype == object:  # hashing objects is much faster than sorting them
        items = present.tolist()
        try:
            keys = sorted(set(items))
        except TypeError as error:
            raise TypeError(f"groups must hold values of one kind, such as strings or integers: {error}") from None
        found = np.fromiter(map({key: i for i, key in enumerate(keys)}.get, items), np.int64, len(items))
    else:
        distinct, found = np.unique(present, return_inverse=True)
        keys = list(distinct) if distinct.dtype.kind in "mM" else distinct.tolist()
    codes = np.full(m, -1)
    codes[slice(None) if gaps is None else ~gaps] = found
    return keys, codes, gaps
