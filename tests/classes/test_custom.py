import numpy as np
import pytest

import radcore as rc

from .. import oracles


class AboveByBruteForce:
    def maximize(self, x, gains):
        cut = max([np.inf, *np.unique(x)], key=lambda cut: gains[x >= cut].sum())
        return (lambda rows: rows >= cut), gains[x >= cut].sum()


def test_a_maximiser_alone_gets_the_verbs():
    rng = np.random.default_rng(0)
    x, y, gains = rng.integers(0, 20, 40), rng.random(40) < 0.5, rng.normal(size=(3, 40))
    own, builtin = AboveByBruteForce(), rc.Thresholds()
    assert rc.erm(own, x, y, cost_fn=2).loss == rc.erm(builtin, x, y, cost_fn=2).loss
    assert rc.erm_many(own, x, [y, ~y]).loss.tolist() == rc.erm_many(builtin, x, [y, ~y]).loss.tolist()
    np.testing.assert_allclose(rc.supremum(own, x, gains), rc.supremum(builtin, x, gains))
    assert rc.rademacher(own, x, draws=70, rng=1) == rc.rademacher(builtin, x, method="monte-carlo", draws=70, rng=1)
    assert rc.rademacher(own, x[:7]).value == pytest.approx(oracles.rademacher(oracles.thresholds(x[:7], "above")))
    assert rc.split_gap(own, x, y, splits=20, rng=0).value == rc.split_gap(builtin, x, y, splits=20, rng=0).value
    for unsupported in (lambda: rc.restriction(own, x), lambda: rc.growth(own, 5)):
        with pytest.raises(TypeError, match="AboveByBruteForce"):
            unsupported()


@pytest.mark.parametrize(
    ("maximize", "message"),
    [
        (lambda self, x, gains: 3.0, "must return"),
        (lambda self, x, gains: (lambda rows: rows > 0, 99), "its rule earns"),
        (lambda self, x, gains: (lambda rows: True, 0), "one prediction for each"),
        (lambda self, x, gains: x.sort(), "read-only"),
    ],
)
def test_a_faulty_class_is_caught(maximize, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rc.erm(type("Faulty", (), {"maximize": maximize})(), np.array([2.0, 1.0]), [0, 1])
