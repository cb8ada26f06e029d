"""Pictures. They need the `plot` extra. Each function draws on `ax`, or on a new figure, and returns the Axes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes

from .complexity import Complexity
from .curves import Curve
from .experiments import ScanTable
from .experiments.measures import BOUNDED
from .guarantees import Certificate, bands
from .inputs import options
from .inputs.containers import Array

__all__ = ["loss", "rates", "scan", "supremum"]

_POINTS = 4000  # stretches of a long curve, each drawn by its extremes
_STYLES = ("--", ":", "-.")


def _axes(ax: Axes | None) -> Axes:
    return pyplot.subplots(layout="constrained")[1] if ax is None else ax


def _legend(ax: Axes, entries: list[tuple[Any, str]]) -> None:
    """Labels hold users' names, so none may be read as mathematics, or dropped for a leading underscore."""
    legend = ax.legend([artist for artist, _ in entries], ["label"] * len(entries), fontsize="small")
    for text, (_, label) in zip(legend.get_texts(), entries):
        text.set(text=label, parse_math=False, usetex=False)


def _steps(curve: Curve, *series: Array) -> tuple[Array, ...]:
    """Corners of step lines against the cut. Rule i holds for cuts between values i − 1 and i."""
    if not isinstance(curve, Curve):
        raise TypeError(f"pass the result of curve(), not {type(curve).__name__}")
    values = curve._chain.values
    finite = np.flatnonzero(np.isfinite(values))
    if len(finite) > 2 * _POINTS:
        starts, size = finite[:: len(finite) // _POINTS], len(finite) // _POINTS
        blocks = np.minimum(starts[:, None] + np.arange(size), finite[-1])
        extremes = [starts + pick(series[0][blocks], axis=1) for pick in (np.argmin, np.argmax)]
        finite = np.unique(np.concatenate([starts, *extremes, finite[-1:]]))
    dtype = curve._schema.column(0).dtype
    x = values[finite].view(dtype) if dtype.kind == "M" else values[finite].astype(np.float64)
    return np.repeat(x, 2), *(np.stack([one[finite], one[finite + 1]], axis=1).ravel() for one in series)


def _position(cut: Any) -> Any:
    return cut.astype(np.int64) if isinstance(cut, np.timedelta64) else cut


def _is_bounded(cut: Any) -> bool:
    return not isinstance(cut, float) or bool(np.isfinite(cut))


def loss(curve: Curve, certificate: Certificate | None = None, *, ax: Axes | None = None) -> Axes:
    """The risk at every cut, with the chosen cut and, given a certificate, the interval for the best one.

    >>> import radcore as rc
    >>> loss(rc.curve([1, 2, 3], [0, 1, 1])).get_ylabel()
    'risk on the sample'
    """
    x, risk = _steps(curve, getattr(curve, "risk", None))  # type: ignore[arg-type]
    ax, fit = _axes(ax), curve.best() if certificate is None else certificate.fit
    entries: list[tuple[Any, str]] = [(ax.plot(x, risk)[0], "every cut")]
    if fit.cut is not None and _is_bounded(fit.cut):
        entries.append((ax.plot([_position(fit.cut)], [fit.risk], "o", color="C3")[0], str(fit.rule)))
    else:
        entries.append((ax.axhline(fit.risk, color="C3", linestyle=":"), f"chosen rule: {fit.rule}"))
    if certificate is not None and certificate.cut_interval is not None and len(x):
        ends = [
            _position(end) if _is_bounded(end) else edge
            for end, edge in zip(certificate.cut_interval, (x.min(), x.max()))
        ]
        label = f"holds a best cut (δ = {certificate.delta:g})"
        entries.append((ax.axvspan(ends[0], ends[1], color="C1", alpha=0.25, linewidth=0), label))
    ax.set(xlabel="cut", ylabel="risk on the sample")
    _legend(ax, entries)
    return ax


def rates(curve: Curve, delta: float = 0.05, *, ax: Axes | None = None) -> Axes:
    """Recall and specificity at every cut, inside bands that hold the true rates with probability 1 − δ.

    >>> import radcore as rc
    >>> len(rates(rc.curve([1, 2, 3], [0, 1, 1])).lines)
    2
    """
    limits, ax, entries = vars(bands(curve, delta)), _axes(ax), []
    for name, colour in (("recall", "C0"), ("specificity", "C1")):
        x, rate, lower, upper = _steps(curve, getattr(curve, name), limits[f"{name}_lower"], limits[f"{name}_upper"])
        band = ax.fill_between(x, lower, upper, color=colour, alpha=0.25, linewidth=0)
        entries.append(((band, ax.plot(x, rate, color=colour)[0]), f"{name}, with its band (δ = {delta:g})"))
    ax.set(xlabel="cut", ylabel="rate", ylim=(-0.02, 1.02))
    _legend(ax, entries)
    return ax


def supremum(complexity: Complexity, *, ax: Axes | None = None) -> Axes:
    """The distribution of (2/m)·sup Σ ε·h(x) over the draws of a Monte Carlo `Complexity`, and its mean.

    >>> import radcore as rc
    >>> supremum(rc.rademacher(rc.Thresholds(), range(50), method="monte-carlo")).get_ylabel()
    'share of draws'
    """
    if complexity.exact:
        raise ValueError('an exact Complexity has no draws; compute it with method="monte-carlo"')
    ax, values, step = _axes(ax), complexity.values, 2 / complexity.m
    bins: Any = 40
    if np.allclose(values / step, np.rint(values / step)):  # bins must hold equally many possible values
        width = step * max(1, round(np.ptp(values) / step / bins))
        bins = np.arange(values.min() - step / 2, values.max() + width, width)
    counts, edges = np.histogram(values, bins)
    bars = ax.stairs(counts / len(values), edges, fill=True, alpha=0.7)
    mean = ax.axvline(complexity.value, color="C3")
    ax.set(xlabel="(2/m) · supremum", ylabel="share of draws")
    _legend(ax, [(bars, f"{complexity.draws:,} draws"), (mean, f"mean, an estimate of R: {complexity.value:.3g}")])
    return ax


def scan(
    table: ScanTable,
    measure: str = "excess",
    *,
    bounds: Mapping[str, Callable[[Array], Any]] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A measure's mean against m, with its 5% to 95% range, for each class and distribution.

    The table's own bound on that measure is drawn beside it, and so is each of `bounds`, which maps a label to
    a function of an array of m.

    >>> import radcore as rc
    >>> table = rc.scan(rc.Thresholds(), rc.Piecewise([0.5], [0.2, 0.8]), [10, 100], rng=0)
    >>> len(scan(table, bounds={"growth": lambda m: rc.bounds.rademacher_from_growth(m + 1, m)}).lines)
    2
    """
    options.choice(measure, "measure", table.measures)
    ax, summary, entries = _axes(ax), table.summary((0.05, 0.95)), []
    groups = list(dict.fromkeys(cell[:2] for cell in table.cells))
    varies = [len({group[i] for group in groups}) > 1 for i in (0, 1)]
    for number, group in enumerate(groups):
        colour, name = f"C{number % 10}", ", ".join(part for part, shown in zip(group, varies) if shown) or group[0]
        for column in (measure, *(bound for bound, of in BOUNDED.items() if of == measure and bound in table.measures)):
            mine = (
                (summary["class"] == group[0]) & (summary["distribution"] == group[1]) & (summary["measure"] == column)
            )
            rows = np.flatnonzero(mine)[summary["m"][mine].argsort()]
            m, mean, low, high = (summary[key][rows] for key in ("m", "mean", "q5", "q95"))
            line = ax.plot(m, mean, "o-" if column == measure else "v--", color=colour, markersize=4)[0]
            if column == measure:
                ax.fill_between(m, low, high, color=colour, alpha=0.15, linewidth=0)
            entries.append((line, name if column == measure else f"{name}: {column}"))
    sizes = np.unique(summary["m"])
    for number, (label, bound) in enumerate((bounds or {}).items()):
        entries.append((ax.plot(sizes, bound(sizes), _STYLES[number % 3], color="0.2")[0], label))
    means = summary["mean"][summary["measure"] == measure]
    ax.set(xlabel="m", xscale="log")
    if len(means) and (means > 0).all():
        ax.set(yscale="log", ylim=(means.min() / 4, None))
    ax.set_ylabel(measure, parse_math=False, usetex=False)
    _legend(ax, entries)
    return ax
