import numpy as np
import pandas as pd
import pytest

import radcore as rc


def test_the_winner_and_its_near_equals():
    risks = np.array([0.4, 0.2, 0.203, 0.5])
    losses = pd.DataFrame(np.random.default_rng(0).random((2000, 4)) < risks, columns=list("abcd"))
    losses["c"] = np.roll(losses["b"], 1) | (np.arange(2000) < 5)
    found = rc.select(losses, rng=0)
    assert (found.name, found.risk) == (losses.mean().idxmin(), losses.mean().min())
    assert sorted(found.contenders) == [1, 2]
    assert found.risk < found.risk_upper < found.risk + 0.03
    assert found == rc.select(losses.astype(float), rng=0, workers=2)
    assert "estimates, not guarantees" in str(found)


def test_optimism_tracks_the_winners_curse():
    rng = np.random.default_rng(0)
    found = [rc.select(rng.random((400, 500)) < 0.3, rng=rng) for _ in range(20)]
    assert 0.6 < np.mean([one.optimism for one in found]) / np.mean([0.3 - one.risk for one in found]) < 0.85
    assert rc.select(rng.random((400, 2)) < [0.1, 0.9], rng=0).optimism < 0.002


def test_many_copies_of_one_model_favour_the_rademacher_bound():
    losses = np.repeat(np.random.default_rng(0).random((400, 1)) < 0.5, 20_000, axis=1)
    found = rc.select(losses, delta=0.9, rng=0)
    assert (found.method, found.best, len(found.contenders)) == ("rademacher", 0, 20_000)


def test_a_range_only_rescales():
    losses = np.random.default_rng(0).random((300, 20))
    unit, wide = (
        rc.select(2 * losses, loss_range=(0, 2), rng=0),
        rc.select(10 * losses - 3, loss_range=(-3, 7), rng=0),
    )
    assert (wide.risk_upper + 3, wide.excess_upper, wide.optimism, wide.rademacher) == pytest.approx(
        (5 * unit.risk_upper, 5 * unit.excess_upper, 5 * unit.optimism, 5 * unit.rademacher)
    )


@pytest.mark.parametrize(
    ("losses", "options", "message"),
    [
        ([[0, 0.5], [1.5, 0]], {}, "first 1.5 at row 1, column 0"),
        ([[0, 1]], {"loss_range": (0, 0.5)}, "outside loss_range"),
        ([[0, np.inf]], {}, "infinite"),
        ([[0, np.nan]], {}, "losses has missing"),
        ([[0, 1]], {"loss_range": (1, 0)}, "loss_range"),
    ],
)
def test_bad_losses(losses, options, message):
    with pytest.raises(ValueError, match=message):
        rc.select(losses, **options)
