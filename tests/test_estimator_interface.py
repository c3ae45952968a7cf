import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import run

import helpers as h

PREDICTORS = [
    h.MostFrequent(),
    h.Perceptron(),
    h.MulticlassPerceptron(),
    h.Perceptron(10),
    h.MulticlassPerceptron(10, average=True, patience=2),
    h.OneVsAll(h.Perceptron(), dont_know=-9),
    h.GDA(),
    h.QDA(),
    h.RidgeMAP(),
    h.RidgeMAP(1.0),
    h.RidgeMAPCV(),
]
X, y = make_blobs(90, centers=[[1, 8], [8, 1]], random_state=0)


def expected_failures(estimator):
    if isinstance(estimator, h.OneVsAll):
        reason = "Don't Know is by design a prediction outside classes_, and it counts as an error"
        return {"check_classifiers_train": reason}
    return {}


# The image transformers take only square images or pixels, which these checks never supply.
@pytest.mark.slow
@parametrize_with_checks(
    [*PREDICTORS, h.Binarize(), h.PCA(2), h.FourierFeatures(20)], expected_failed_checks=expected_failures
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", PREDICTORS[1:], ids=repr)
def test_works_in_a_cross_validated_pipeline(model):
    assert cross_val_score(make_pipeline(StandardScaler(), model), X, y, cv=3).mean() > 0.9


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (h.Perceptron(passes=0), "passes"),
        (h.Perceptron(at_zero="up"), "at_zero"),
        (h.MulticlassPerceptron(passes=2.5), "passes"),
        (h.MulticlassPerceptron(shuffle="false"), "shuffle"),
        (h.OneVsAll(h.Perceptron(), dont_know=1), "dont_know"),
        (h.GDA(eps=-1), "eps"),
        (h.QDA(eps=np.nan), "eps"),
        (h.RidgeMAPCV(folds=1), "folds"),
        (h.RidgeMAPCV(folds=91), "folds"),
        (h.RidgeMAP(0), "beta"),
        (h.RidgeMAPCV([1, -1]), "betas"),
    ],
    ids=repr,
)
def test_bad_arguments_are_named(model, named):
    with pytest.raises((ValueError, TypeError), match=named):
        model.fit(X, y)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "model",
    [h.Perceptron(9), h.MulticlassPerceptron(9), h.GDA(), h.QDA(), h.RidgeMAP(1), h.PCA()],
    ids=repr,
)
def test_an_overflowing_fit_says_so(model):
    with pytest.raises(FloatingPointError, match="diverged"):
        clone(model).fit(1e200 * X, np.arange(90) % 2)


@pytest.mark.parametrize("model", PREDICTORS, ids=repr)
@pytest.mark.parametrize("dtype", [np.float32, float])
def test_reordered_columns_and_missing_values_are_refused(model, dtype):
    frame = pd.DataFrame(np.column_stack([1000 * X, 1000 * X.sum(axis=1)]), columns=list("abc"), dtype=dtype)
    model = clone(model).fit(frame, y)
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("cab")])
    with pytest.raises(ValueError, match="NaN"):
        model.predict(frame.assign(b=np.nan))


@pytest.mark.parametrize("model", [h.GDA(), h.QDA(), h.PCA(2)], ids=repr)
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("row", [0, 50, -1])
def test_one_missing_value_in_a_constant_column_is_refused(model, value, row):
    rows = np.column_stack([X, np.ones(len(X))])
    rows[row, -1] = value
    with pytest.raises(ValueError, match=r"X contains (NaN|infinity)"):
        clone(model).fit(rows, y)


@pytest.mark.parametrize("model", [h.MulticlassPerceptron(), h.GDA(), h.QDA()], ids=repr)
def test_decision_function_has_scikit_learns_shapes(model):
    two, three = clone(model).fit(X, y), clone(model).fit(X, np.arange(90) % 3)
    np.testing.assert_array_equal(two.decision_function(X) > 0, two.predict(X), strict=False)
    np.testing.assert_array_equal(three.decision_function(X).argmax(axis=1), three.predict(X))


@pytest.mark.parametrize(
    ("use", "unwanted"),
    [
        ("import course_report.build.cli", {"numpy", "numba", "nbformat"}),
        ("h.best_margin(*toy)", {"numba", "sklearn", "scipy"}),
        pytest.param(
            "h.Binarize().fit_transform(toy[0]), h.PCA().fit(toy[0])", {"numba"}, marks=pytest.mark.slow
        ),
    ],
)
def test_imports_are_lazy(use, unwanted):
    setup = "import sys, helpers as h; toy = [[0, 1], [1, 0]], [1, -1]"
    code = f"{setup}; {use}; print({unwanted} & set(sys.modules))"
    assert run(sys.executable, "-c", code).stdout == "set()\n"
