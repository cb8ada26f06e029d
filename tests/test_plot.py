import io

import numpy as np
import pytest
from matplotlib import pyplot

import radcore as rc
from radcore import plot

from .cases import column


@pytest.fixture
def ax():
    figure, axes = pyplot.subplots()
    yield axes
    figure.savefig(io.BytesIO(), dpi=30)
    pyplot.close("all")


@pytest.mark.parametrize("shape", ["uniform", "infinities", "one value", "nanoseconds", "huge int64"])
@pytest.mark.parametrize("m", [50, 30_000])
def test_the_loss_curve_reaches_the_least_risk(ax, shape, m):
    x, y = column(m, shape)
    certificate = rc.certify(rc.Thresholds(), x, y)
    assert plot.loss(rc.curve(x, y), certificate, ax=ax) is ax
    assert ax.lines[0].get_ydata().min() == certificate.fit.risk
    assert len(ax.lines[0].get_ydata()) < 30_000
    assert len(ax.patches) == 1


def test_rates_are_drawn_at_the_right_cuts(ax):
    plot.rates(rc.curve([1, 2, 3], [0, 1, 1]), ax=ax)
    assert ax.lines[0].get_xydata().tolist() == [[3, 0], [3, 0.5], [2, 0.5], [2, 1], [1, 1], [1, 1]]


def test_the_supremum_histogram_holds_every_draw(ax):
    plot.supremum(rc.rademacher(rc.Intervals(), range(500), method="monte-carlo", rng=0), ax=ax)
    assert ax.patches[0].get_data().values.sum() == pytest.approx(1)
    with pytest.raises(ValueError, match="monte-carlo"):
        plot.supremum(rc.rademacher(rc.Intervals(), range(500)))


def test_users_text_stays_text(ax):
    name = r"_cost $\oops$ <b>"
    known = [rc.Piecewise([0.5], [0.2, 0.8], name=name), rc.Piecewise([0.5], [0, 1])]
    table = rc.scan(
        rc.Thresholds(), known, [50, 10], trials=20, measures=["excess", "excess_upper", {name: lambda t: 1}]
    )
    plot.scan(table, bounds={name: np.sqrt}, ax=ax)
    assert [text.get_text() for text in ax.get_legend().get_texts()][:2] == [name, f"{name}: excess_upper"]
    assert ax.lines[0].get_ydata()[0] == table["excess"][20:40].mean()
    plot.scan(table, name, ax=ax)
