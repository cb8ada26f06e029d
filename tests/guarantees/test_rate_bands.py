import numpy as np
import pytest

import radcore as rc
from radcore.guarantees.rate_bands import _upper_limits

from ..cases import column


@pytest.mark.parametrize("shape", ["uniform", "few values"])
@pytest.mark.parametrize("direction", ["above", "below"])
def test_each_limit_is_the_narrower_of_the_two(shape, direction):
    found = rc.curve(*column(3000, shape), direction=direction)
    band = rc.bands(found, 0.2)

    def upper(counts, rows):
        knots, tails, width = _upper_limits(rows, 0.05)
        return np.minimum(tails[knots.searchsorted(counts)], counts / rows + width)

    np.testing.assert_allclose(band.recall_upper, upper(found.tp, found.fn[0]))
    np.testing.assert_allclose(band.recall_lower, 1 - upper(found.fn, found.fn[0]))
    np.testing.assert_allclose(band.specificity_upper, upper(found.tn, found.tn[0]))
    np.testing.assert_allclose(band.specificity_lower, 1 - upper(found.fp, found.tn[0]))


def test_an_absent_class_gets_no_limits_and_weights_are_refused():
    band = rc.bands(rc.curve([1, 2], [0, 0]))
    assert (band.recall_lower.tolist(), band.recall_upper.tolist()) == ([0] * 3, [1] * 3)
    with pytest.raises(ValueError, match="without weights"):
        rc.bands(rc.curve([1, 2], [0, 1], weight=[1, 2]))
