import numba
import numpy as np
import pytest

import radcore as rc
from radcore import jit


@numba.njit
def all_three(gains, order, ends, whole):
    jit.round_gains(gains, whole)
    threshold = jit.best_threshold(gains, order[0], ends[0], jit.BOTH)
    return (
        threshold,
        jit.best_interval(gains, order[0], ends[0]),
        jit.best_stump(gains, order, ends),
        jit.best_stump(whole, order, ends),
    )


@pytest.mark.parametrize("seed", range(20))
def test_compiled_callers_get_radcores_rules(seed):
    rng = np.random.default_rng(seed)
    x, gains = rng.integers(0, 15, (40, 3)), rng.integers(-8, 9, 40) / 8
    order, ends = jit.sorted_arrays(x)
    threshold, interval, stump, exact = all_three(gains, order, ends, np.empty(40, np.int64))
    for hypotheses, (value, start, stop) in ((rc.Thresholds("both"), threshold), (rc.Intervals(), interval)):
        assert (jit.to_rule(hypotheses, x[:, 0], start, stop), value) == rc.maximize(hypotheses, x[:, 0], gains)
    value, column, start, stop = stump
    assert (jit.to_rule(rc.Stumps(), x, start, stop, column), value) == rc.maximize(rc.Stumps(), x, gains)
    assert gains[order[column, start:stop]].sum() == value
    assert exact[1:] == stump[1:]
