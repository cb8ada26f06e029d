from math import log, sqrt

import numpy as np
import pytest
from scipy.stats import binom

from radcore import bounds


@pytest.mark.parametrize(
    ("function", "arguments", "value"),
    [
        (bounds.threshold_sample_size, (0.1, 0.05), 37),
        (bounds.threshold_failure, (0.1, 37), 2 * 0.9**37),
        (bounds.threshold_failure, (0.1, 2), 1),
        (bounds.hoeffding_union, (10, 200, 0.05), sqrt(log(400) / 400)),
        (bounds.massart, (10, 200), sqrt(log(10) / 100)),
        (bounds.rademacher_from_growth, (2**5000, 10**4), 2 * sqrt(log(2))),
        (bounds.markov_excess, (0.02, 0.1), 0.2),
        (bounds.mcdiarmid_excess, (0.02, 400, 0.1), 0.02 + sqrt(log(20)) / 4),
        (bounds.binomial_upper, (7, 7, 0.05), 1),
        (bounds.binomial_lower, (0, 7, 0.05), 0),
    ],
)
def test_values_and_broadcasting(function, arguments, value):
    assert function(*arguments) == pytest.approx(value)
    first, *middle, last = arguments
    np.testing.assert_allclose(function([[first]] * 2, *middle, [last] * 3), np.full((2, 3), value))


@pytest.mark.parametrize("delta", [0.3, 1e-20])
def test_clopper_pearson_inverts_the_binomial(delta):
    k = np.arange(1, 300)
    np.testing.assert_allclose(binom.cdf(k, 1000, bounds.binomial_upper(k, 1000, delta)), delta, rtol=1e-8)
    np.testing.assert_allclose(binom.sf(k - 1, 1000, bounds.binomial_lower(k, 1000, delta)), delta, rtol=1e-8)


@pytest.mark.parametrize(("k", "m", "delta"), [(999, 10**9, 0.05), (1000, 10**9, 0.05), (2, 5, 1e-130)])
def test_counts_at_which_scipys_inverse_misses(k, m, delta):
    assert binom.cdf(k, m, bounds.binomial_upper(k, m, delta)) <= delta * (1 + 1e-6)
    assert binom.sf(k - 1, m, bounds.binomial_lower(k, m, delta)) == pytest.approx(delta, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((1, 10, 0), "delta"), ((1, 10, np.nan), "delta"), ((11, 10, 0.1), "errors"), ((0, 0, 0.1), "m must")],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        bounds.binomial_upper(*arguments)


@pytest.mark.parametrize("function", [bounds.massart, bounds.threshold_failure, bounds.rademacher_from_growth])
def test_a_count_of_rows_past_any_float_is_named(function):
    with pytest.raises(ValueError, match="m is too large"):
        function(1, 10**400)
