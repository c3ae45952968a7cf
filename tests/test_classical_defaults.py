"""Default settings beside scikit-learn's, which is given standardised columns in random order."""

from functools import cache

import numpy as np
import pytest
from sklearn import datasets, discriminant_analysis, linear_model
from sklearn.base import clone
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import helpers as h
from helpers.models.columns import describe_columns

pytestmark = pytest.mark.slow


def households(random, n=2000):
    """Income and rent say nothing; the flag is the label, with 5% noise."""
    y = random.integers(2, size=n)
    return np.column_stack(
        [random.lognormal(10, 1, n), random.normal(900, 200, n), y ^ (random.random(n) < 0.05)]
    ), y


def thin_gaussians(random, n=2000):
    y, shapes = random.integers(4, size=n), random.normal(size=(4, 3, 3)) * [1, 0.3, 0.003]
    return random.normal(size=(4, 3))[y] + np.einsum("nij,nj->ni", shapes[y], random.normal(size=(n, 3))), y


def twins(random, n=600):
    """Only the small difference between two columns tells the classes apart."""
    y, shared = random.integers(2, size=n), random.normal(size=n)
    return np.column_stack([shared, shared + 1e-3 * (3 * y + random.normal(size=n))]), y


def counts(random, n=1200):
    y = random.integers(3, size=n)
    return random.poisson(random.gamma(1, 0.08, (3, 100))[y]), y


def typos(random, n=1500):
    X, y = datasets.make_blobs(n, centers=[[0, 0], [3, 3]], random_state=0)
    X[random.choice(n, 8), 0] = 99_999
    return X, y


def generated(**shape):
    return lambda random: datasets.make_classification(1200, **shape, random_state=random.integers(999))


SOURCES = {
    "iris": lambda _: datasets.load_iris(return_X_y=True),
    "wine": lambda _: datasets.load_wine(return_X_y=True),
    "breast cancer": lambda _: datasets.load_breast_cancer(return_X_y=True),
    "8 × 8 digits": lambda _: datasets.load_digits(return_X_y=True),
    "few digits": lambda _: (lambda data: (data.X_train[-900:], data.y_train[-900:]))(h.load_mnist()),
    "posts": lambda _: (lambda data: (data.X_train[:1500, :300], data.y_train[:1500]))(h.load_newsgroups()),
    "moons": lambda _: datasets.make_moons(1000, noise=0.2, random_state=0),
    "redundant": generated(n_features=30, n_informative=5, n_redundant=15, n_repeated=5),
    "imbalanced": generated(n_informative=6, n_classes=3, weights=[0.9, 0.07]),
    "wide": generated(n_features=700, n_informative=10, n_redundant=100, class_sep=2),
    "many classes": lambda _: datasets.make_blobs(1500, 8, centers=23, cluster_std=3, random_state=0),
    **{make.__name__: make for make in (households, thin_gaussians, twins, counts, typos)},
}
PEERS = {
    "Perceptron": linear_model.Perceptron(),
    "MulticlassPerceptron": linear_model.Perceptron(),
    "GDA": discriminant_analysis.LinearDiscriminantAnalysis(),
    "QDA": discriminant_analysis.QuadraticDiscriminantAnalysis(solver="eigen", shrinkage="auto", tol=0),
}


@cache
def split(source):
    X, y = SOURCES[source](np.random.default_rng(11))
    return train_test_split(X.astype(float), y, test_size=0.5, random_state=0, stratify=y)


def in_other_units(X):
    random = np.random.default_rng(1)
    return (X + random.normal(0, 100, X.shape[1])) * 10 ** random.uniform(-5, 5, X.shape[1])


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("name", PEERS)
def test_classifiers_keep_up_in_any_units_and_on_sorted_rows(name, source):
    X, X_test, y, y_test = split(source)
    if name == "Perceptron":
        y, y_test = y % 2, y_test % 2
    peer = make_pipeline(StandardScaler(), clone(PEERS[name])).fit(X, y).predict(X_test) == y_test
    for change, rows in ((np.asarray, slice(None)), (in_other_units, np.argsort(y))):
        ours = getattr(h, name)().fit(change(X)[rows], y[rows]).predict(change(X_test)) == y_test
        gaps = ours.astype(int) - peer
        assert gaps.mean() >= -0.01 - 2 * gaps.std() / np.sqrt(len(gaps))


