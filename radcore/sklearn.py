"""scikit-learn estimators. They need the `sklearn` extra."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import math
import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import _safe_indexing, assert_all_finite, check_random_state, get_tags, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from .classes import Stumps, Thresholds
from .fits import Fit
from .fitting import erm
from .guarantees import certify
from .inputs import containers, labels, options
from .inputs.columns import read_complete
from .inputs.containers import Array
from .inputs.features import DROP, OMIT
from .inputs.samples import check_aligned
from .rules import FILL

__all__ = ["ERMClassifier", "ThresholdTuner"]


class _BinaryClassifier(ClassifierMixin, BaseEstimator):
    classes_: Array
    pos_label: Any

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _learn_labels(self, X: Any, y: Any) -> Array:
        """Set `classes_`, and return which rows are positive."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        check_aligned(X=containers.row_index(X), y=containers.row_index(y))
        given, y = y, column_or_1d(y, warn=True)  # which drops a mask, and makes a NaN among strings text
        if (gaps := containers.missing_entries(containers.unwrap(given, "y"))) is not None:
            raise containers.missing_error("y", gaps.reshape(-1), DROP)
        self.classes_ = _classes(y)
        if len(self.classes_) == 0:
            raise ValueError("y is empty: it has 0 samples")
        if len(self.classes_) > 2:
            raise ValueError(f"Only binary classification is supported, but y has {len(self.classes_)} classes")
        classes = self.classes_.tolist()
        if self.pos_label is not None and self.pos_label not in classes:
            raise ValueError(f"pos_label={self.pos_label!r} is not among the classes {classes}")
        self._positive = len(classes) - 1 if self.pos_label is None else classes.index(self.pos_label)
        return y == self.classes_[self._positive]

    def _in_own_labels(self, fit: Fit) -> Fit:
        return dataclasses.replace(fit, labels=labels.encode(self.classes_, self.classes_[self._positive])[1])

    def _decode(self, predictions: Array) -> Array:
        return self.classes_.take((predictions == self._positive).view(np.uint8), mode="clip")


def _classes(y: Array) -> Array:
    """The sorted labels. scikit-learn's check sorts y, so it is shown only those."""
    if y.dtype.kind == "f":
        assert_all_finite(y, input_name="y")
    others = y[y != y[:1]]
    classes = np.unique(np.concatenate([y[:1], others[:1]]) if (others == others[:1]).all() else y)
    check_classification_targets(classes if len(classes) <= 2 else y)
    return classes


@contextlib.contextmanager
def _own_advice() -> Iterator[None]:
    """Errors about missing values must not advise options that the estimators lack."""
    try:
        yield
    except ValueError as error:
        if (advice := str(error).replace(OMIT, DROP).replace(FILL, DROP)) == str(error):
            raise
        raise ValueError(advice) from None


class ERMClassifier(_BinaryClassifier):
    """The exactly best rule of a class, `Stumps()` by default, with the ties and cost of `radcore.erm`.

    `pos_label`, by default the greater label, is the one that the costs refer to. After `fit`, `rule_` is the
    rule and `fit_` its `Fit`. Arrays must be finite, as everywhere in scikit-learn; frames are read by radcore,
    each column in its own dtype.

    >>> print(ERMClassifier().fit([[0.0, 3.0], [0.0, 4.0]], ["no", "yes"]).rule_)
    x[:, 1] >= 3.5
    """

    def __init__(
        self,
        hypotheses: Any = None,
        *,
        cost_fp: float = 1,
        cost_fn: float = 1,
        balanced: bool = False,
        pos_label: Any = None,
    ) -> None:
        self.hypotheses = hypotheses
        self.cost_fp = cost_fp
        self.cost_fn = cost_fn
        self.balanced = balanced
        self.pos_label = pos_label

    def _validated(self, X: Any, reset: bool) -> Any:
        if np.ma.isMaskedArray(X):  # scikit-learn would drop the mask
            read_complete(X, "table", "X")
        return validate_data(self, X, reset=reset, skip_check_array=containers.is_frame(X))

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> ERMClassifier:
        data, truth = self._validated(X, reset=True), self._learn_labels(X, y)
        if isinstance(sample_weight, numbers.Real):
            sample_weight = np.full(len(truth), sample_weight)
        hypotheses = Stumps() if self.hypotheses is None else self.hypotheses
        costs: dict[str, Any] = {"cost_fp": self.cost_fp, "cost_fn": self.cost_fn, "balanced": self.balanced}
        with _own_advice():
            self.fit_ = self._in_own_labels(erm(hypotheses, data, truth, weight=sample_weight, **costs))
        self.rule_ = self.fit_.rule
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        data, in_booleans = self._validated(X, reset=False), dataclasses.replace(self.fit_, labels=(False, True))
        with _own_advice():
            return self._decode(in_booleans.predict(data))


