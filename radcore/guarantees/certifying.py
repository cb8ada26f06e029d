"""`certify` and `evaluate`: which bounds apply, and how δ is shared among them."""

from __future__ import annotations

import dataclasses
import math
from typing import Any, NamedTuple

from ..chains import Chain
from ..classes import Hypotheses, adopt
from ..fits import Fit, make_fit
from ..fitting import fit_sample
from ..inputs import Sample, options, read_features, read_sample
from ..inputs.samples import TooFewRows
from ..profiles import full_profile
from ..records import trusted
from ..rules import Rule, apply
from ..threads import interruptibly
from . import anchors, limits, uniform
from .brackets import uniform_mass
from .certificates import Certificate
from .floors import fit_with_floors
from .planning import rows_for_excess


class Shares(NamedTuple):
    """Fractions of δ. They sum to 1, and depend on m and the class but never on the data."""

    bracket: float = 0.0  # every rule's risk, by brackets or by a union over a finite class
    rademacher: float = 0.0
    lower: float = 0.0  # the best rule's risk from below
    anchor: float = 0.0  # the best rule's risk from above
    walk: float = 0.0
    floors: float = 0.0


ANCHORED_SMALL = Shares(bracket=0.62, anchor=0.1, walk=0.18, lower=0.1)
ANCHORED_LARGE = Shares(bracket=0.2, anchor=0.55, walk=0.2, lower=0.05)
BRACKETS = Shares(bracket=0.85, lower=0.15)
FINITE = Shares(bracket=0.7, rademacher=0.2, lower=0.1)
RADEMACHER = Shares(rademacher=0.5, lower=0.5)
FLOOR_SHARE = 0.8
_LARGE = 3000


class Request(NamedTuple):
    """What to certify, checked."""

    classes: list[Hypotheses]
    delta: float
    method: str
    floors: dict[str, float]
    rng: Any

    @staticmethod
    def read(hypotheses: Any, delta: Any, method: Any, recall: Any, specificity: Any, rng: Any) -> Request:
        classes = [adopt(given) for given in (hypotheses if isinstance(hypotheses, (list, tuple)) else [hypotheses])]
        if not classes:
            raise ValueError("the list of classes is empty")
        wanted = {"recall": recall, "specificity": specificity}
        floors = {rate: options.probability(floor, rate) for rate, floor in wanted.items() if floor is not None}
        method = options.choice(method, "method", ("best", "rademacher"))
        return Request(classes, options.delta(delta), method, floors, options.generator(rng))

    @property
    def layout(self) -> Any:
        return min((own._layout for own in self.classes), key=("column", "table", "any").index)


def certify(
    hypotheses: Any,
    x: Any,
    y: Any,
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
) -> Certificate:
    """The ERM rule, and what it is worth on new data from any distribution that gave these rows independently.

    `method="best"` uses the tightest bounds that apply, and "rademacher" the lecture notes' route. With a
    `recall` or `specificity` floor, the rule has the least loss among those sure to meet it on new data. With a
    list of classes, δ is shared and the one with the lowest bound wins, the first among equals. Other options and ties
    are those of `erm`. Thresholds cost one sort; `rng` matters only where R is simulated.

    >>> import radcore as rc
    >>> found = rc.certify(rc.Thresholds(), range(1000), [0] * 600 + [1] * 400)
    >>> found.fit.cut, round(found.risk_upper, 3), found.cut_interval
    (600, 0.013, (590, 609))
    """
    request = Request.read(hypotheses, delta, method, recall, specificity, rng)
    sample = read_sample(x, y, request.layout, None, positive, cost_fp, cost_fn, balanced, nan_policy)
    return certify_sample(request, sample)


def certify_sample(request: Request, sample: Sample) -> Certificate:
    each, found, failure = request._replace(delta=request.delta / len(request.classes)), [], None
    for hypotheses in request.classes:
        try:
            found.append(interruptibly(sample.m * sample.features.d, _certify_class, hypotheses, each, sample))
        except TooFewRows as error:
            failure = failure or error
    if failure and not found:
        raise failure
    return dataclasses.replace(min(found, key=lambda certificate: certificate.risk_upper), delta=request.delta)


def _shares(hypotheses: Hypotheses, request: Request, sample: Sample) -> Shares:
    d = sample.features.d
    if request.method == "rademacher" or uniform_mass(hypotheses, d) is None:
        shares = RADEMACHER
    elif hypotheses._size(d) is not None:
        shares = FINITE
    elif hypotheses._chains(d) and not sample.balanced and min(sample.costs) > 0 and not request.floors:
        shares = ANCHORED_SMALL if sample.m < _LARGE else ANCHORED_LARGE
    else:
        shares = BRACKETS
    if not request.floors:
        return shares
    rest = (1 - FLOOR_SHARE) / (shares.bracket + shares.rademacher)
    return Shares(bracket=shares.bracket * rest, rademacher=shares.rademacher * rest, floors=FLOOR_SHARE)