@pytest.mark.parametrize("model", [h.RidgeMAP(), h.RidgeMAPCV()], ids=repr)
@pytest.mark.parametrize("unit", [1e-5, 1, 1e5, "mixed"])
@pytest.mark.parametrize(
    "data", [datasets.load_diabetes(return_X_y=True), datasets.make_friedman1(400, random_state=0)]
)
def test_ridge_keeps_up_in_any_units_and_on_sorted_rows(model, unit, data):
    X, X_test, y, y_test = train_test_split(*data, random_state=0)
    peer = make_pipeline(StandardScaler(), linear_model.RidgeCV()).fit(X, y).score(X_test, y_test)
    change, rows = in_other_units if unit == "mixed" else lambda X: unit * X, np.argsort(y)
    assert model.fit(change(X)[rows], 1e4 + y[rows]).score(change(X_test), 1e4 + y_test) > peer - 0.02


@pytest.mark.parametrize("model", [h.RidgeMAP(), h.RidgeMAPCV()], ids=repr)
@pytest.mark.parametrize("shape", [(200, 4), (40, 30), (60, 300)])
def test_ridges_default_is_the_peers_fit_on_standardised_columns(model, shape):
    X, y = datasets.make_regression(*shape, noise=20, bias=1e5, random_state=0)
    nanoseconds = 1.7e18 + 1e15 * X[:, 0]
    rows = np.column_stack([nanoseconds, in_other_units(X[:, 1:]), np.full(len(X), 0.1)])
    model = clone(model).fit(rows[10:], y[10:])
    Z = X / describe_columns(X[10:])[1]
    peer = linear_model.Ridge(1 / model.beta_, solver="svd").fit(Z[10:], y[10:])
    np.testing.assert_allclose(model.predict(rows[:10]), peer.predict(Z[:10]), rtol=1e-8)
    plain = clone(model).fit(X[10:], y[10:] - 1e5).predict(X[:10])
    np.testing.assert_allclose(model.predict(rows[:10]), plain + 1e5, rtol=0, atol=1e-2)


@pytest.mark.parametrize("unit", [1e-11, 1e-100, 1e11])
def test_ridge_fits_a_target_in_any_unit(unit):
    X, y = datasets.load_diabetes(return_X_y=True)
    np.testing.assert_allclose(h.RidgeMAP().fit(X, unit * y).coef_ / unit, h.RidgeMAP().fit(X, y).coef_)


@pytest.mark.parametrize("wild", [9999, -1e9])
@pytest.mark.parametrize("columns", [[4], [2, 3, 4]])
def test_wild_values_do_not_choose_ridges_prior(wild, columns):
    random = np.random.default_rng(0)
    X = random.normal(size=(1200, 5))
    y = X @ [3, -2, 0, 0, 0] + random.normal(0, 0.5, 1200)
    X[range(len(columns)), columns] = wild
    assert h.RidgeMAP().fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.97


@pytest.mark.parametrize("name", ["GDA", "QDA", "LogisticRegression", "SoftmaxRegression", "MLP"])
@pytest.mark.parametrize(("top", "dtype"), [(1e6, float), (1e8, float), (1e5, np.float32)])
def test_a_signal_in_the_difference_of_two_meter_readings_is_found(name, top, dtype):
    random = np.random.default_rng(0)
    y, a = random.integers(2, size=1000), random.uniform(0, top, 1000)
    X = np.column_stack([a, random.normal(size=1000), a + y + random.normal(0, 0.15, 1000)]).astype(dtype)
    assert getattr(h, name)().fit(X[:500], y[:500]).score(X[500:], y[500:]) > 0.98


def test_ridge_finds_the_difference_of_two_meter_readings():
    random = np.random.default_rng(0)
    used, a = random.normal(size=600), random.uniform(0, 1e7, 600)
    X, y = np.column_stack([a, a + used]), used + random.normal(0, 0.1, 600)
    assert h.RidgeMAP().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.98


@pytest.mark.parametrize("period", [2, 5, 10])
def test_ridge_fits_rows_that_repeat_in_a_cycle(period):
    random = np.random.default_rng(2)
    X = np.eye(period)[np.arange(200) % period]
    y = X @ np.arange(period) + random.normal(0, 0.1, 200)
    assert h.RidgeMAP().fit(X, y).score(X, y) > 0.95
