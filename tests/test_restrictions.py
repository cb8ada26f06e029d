import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import radcore as rc

from . import oracles
from .cases import CLASSES, tiny


@pytest.mark.parametrize("name", CLASSES)
@given(data=st.data())
def test_each_labelling_appears_exactly_once(name, data):
    hypotheses, table, labellings = CLASSES[name]
    x, _ = data.draw(tiny(table, most=6))
    members = pickle.loads(pickle.dumps(rc.restriction(hypotheses, x)))
    assert sorted(map(tuple, members.to_array())) == sorted(labellings(x))
    assert [tuple(rule(x)) for rule in members] == list(map(tuple, members.to_array()))
    assert members.size == len(members) <= rc.growth(hypotheses, len(x), d=3)


@pytest.mark.parametrize("name", [name for name in CLASSES if name != "stumps"])
@pytest.mark.parametrize("m", range(1, 9))
def test_growth_is_reached_on_distinct_points(name, m):
    hypotheses, _, labellings = CLASSES[name]
    assert rc.growth(hypotheses, m) == len(labellings(np.arange(m)))


def test_stumps_count_shared_patterns_once():
    rng = np.random.default_rng(0)
    base = rng.random(150)
    x = np.stack([base, -base, base + rng.normal(0, 0.01, 150), base.round(1), rng.random(150), base], axis=1)
    assert sorted(map(tuple, rc.restriction(rc.Stumps(), x).to_array())) == sorted(oracles.stumps(x))


def test_finite_drops_repeated_columns():
    assert list(rc.restriction(rc.Finite(), [[1, 0, 1, 1], [0, 0, 0, 1]])) == [rc.Column(0), rc.Column(1), rc.Column(3)]
    assert rc.growth(rc.Finite(), 2, d=9) == 4


def test_half_a_trillion_intervals_are_counted_and_indexed():
    x = np.arange(10**6, dtype=float)
    members = rc.restriction(rc.Intervals(), x)
    x[:] = 0  # the restriction has its own copy
    assert members.size == math.comb(10**6 + 1, 2) + 1
    assert members[1 + math.comb(700_000, 2) + 12].intervals == ((11.5, 699_999.5),)
    assert members[-1].intervals == ((999_998.5, math.inf),)
    with pytest.raises(IndexError):
        members[members.size]
    with pytest.raises(ValueError, match="index or iterate"):
        members.to_array()


def test_sizes_past_a_machine_integer():
    members = rc.restriction(rc.AllFunctions(), range(20_000))
    assert members.size == 2**20_000
    assert members[5](range(4)).tolist() == [True, False, True, False]
    assert "2**20000" in repr(members)
    with pytest.raises(OverflowError, match="size"):
        len(members)


def test_growth_needs_d_where_it_matters():
    with pytest.raises(ValueError, match="d="):
        rc.growth(rc.Stumps(), 10)


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("m", [6, 40_000])
def test_a_later_change_to_x_changes_nothing(name, m):
    hypotheses, table, _ = CLASSES[name]
    x = np.random.default_rng(0).random((m, 2) if table else m)
    expected, found = rc.restriction(hypotheses, x.copy()), rc.restriction(hypotheses, x)
    x[...] = 0
    assert [found[i] for i in range(6)] == [expected[i] for i in range(6)]
    assert m > 6 or (found.to_array() == expected.to_array()).all()


def test_a_users_rule_is_given_a_copy_of_the_frame():
    frame = pd.DataFrame({"a": [1.0, 2.0]})
    assert rc.restriction(rc.Finite([lambda rows: rows.pop("a") > 1]), frame).size == 1
    assert list(frame) == ["a"]
