"""AdaBoost on exactly best stumps, as one compiled loop: python examples/adaboost.py"""

import numba
import numpy as np
from sklearn.datasets import load_breast_cancer

import radcore as rc
from radcore import jit


@numba.njit(nogil=True)
def boost(order, ends, signs, rounds):
    """Each round's stump as (column, start, stop), and its vote."""
    stumps, votes = np.zeros((rounds, 3), np.int64), np.zeros(rounds)
    gains = signs / signs.size  # a row's weight, with its label's sign
    for t in range(rounds):
        value, column, start, stop = jit.best_stump(gains, order, ends)
        error = max(np.maximum(gains, 0).sum() - value, 1e-12)
        stumps[t], votes[t] = (column, start, stop), 0.5 * np.log((1 - error) / error)
        called = np.zeros(signs.size, np.bool_)
        called[order[column, start:stop]] = True
        gains /= np.where(called == (signs > 0), 2 * (1 - error), 2 * error)
        gains /= np.abs(gains).sum()
    return stumps, votes


def adaboost(x, y, rounds):
    """The boosted classifier, as a function from rows to booleans."""
    prepared = rc.prepare(x)
    stumps, votes = boost(*jit.sorted_arrays(prepared), np.where(y, 1.0, -1.0), rounds)
    rules = [jit.to_rule(rc.Stumps(), prepared, start, stop, column) for column, start, stop in stumps]
    return lambda rows: sum(np.where(rule(rows), vote, -vote) for rule, vote in zip(rules, votes)) > 0


def main():
    x, y = load_breast_cancer(return_X_y=True)
    for rounds in (1, 10, 100):
        predict = adaboost(x[::2], y[::2], rounds)
        print(f"{rounds:3} rounds: {np.mean(predict(x[1::2]) != y[1::2]):.1%} test error")


if __name__ == "__main__":
    main()