class ThresholdTuner(MetaEstimatorMixin, _BinaryClassifier):
    """A classifier with the exactly best cut on its score, and a `certificate_` for the pair.

    A random `holdout` share of the rows is kept from the estimator and chooses the cut, with the options and
    ties of `radcore.certify`. The estimator is never refitted, so the one that predicts is the one certified.
    With `prefit`, it was fitted on other rows, and all of these choose the cut. `best_threshold_` is the cut,
    or ±inf where a constant is best.

    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = make_classification(2000, random_state=0)
    >>> tuner = ThresholdTuner(LogisticRegression(), recall=0.9, random_state=0).fit(X, y)
    >>> tuner.certificate_.recall_lower >= 0.9
    True
    """

    def __init__(
        self,
        estimator: Any,
        *,
        holdout: float = 0.25,
        prefit: bool = False,
        response_method: str = "auto",
        cost_fp: float = 1,
        cost_fn: float = 1,
        balanced: bool = False,
        recall: float | None = None,
        specificity: float | None = None,
        delta: float = 0.05,
        pos_label: Any = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.holdout = holdout
        self.prefit = prefit
        self.response_method = response_method
        self.cost_fp = cost_fp
        self.cost_fn = cost_fn
        self.balanced = balanced
        self.recall = recall
        self.specificity = specificity
        self.delta = delta
        self.pos_label = pos_label
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = copy.copy(get_tags(self.estimator).input_tags)
        return tags

    def fit(self, X: Any, y: Any) -> ThresholdTuner:
        options.choice(self.response_method, "response_method", ("auto", "predict_proba", "decision_function"))
        if get_tags(self.estimator).input_tags.pairwise:
            raise ValueError("ThresholdTuner splits rows, so it cannot wrap an estimator with a precomputed kernel")
        truth = self._learn_labels(X, y)
        if len(self.classes_) < 2:
            raise ValueError(f"ThresholdTuner needs two classes, but y has {len(self.classes_)} class(es)")
        X, truth = indexable(X, truth)
        if self.prefit:
            check_is_fitted(self.estimator)
            self.estimator_ = copy.deepcopy(self.estimator)  # so that a later refit cannot void the certificate
        else:
            train, held = self._split(truth)
            self.estimator_ = clone(self.estimator).fit(_safe_indexing(X, train), self._decode(truth[train]))
            X, truth = _safe_indexing(X, held), truth[held]
        if not np.array_equal(self.estimator_.classes_, self.classes_):
            raise ValueError(f"the estimator knows the classes {self.estimator_.classes_}, but y has {self.classes_}")
        for name in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        names = "cost_fp", "cost_fn", "balanced", "recall", "specificity", "delta"
        with _own_advice():
            found = certify(Thresholds(), self._scores(X), truth, **{name: getattr(self, name) for name in names})
        fit = self._in_own_labels(found.fit)
        self.certificate_ = dataclasses.replace(found, fit=fit)
        self.best_threshold_ = fit.cut if fit.cut is not None else -math.inf if fit.rule.value else math.inf
        return self

    def _split(self, truth: Array) -> tuple[Array, Array]:
        """Stratifying would make the held rows dependent. Instead training takes rows in random order until it
        has its share and both classes, which leaves the rest independent."""
        share = options.probability(self.holdout, "holdout")
        seed = self.random_state
        order = (np.random.default_rng() if seed is None else check_random_state(seed)).permutation(len(truth))
        size = max(len(truth) - math.ceil(share * len(truth)), int((truth[order] != truth[order[0]]).argmax()) + 1)
        if size == len(truth):
            raise ValueError(f"{len(truth)} samples leave none to hold out once training has both classes")
        return np.sort(order[:size]), np.sort(order[size:])

    def _scores(self, X: Any) -> Array:
        method = self.response_method
        if method == "predict_proba" or (method == "auto" and hasattr(self.estimator_, "predict_proba")):
            return self.estimator_.predict_proba(X)[:, self._positive]
        if method == "auto" and not hasattr(self.estimator_, "decision_function"):
            raise TypeError(f"{self.estimator_!r} gives no score to cut: it has no predict_proba or decision_function")
        return self.estimator_.decision_function(X) * (1 if self._positive else -1)

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        with _own_advice():
            return self._decode(self.certificate_.fit.rule(self._scores(X)))

    def decision_function(self, X: Any) -> Array:
        """The score less the cut, signed so that it is positive exactly where `classes_[1]` is predicted."""
        check_is_fitted(self)
        scores, cut = self._scores(X).astype(np.float64), self.best_threshold_
        # A constant rule has no finite cut, so the scores are squeezed to one side of zero in their order.
        margins = scores - cut if math.isfinite(cut) else np.arctan(scores) - math.copysign(2, cut)
        margins[margins == 0] = np.finfo(np.float64).smallest_subnormal
        return margins if self._positive else -margins
