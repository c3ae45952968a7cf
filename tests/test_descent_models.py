"""SoftmaxRegression, LogisticRegression, MLP and MLPCV beside scikit-learn, on data of many kinds."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.stats import multivariate_normal, special_ortho_group
from sklearn import datasets, linear_model, neural_network
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from helpers import MLP, MLPCV, LogisticRegression, SoftmaxRegression, load_newsgroups, softmax_loss

MODELS = [LogisticRegression(), SoftmaxRegression(), MLP(4), MLPCV((2, 4), folds=2)]
X, y = datasets.make_classification(
    600, 6, n_informative=4, n_redundant=0, n_classes=3, flip_y=0.1, random_state=0
)


def scaled(model):
    return make_pipeline(StandardScaler(), model)


def unpenalised(**settings):
    return linear_model.LogisticRegression(C=np.inf, max_iter=10_000, **settings)


def households():
    random = np.random.default_rng(0)
    owns = random.integers(2, size=1500)
    flag = owns ^ (random.random(1500) < 0.05)
    return np.column_stack([random.lognormal(10.5, 0.5, 1500), random.normal(1200, 300, 1500), flag]), owns


def categories():
    random = np.random.default_rng(1)
    codes = random.geometric(0.3, size=(1500, 3)).clip(max=12)
    return pd.get_dummies(pd.DataFrame(codes).astype(str)).to_numpy(float), codes[:, 0] > codes[:, 1]


def diabetes():
    rows, progress = datasets.load_diabetes(return_X_y=True, scaled=False)
    return rows, progress > 140


def word_counts():
    posts = load_newsgroups()
    return posts.X_train[:1500], posts.y_train[:1500]


DATA = {
    "iris": lambda: datasets.load_iris(return_X_y=True),
    "wine": lambda: datasets.load_wine(return_X_y=True),
    "breast cancer": lambda: datasets.load_breast_cancer(return_X_y=True),
    "digits": lambda: datasets.load_digits(return_X_y=True),
    "diabetes": diabetes,
    "households": households,
    "categories": categories,
    "word counts": word_counts,
    "moons": lambda: datasets.make_moons(1500, noise=0.25, random_state=1),
    "unbalanced": lambda: datasets.make_classification(3000, 10, weights=[0.97], random_state=2),
    "redundant": lambda: datasets.make_classification(1500, 30, n_redundant=20, n_repeated=5, random_state=3),
    "wide": lambda: datasets.make_blobs(240, 2000, centers=4, cluster_std=30, random_state=4),
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", DATA)
def test_defaults_match_scikit_learn_in_any_units_and_order(name):
    rows, labels = DATA[name]()
    units = 10 ** np.random.default_rng(0).uniform(-6, 6, rows.shape[1])
    splitter = StratifiedShuffleSplit(max(2, 3000 // len(rows)), test_size=0.4, random_state=7)
    splits = list(splitter.split(rows, labels))
    by_label = [(train[np.argsort(labels[train])], test) for train, test in splits]
    network = neural_network.MLPClassifier(16, solver="lbfgs", random_state=0)
    pairs = [(SoftmaxRegression(), unpenalised()), (MLP(), network)]
    if len(set(labels)) == 2:
        pairs.append((LogisticRegression(), unpenalised()))
    for ours, theirs in pairs:
        expected = cross_val_score(scaled(theirs), rows, labels, cv=splits).mean()
        for changed, cv in (rows, splits), (units * (rows + 50), by_label):
            results = cross_validate(ours, changed, labels, cv=cv, return_estimator=True)
            assert results["test_score"].mean() > expected - 0.02
            assert all(model.converged_ for model in results["estimator"])


@given(st.integers(0, 10**6), st.integers(1, 8), st.integers(2, 4), st.booleans(), st.booleans())
def test_linear_defaults_reach_the_optimum_of_generated_data(seed, columns, classes, bias, single):
    random = np.random.default_rng(seed)
    plain = random.normal(size=(300, columns))
    labels = (plain @ random.normal(size=(columns, classes)) + random.gumbel(size=(300, classes))).argmax(1)
    plain, labels = plain[np.argsort(labels)], np.sort(labels)
    best = log_loss(labels, unpenalised(fit_intercept=bias, tol=1e-8).fit(plain, labels).predict_proba(plain))
    mixed = plain @ random.normal(size=(columns, columns)) + bias * random.normal(0, 100, columns)
    rows = (mixed * 10 ** random.uniform(-8, 8, columns)).astype(np.float32 if single else float)
    for model in MODELS[len(set(labels)) > 2 : 2]:
        fitted = clone(model).set_params(fit_intercept=bias).fit(rows, labels)
        assert fitted.converged_
        assert log_loss(labels, fitted.predict_proba(rows)) < 1.005 * best


@pytest.mark.parametrize("model", MODELS[:2], ids=repr)
@pytest.mark.parametrize("n", [60, 2000])
def test_a_signal_in_the_difference_of_two_timestamps_is_found(model, n):
    random = np.random.default_rng(n)
    start, duration = random.uniform(1.6e9, 1.7e9, n), random.uniform(0, 1e4, n)
    rows, late = np.column_stack([start, start + duration]), duration + random.normal(0, 1000, n) > 5000
    assert clone(model).fit(rows, late).score(rows, late) > 0.85


@pytest.mark.parametrize("model", MODELS[:3], ids=repr)
def test_one_wild_value_does_not_hide_its_column(model):
    random = np.random.default_rng(0)
    rows = random.normal(size=(1000, 3))
    rows[0, 0] = 1e8
    labels = rows[:, 0] + random.normal(0, 0.3, 1000) > 0
    assert clone(model).fit(rows, labels).score(rows, labels) > 0.88


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_extreme_units_and_constant_columns_change_nothing(model):
    rows = np.column_stack([X, np.zeros(600), np.full(600, 7)])
    expected = clone(model).fit(rows, y == 0).predict_proba(rows)
    for unit in 2.0**-600, 2.0**600:
        found = clone(model).fit(unit * rows, y == 0).predict_proba(unit * rows)
        np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("rate", [0.002, None])
def test_logistic_regression_reaches_scikit_learns_penalised_optimum(rate, bias):
    ours = LogisticRegression(rate, 1000, bias, l2=2, tol=0).fit(X, y == 0)
    rows = np.column_stack([X, np.full(600, bias)])
    theirs = linear_model.LogisticRegression(C=1 / 4, fit_intercept=False, tol=1e-10).fit(rows, y == 0)
    np.testing.assert_allclose([*ours.coef_[0], *ours.intercept_], theirs.coef_[0], atol=1e-5)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("accelerated", [True, False])
def test_softmax_regression_reaches_scikit_learns_optimum(bias, accelerated):
    ours = SoftmaxRegression(bias, tol=0, accelerated=accelerated).fit(X, y)
    theirs = unpenalised(fit_intercept=bias, tol=1e-10).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-5)
    assert ours.loss_curve_[-1] == pytest.approx(log_loss(y, ours.predict_proba(X)))


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("units", [1, [1e-4, 1, 1, 30, 1, 1]])
def test_softmax_regression_reaches_scikit_learns_penalised_optimum(bias, units):
    ours = SoftmaxRegression(bias, tol=0, l2=2).fit(X * units, y)
    rows = np.column_stack([X * units, np.full(600, bias)])
    theirs = linear_model.LogisticRegression(
        C=1 / 4, fit_intercept=False, solver="newton-cholesky", tol=1e-12
    )
    np.testing.assert_allclose(
        np.column_stack([ours.coef_, ours.intercept_]), theirs.fit(rows, y).coef_, atol=1e-5
    )


def test_a_penalised_fit_of_wide_data_does_not_stop_because_its_loss_is_small():
    rows, labels = datasets.make_classification(
        60, 5000, n_informative=40, n_classes=3, class_sep=4, random_state=0
    )
    best = linear_model.LogisticRegression(fit_intercept=False, tol=1e-10).fit(rows, labels).coef_
    found = SoftmaxRegression(fit_intercept=False, l2=0.5).fit(rows, labels).coef_
    assert softmax_loss(found, rows, labels, 0.5)[0] < 1.05 * softmax_loss(best, rows, labels, 0.5)[0]


@pytest.mark.slow
def test_the_mlp_does_not_fit_the_faint_noise_of_blurred_images(mnist):
    images = ndimage.gaussian_filter(mnist.X_train[:20_000].reshape(-1, 28, 28), (0, 1, 1))[:, ::2, ::2]
    rows = images.reshape(20_000, -1) + np.random.default_rng(0).normal(0, 0.05, (20_000, 196))
    train, test = (rows[:15_000], mnist.y_train[:15_000]), (rows[15_000:], mnist.y_train[15_000:20_000])
    with pytest.warns(ConvergenceWarning):
        peer = neural_network.MLPClassifier(16, max_iter=20, random_state=0).fit(*train)
    assert MLP(16).fit(*train).score(*test) > peer.score(*test)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_running_out_of_steps_warns(model):
    with pytest.warns(ConvergenceWarning, match="after 3 steps"):
        fitted = clone(model).set_params(steps=3).fit(X, y == 0)
    assert fitted.converged_ is False
    assert len(fitted.loss_curve_) == 4


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_far_rows_get_probabilities(model):
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        np.testing.assert_allclose(clone(model).fit(X, y == 0).predict_proba(1e4 * X).sum(axis=1), 1)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("model", [LogisticRegression(1), SoftmaxRegression(learning_rate=1)], ids=repr)
def test_an_overflowing_descent_says_so(model):
    with pytest.raises(FloatingPointError, match="diverged"):
        model.fit(1e200 * X, y == 0)


@pytest.mark.parametrize(
    ("model", "named"),
    [
        (LogisticRegression(learning_rate=np.nan), "learning_rate"),
        (LogisticRegression(1, l2=5), "diverge"),
        (SoftmaxRegression(steps=0), "steps"),
        (SoftmaxRegression(tol=-1), "tol"),
        (MLP(0), "hidden"),
        (MLP(l2=-1), "l2"),
        (MLPCV([]), "widths"),
    ],
    ids=repr,
)
def test_bad_arguments_are_named(model, named):
    with pytest.raises((ValueError, TypeError), match=named):
        model.fit(X, y == 0)


def test_mlp_without_a_penalty_reports_its_cross_entropy():
    model = MLP(2, l2=0).fit(X, y)
    assert model.loss_curve_[-1] == pytest.approx(log_loss(y, model.predict_proba(X)), rel=1e-4)
    assert model.loss_curve_[-1] < SoftmaxRegression().fit(X, y).loss_curve_[-1]


@pytest.mark.parametrize("bits", [2, 3, 4])
def test_the_default_penalty_lets_a_truth_table_be_learned(bits):
    table = np.array(list(np.ndindex((2,) * bits)))
    parity = table.sum(axis=1) % 2
    assert MLP().fit(table, parity).score(table, parity) == 1


def test_restarts_escape_bad_minima():
    rings = datasets.make_gaussian_quantiles(n_samples=200, n_classes=4, random_state=0)
    one, many = (
        np.mean([MLP(2, restarts=starts, random_state=seed).fit(*rings).loss_curve_[-1] for seed in range(5)])
        for starts in (1, 6)
    )
    assert many < one


def test_mlp_folds_never_see_their_validation_rows():
    noise = np.random.default_rng(0).normal(size=(120, 30)), np.arange(120) % 2
    model = MLPCV([32], folds=5).fit(*noise)
    assert model.score(*noise) == 1
    assert model.cv_errors_.mean() > 0.35


def test_mlp_selection_refits_the_smallest_of_the_best():
    blobs = datasets.make_blobs(100, centers=[[0, 0], [20, 20]], random_state=0)
    assert MLPCV([8, 2, 4], folds=5).fit(*blobs).hidden_ == 2
    rows, labels = datasets.make_circles(300, noise=0.05, random_state=0)
    chosen = MLPCV([1, 8], folds=5).fit(rows, labels)
    assert chosen.cv_converged_.shape == chosen.cv_errors_.shape == (2, 5)
    np.testing.assert_array_equal(chosen.predict_proba(rows), MLP(8).fit(rows, labels).predict_proba(rows))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_mlp_nears_the_optimum_for_thin_tilted_gaussians(seed):
    random = np.random.default_rng(seed)
    means, shapes = 0.5 * random.normal(size=(4, 3)), special_ortho_group.rvs(3, 4, seed) * [2, 0.6, 0.1]
    labels = random.integers(4, size=55_000)
    rows = means[labels] + np.einsum("nij,nj->ni", shapes[labels], random.normal(size=(55_000, 3)))
    densities = [multivariate_normal(m, s @ s.T).logpdf(rows) for m, s in zip(means, shapes, strict=True)]
    best = np.mean((np.argmax(densities, axis=0) == labels)[5000:])
    assert MLPCV().fit(rows[:5000], labels[:5000]).score(rows[5000:], labels[5000:]) > best - 0.007


@pytest.mark.slow
def test_defaults_on_mnist(mnist):
    assert SoftmaxRegression().fit(mnist.X_train, mnist.y_train).score(mnist.X_test, mnist.y_test) > 0.92
    train, test = np.isin(mnist.y_train, [3, 5]), np.isin(mnist.y_test, [3, 5])
    model = LogisticRegression().fit(mnist.X_train[train], mnist.y_train[train])
    assert model.score(mnist.X_test[test], mnist.y_test[test]) > 0.955


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_works_in_a_cross_validated_pipeline(model):
    blobs = datasets.make_blobs(90, centers=[[1, 8], [8, 1]], random_state=0)
    assert cross_val_score(scaled(model), *blobs, cv=3).mean() > 0.9


@pytest.mark.slow
@parametrize_with_checks([*MODELS, LogisticRegression(0.001), SoftmaxRegression(steps=50, learning_rate=0.1)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
