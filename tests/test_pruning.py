"""Samples long enough to be pruned, against a plain sort."""

import tracemalloc

import numpy as np
import pytest

import radcore as rc

from . import oracles
from .cases import LABELS, SHAPES, column


@pytest.mark.parametrize("m", [100, 700, 9000, 70_001])
@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_data(m, labels, shape):
    x, y = column(m, shape, labels)
    prepared = rc.prepare(x)
    for weight, cost_fn in ((None, 1), (np.random.default_rng(1).integers(1, 5, m), 2)):
        gains = np.where(y, cost_fn, -1) * (1 if weight is None else weight)
        worst = gains[y].sum()
        for hypotheses in (*map(rc.Thresholds, ("above", "below", "both")), rc.Intervals(), rc.Intervals(4)):
            fit = rc.erm(hypotheses, x, y, weight=weight, cost_fn=cost_fn)
            called = fit.rule(x)
            if isinstance(hypotheses, rc.Thresholds):
                value, distinct = oracles.best_threshold(x, gains, hypotheses.direction)
                assert len(np.unique(x[called])) == distinct
            else:
                value = oracles.best_union(x, gains, hypotheses.k)
            assert fit.loss == worst - value == worst - gains[called].sum()
            assert fit.tp == gains[called & y].sum() / cost_fn
            assert rc.maximize(hypotheses, prepared, gains) == (fit.rule, value)  # which prunes nothing


@pytest.mark.parametrize("m", [200, 3000, 40_000])
@pytest.mark.parametrize("layout", ["C", "F", "float32", "reversed"])
@pytest.mark.parametrize("labels", ["step", "noise", "rare", "alternating"])
def test_stumps_take_the_lowest_best_column(m, layout, labels):
    rng = np.random.default_rng(0)
    signal, y = column(m, "uniform", labels)
    x = rng.standard_cauchy((m, 70))
    x[:, 3], x[:, 20], x[:, 40], x[:, 66] = signal.round(2), -signal, signal, signal
    x = {"C": x, "F": np.asfortranarray(x), "float32": x.astype(np.float32), "reversed": x[:, ::-1]}[layout]
    gains = np.where(y, 1, -1)
    values = [oracles.best_threshold(part, gains, "both")[0] for part in x.T]
    fit = rc.erm(rc.Stumps(), x, y)
    assert fit.loss == y.sum() - max(values) == (fit.rule(x) != y).sum()
    assert fit.rule == rc.maximize(rc.Stumps(), rc.prepare(x), gains)[0]
    assert isinstance(fit.rule, rc.Constant) or fit.rule.column == np.argmax(values)


@pytest.mark.parametrize("balanced", [False, True])
def test_real_weights(balanced):
    x, y = column(100_000, "heavy tails")
    weight = np.random.default_rng(0).lognormal(0, 3, len(y))
    rates = np.array([0.37, 1]) / (2 * np.bincount(y, weight) / weight.sum() if balanced else 1)
    gains = weight * np.where(y, rates[1], -rates[0])
    fit = rc.erm(rc.Thresholds(), x, y, weight=weight, cost_fp=0.37, balanced=balanced)
    assert fit.loss == pytest.approx(gains[y].sum() - oracles.best_threshold(x, gains, "above")[0], rel=1e-11)
    assert fit.loss == pytest.approx(abs(gains)[fit.rule(x) != y].sum(), rel=1e-11)
    assert fit == rc.erm(rc.Thresholds(), x[::-1], y[::-1], weight=weight[::-1], cost_fp=0.37, balanced=balanced)


@pytest.mark.parametrize("m", [5, 256, 5000, 100_000])
@pytest.mark.parametrize("shape", ["uniform", "float32", "nanoseconds"])
@pytest.mark.parametrize("table", [False, True])
def test_one_missing_value_is_found_on_every_path(m, shape, table):
    x, y = column(m, shape)
    x = np.stack([x, x], axis=1) if table else x
    x.reshape(-1)[-1] = "nat" if shape == "nanoseconds" else -np.nan
    with pytest.raises(ValueError, match=f"x has missing .* 1 row, first at row {m - 1}"):
        rc.erm(rc.Stumps(), x, y)


@pytest.mark.parametrize("shape", ["uniform", "heavy tails", "sentinels", "few values", "float32", "int64"])
def test_pruning_adds_at_most_two_bytes_a_row(shape):
    x, y = column(10**6, shape)
    rc.erm(rc.Thresholds(), x, y)
    for labels in (y, y.astype(np.int64)):
        tracemalloc.start()
        rc.erm(rc.Thresholds(), x, labels)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak <= 2 * len(x)


@pytest.mark.parametrize(("m", "d"), [(4097, 2), (5127, 7), (5128, 8), (5129, 9), (4100, 70)])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_every_column_of_a_row_major_table_is_read(m, d, dtype):
    x = np.random.default_rng(m).normal(size=(m, d)).astype(dtype)
    for j in {0, d // 2, d - 1}:
        y = x[:, j] > 0.3
        fit = rc.erm(rc.Stumps(), x, y)
        assert (fit.rule.column, fit.loss, fit.tp) == (j, 0, y.sum())
        for row in (0, m - 9, m - 1):
            gap = x.copy()
            gap[row, j] = np.nan
            with pytest.raises(ValueError, match=f"first at row {row};"):
                rc.erm(rc.Stumps(), gap, y)
