"""The regression gate's decisions, on made-up times."""

import pytest

from bench import compare


@pytest.mark.parametrize(
    ("base", "new", "status"),
    [
        ([1] * 8, [1.1] * 8, 0),
        ([1] * 8, [3, 2, 2, 1] + [9] * 4, 0),  # noise that passes
        ([0.6] + [1] * 7, [1] * 8, 0),  # one lucky round
        ([2, 1, 3, 1, 1, 1, 1, 1], [1.5] * 8, 1),
        ([1] * 8, None, 1),
        (None, [1] * 8, 0),
    ],
)
def test_verdicts(base, new, status):
    def timer(side, number, cases):
        times = base if side == "base" else new
        return {"steady": 1} | ({} if times is None else {"case": times[number]})

    assert compare.verdict(compare.measure(timer)) == status
