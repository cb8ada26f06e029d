import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import radcore as rc
from radcore.sklearn import ERMClassifier, ThresholdTuner

X, Y = load_breast_cancer(return_X_y=True, as_frame=True)


@parametrize_with_checks([ERMClassifier(), ERMClassifier(rc.Stumps()), ThresholdTuner(LogisticRegression())])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_classifier_is_erm():
    weight, names = np.arange(569) % 3, Y.map({0: "malignant", 1: "benign"})
    model = ERMClassifier(cost_fn=5).fit(X, names, sample_weight=weight)
    fit = rc.erm(rc.Stumps(), X, names, weight=weight, cost_fn=5, positive="malignant")
    assert model.rule_ == fit.rule
    assert model.predict(X).tolist() == fit.predict(X).tolist()
    assert (
        ERMClassifier(cost_fp=5, pos_label="benign").fit(X, names, weight).predict(X).tolist()
        == fit.predict(X).tolist()
    )


def test_frames_are_not_rounded():
    frame = pd.DataFrame({"a": [0.5, 0.5], "id": [2**60, 2**60 + 1]})
    assert ERMClassifier().fit(frame, [0, 1]).score(frame, [0, 1]) == 1


def test_boosting_pipelines_and_searches():
    assert AdaBoostClassifier(ERMClassifier(), n_estimators=40).fit(X, Y).score(X, Y) == 1
    search = GridSearchCV(ERMClassifier(), {"hypotheses": [rc.Thresholds(), rc.Intervals()]}).fit(
        X[["worst radius"]], Y
    )
    assert search.best_params_ == {"hypotheses": rc.Intervals()}
    tuned = make_pipeline(StandardScaler(), ThresholdTuner(LogisticRegression(), random_state=0))
    grid = {"thresholdtuner__estimator__fit_intercept": [False, True]}
    assert GridSearchCV(tuned, grid, scoring="roc_auc").fit(X, Y).best_score_ > 0.98


def test_the_cut_is_chosen_on_rows_the_estimator_never_saw():
    rng = np.random.default_rng(0)
    x, y = rng.random((2000, 2)), rng.random(2000) < 0.5
    tuner = ThresholdTuner(KNeighborsClassifier(1), random_state=0).fit(x, y)
    assert (tuner.estimator_.n_samples_fit_, tuner.certificate_.fit.m) == (1500, 500)
    assert tuner.certificate_.risk_upper > 0.5  # a leak would certify the memoriser


@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC()])
@pytest.mark.parametrize("pos_label", [0, 1])
@pytest.mark.parametrize("options", [{}, {"recall": 0.95}, {"cost_fn": 1e9, "cost_fp": 0}])
def test_the_certified_pair_is_what_predicts(estimator, pos_label, options):
    x, y = make_classification(1500, random_state=0)
    estimator.fit(x[:500], y[:500])
    tuner = ThresholdTuner(estimator, prefit=True, pos_label=pos_label, **options).fit(x[500:], y[500:])
    estimator.fit(x[:500], 1 - y[:500])
    called, fit = tuner.predict(x[500:]) == pos_label, tuner.certificate_.fit
    assert (fit.tp, fit.fp) == ((called & (y[500:] == pos_label)).sum(), (called & (y[500:] != pos_label)).sum())
    assert (tuner.decision_function(x) > 0).tolist() == (tuner.predict(x) == 1).tolist()


def test_a_missing_value_is_refused_with_advice_that_can_be_followed():
    gappy = X.drop(index=3).reindex(X.index)
    scorer = LogisticRegression().fit(X.iloc[:, :1], Y)
    scorer.coef_[:] = np.nan
    for fit in (
        lambda: ERMClassifier().fit(gappy, Y),
        lambda: ERMClassifier().fit(X, Y, sample_weight=gappy.iloc[:, 0]),
        lambda: ThresholdTuner(scorer, prefit=True).fit(X.iloc[:, :1], Y),
        lambda: ERMClassifier().fit(X, Y).predict(gappy),
        lambda: ERMClassifier().fit(np.ma.masked_equal(X.to_numpy(), 0), Y),
        lambda: ERMClassifier().fit(X, np.ma.array(Y.to_numpy(), mask=X.index == 3)),
        lambda: ERMClassifier().fit(X[:3], ["a", np.nan, "a"]),
    ):
        with pytest.raises(ValueError, match=r"missing values .*; drop those rows first$"):
            fit()


@pytest.mark.parametrize("names", [(0, 1), (1, 2), ("no", "yes")])
@pytest.mark.parametrize("positive", [0, 1])
def test_the_fits_speak_the_callers_labels(names, positive):
    y = np.array(names)[Y]
    model = ERMClassifier(pos_label=names[positive]).fit(X, y)
    assert model.fit_ == rc.erm(rc.Stumps(), X, y, positive=names[positive])
    assert model.fit_.predict(X).tolist() == model.predict(X).tolist()
    assert rc.evaluate(model.fit_, X, y).fit.risk == pytest.approx(1 - model.score(X, y))
    tuner = ThresholdTuner(KNeighborsClassifier(), pos_label=names[positive], random_state=0).fit(X, y)
    scores = tuner.estimator_.predict_proba(X)[:, positive]
    assert tuner.certificate_.fit.predict(scores).tolist() == tuner.predict(X).tolist()


def test_a_tuner_needs_a_score():
    with pytest.raises(TypeError, match="no score to cut"):
        ThresholdTuner(ERMClassifier(), random_state=0).fit(X, Y)
