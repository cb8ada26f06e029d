"""Other libraries on the same jobs. Each returns a number of training errors."""

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import roc_curve
from sklearn.tree import DecisionTreeClassifier


def roc_argmin(x, y):
    fpr, tpr, _ = roc_curve(y, x)
    positives = np.count_nonzero(y)
    return round((fpr * (len(y) - positives) + (1 - tpr) * positives).min())


def tree(x, y):
    """It minimises Gini impurity, so it may make more errors."""
    nodes = DecisionTreeClassifier(max_depth=1).fit(x, y).tree_
    return round((nodes.value[1:, 0].min(axis=1) * nodes.n_node_samples[1:]).sum())


def adaboost(x, y, rounds):
    model = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=rounds).fit(x, y)
    return np.count_nonzero(model.predict(x[:5000]) != y[:5000])


def rapidstats(x, y):
    table = pytest.importorskip("rapidstats.metrics").confusion_matrix_at_thresholds(y, x, metrics=["acc"])
    return round((1 - table["value"].max()) * len(y))


def contree(x, y):
    model = pytest.importorskip("pycontree").ConTree(max_depth=1)
    model.fit(x, y.astype(np.int32))
    return np.count_nonzero(model.predict(x) != y)