def _certify_class(hypotheses: Hypotheses, request: Request, sample: Sample) -> Certificate:
    d, delta = sample.features.d, request.delta
    alpha = Shares(*(share * delta for share in _shares(hypotheses, request, sample)))
    chains, chain = hypotheses._chains(d), None
    rates: dict[str, float] = {}
    if request.floors:
        fit, rates = fit_with_floors(hypotheses, sample, request.floors, alpha.floors)
    elif alpha.walk and len(chains) == 1:  # anchoring sorts every row anyway
        chain = Chain.of(full_profile(sample), chains[0][1])
        solution = chain.solution(chain.best(chain.values_at(sample.tariff)) or 0)
        fit = make_fit(sample, hypotheses._rule(sample.features, 0, solution), *solution[3:7])
    else:
        fit = fit_sample(hypotheses, sample)

    uppers = {}
    if alpha.bracket:
        # One chain is always anchored, which already does well when errors are few.
        mass: Any = uniform_mass(hypotheses, d, fine=chain is None)
        uppers["union" if hypotheses._size(d) else "brackets"] = limits.risk_upper(fit, sample, alpha.bracket, mass)
    if alpha.rademacher:
        uppers["rademacher"] = fit.risk + uniform.deviation(hypotheses, sample, alpha.rademacher, request.rng)
    method, unclipped = min(uppers.items(), key=lambda item: item[1])
    upper, excess, cut_interval = min(unclipped, limits.largest_risk(sample)), None, None
    if alpha.lower:
        lower = limits.risk_lower(fit, sample, alpha.lower)
        if request.method == "rademacher":
            lower = max(0.0, fit.risk - limits.hoeffding_width(fit, sample, alpha.lower))
        excess = upper - lower
    if alpha.walk and (kept := anchors.screen(hypotheses, sample, upper, alpha.lower)):
        chain, caps = chain or Chain.of(full_profile(sample, kept[0]), kept[1]), (upper, upper - lower)
        upper, excess, cut_interval = anchors.anchor(sample, fit, chain, kept[0], alpha.walk, alpha.anchor, caps)
        method, excess = "anchored", min(excess, max(upper - lower, 0.0))

    vacuous = upper >= limits.largest_risk(sample)
    rows = _rows_that_help(hypotheses, sample, fit, unclipped, delta) if vacuous else None
    return Certificate(
        fit, delta, method, upper, vacuous, excess, cut_interval, rates.get("recall"), rates.get("specificity"),
        rows, getattr(hypotheses, "given", hypotheses), sample.costs, sample.balanced,
    )  # fmt: skip


def _rows_that_help(hypotheses: Hypotheses, sample: Sample, fit: Fit, unclipped: float, delta: float) -> int | None:
    """Roughly the rows at which the bound would fall halfway to the training risk."""
    largest = limits.largest_risk(sample)
    if fit.risk >= largest:
        return None
    target = (largest - fit.risk) / 2
    try:
        rows = rows_for_excess(hypotheses, target / largest, delta, sample.features.d)
    except TypeError:  # no growth function is known, so suppose that widths shrink as 1/√m
        rows = math.ceil(fit.m * ((unclipped - fit.risk) / target) ** 2)
    return None if rows is None else int(float(f"{max(rows, 2 * fit.m):.2g}"))


def evaluate(
    rule: Any,
    x: Any,
    y: Any,
    *,
    delta: float = 0.05,
    rates: bool = False,
    positive: Any = None,
    cost_fp: float = 1,
    cost_fn: float = 1,
    balanced: bool = False,
    nan_policy: str = "raise",
) -> Certificate:
    """A certificate for a rule, a `Fit` or any function of x that was chosen without these rows.

    A function returns True where it predicts the positive label, from each row alone. The bounds are
    Clopper-Pearson limits, in O(m). With `rates`, recall and specificity get lower limits too, and each of the
    three statements a third of δ. Other options are those of `erm`.

    >>> import radcore as rc
    >>> round(rc.evaluate(rc.Threshold(50), range(100), [0] * 50 + [1] * 50).risk_upper, 4)
    0.0295
    """
    alpha = options.delta(delta) / (3 if options.flag(rates, "rates") else 1)
    if fitted := isinstance(rule, Fit):
        conventional = rule.labels in ((0, 1), (-1, 1))
        rule, positive = rule.rule, rule.labels[1] if positive is None and not conventional else positive
    if not callable(rule):
        raise TypeError(f"the first argument must be a rule, a Fit or a function of x, not {type(rule).__name__}")
    features = rule._read(x) if isinstance(rule, Rule) else read_features(x, "any")
    sample = read_sample(
        features, y, "any", None, positive, cost_fp, cost_fn, balanced, nan_policy, screened_later=True
    )
    fit = make_fit(sample, rule, *_tally(rule, sample, None if fitted else sample.names))
    upper, largest = limits.risk_upper(fit, sample, alpha, limits.mass_upper), limits.largest_risk(sample)
    recall = specificity = rows = None
    if rates:
        recall = 1 - limits.mass_upper(fit.fn, int(fit.tp + fit.fn), alpha)
        specificity = 1 - limits.mass_upper(fit.fp, int(fit.tn + fit.fp), alpha)
    if upper >= largest > fit.risk:
        rows = max(2 * fit.m, math.ceil(-2 * math.log(alpha / 2) / (1 - fit.risk / largest) ** 2))
    fields = {
        "fit": fit, "delta": float(delta), "method": "clopper-pearson", "risk_upper": upper,
        "vacuous": upper >= largest, "excess_upper": None, "cut_interval": None, "recall_lower": recall,
        "specificity_lower": specificity, "rows_needed": rows, "hypotheses": None, "costs": sample.costs,
        "balanced": sample.balanced,
    }  # fmt: skip
    return trusted(Certificate, fields)


def _tally(rule: Any, sample: Sample, names: tuple[Any, Any] | None) -> tuple[int, int, int, int]:
    """For a sample whose x may still hold NaNs. `names` is as in `apply`."""
    features = sample.features
    if isinstance(rule, Rule) and (counts := rule._tally_unscreened(features, sample.labels)):
        return counts
    features.require_complete()
    return sample.tally(rule._apply(features) if isinstance(rule, Rule) else apply(rule, features, names))
