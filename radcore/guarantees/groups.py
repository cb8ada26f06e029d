"""One certificate for each group of rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs import options, read_features, read_sample
from ..inputs.containers import row_index
from ..inputs.groups import read_groups
from ..inputs.samples import TooFewRows, check_aligned
from ..threads import interruptibly
from . import wording
from .certificates import Certificate
from .certifying import Request, certify_sample

_FIT_COLUMNS = ("m", "omitted", "cut", "risk", "recall", "specificity")
_LIMIT_COLUMNS = ("risk_upper", "excess_upper", "recall_lower", "specificity_lower", "vacuous")


@dataclass(frozen=True, eq=False)
class GroupCertificates(Mapping[Any, "Certificate | None"]):
    """Group to `Certificate`; all hold together with probability 1 − `delta`.

    A group whose rows cannot support one maps to None, and `uncertified` gives its reason.
    """

    delta: float
    _certificates: dict[Any, Certificate | None]
    uncertified: dict[Any, str]

    def __getitem__(self, group: Any) -> Certificate | None:
        return self._certificates[group]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._certificates)

    def __len__(self) -> int:
        return len(self._certificates)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each group. `problem` says why a group has no certificate."""
        import pandas

        rows = [
            {"group": group, "certified": found is not None, **_summary(found), "problem": self.uncertified.get(group)}
            for group, found in self.items()
        ]
        frame = pandas.DataFrame(rows)
        if any(isinstance(row["cut"], int) for row in rows):  # beside a gap, pandas would round them to floats
            frame["cut"] = pandas.array([row["cut"] for row in rows], dtype=object)
        return frame

    def __str__(self) -> str:
        parts = [
            f"{group}: {f'Not certified: {self.uncertified[group]}.' if found is None else found}"
            for group, found in self.items()
        ]
        return "\n\n".join([f"With {wording.confidence(self.delta)} confidence, for all groups at once:", *parts])


def _summary(found: Certificate | None) -> dict[str, Any]:
    if found is None:
        return dict.fromkeys(("rule", *_FIT_COLUMNS, *_LIMIT_COLUMNS))
    fitted = {name: getattr(found.fit, name) for name in _FIT_COLUMNS}
    return {"rule": str(found.fit.rule), **fitted, **{name: getattr(found, name) for name in _LIMIT_COLUMNS}}


def certify_groups(
    hypotheses: Any,
    x: Any,
    y: Any,
    groups: Any,
    *,
    delta: float = 0.05,
    method: str = "best",
    recall: float | None = None,
    specificity: float | None = None,
    rng: Any = None,
    positive: Any = None,
    cost_fp: float = 1,
    cost_fn: float = 1,
    balanced: bool = False,
    nan_policy: str = "raise",
) -> GroupCertificates:
    """`certify` within each group, in ascending order of group, each at an equal share of δ.

    A group too small for a floor, or with one class under `balanced`, is marked and does not stop the rest.

    >>> import radcore as rc
    >>> groups = ["a"] * 100 + ["b"] * 2
    >>> found = rc.certify_groups(rc.Thresholds(), range(102), [0] * 50 + [1] * 52, groups, recall=0.8)
    >>> found["a"].fit.cut, found.uncertified
    (50, {'b': 'a recall of 0.8 on new data needs at least 18 positive rows, but there are 2'})
    """
    request = Request.read(hypotheses, delta, method, recall, specificity, rng)
    features = read_features(x, request.layout)
    check_aligned(x=features.index, y=row_index(y), groups=row_index(groups))
    keys, codes, gaps = interruptibly(features.m, read_groups, groups, features.m)
    sample = read_sample(
        features, y, request.layout, None, positive, cost_fp, cost_fn, False, nan_policy, gaps={"groups": gaps}
    )
    sample.balanced = options.flag(balanced, "balanced")  # for the groups; the whole need not have both classes
    given = np.bincount(codes[codes >= 0], minlength=len(keys))
    codes = codes if sample.kept is None else codes[sample.kept]
    order = codes.astype(np.min_scalar_type(len(keys))).argsort(kind="stable")
    each = request._replace(delta=request.delta / len(keys))
    found: dict[Any, Certificate | None] = dict.fromkeys(keys)
    problems = {}
    for key, total, rows in zip(
        keys, given.tolist(), np.split(order, np.bincount(codes, minlength=len(keys)).cumsum())
    ):
        try:
            if not rows.size:
                raise TooFewRows("every row has a missing value")
            found[key] = certify_sample(each, sample.take(rows, total - len(rows)))
        except TooFewRows as error:
            problems[key] = str(error)
    return GroupCertificates(request.delta, found, problems)
