import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn import datasets, discriminant_analysis, linear_model, metrics, model_selection, neural_network

from helpers import (
    GDA,
    MLP,
    MLPCV,
    QDA,
    Binarize,
    LogisticRegression,
    RidgeMAP,
    RidgeMAPCV,
    SoftmaxRegression,
)
from helpers.models import logistic, network, softmax
from helpers.models.cross_entropy import cross_entropy, one_hot

X, y = datasets.make_classification(
    600, 6, n_informative=4, n_redundant=0, n_classes=3, flip_y=0.1, random_state=0
)
random = np.random.default_rng(0)


def finite_differences(loss, at):
    nudges = 1e-6 * np.eye(at.size).reshape(-1, *at.shape)
    return np.reshape([(loss(at + nudge) - loss(at - nudge)) / 2e-6 for nudge in nudges], at.shape)


def test_logistic_gradient():
    w, signs = random.normal(size=6), np.where(y == 0, 1, -1)
    slopes = finite_differences(lambda w: logistic.loss_and_gradient(w, X, signs, 0.7)[0], w)
    np.testing.assert_allclose(logistic.loss_and_gradient(w, X, signs, 0.7)[1], slopes, rtol=1e-6)


def test_softmax_gradient_over_several_blocks():
    W, rows, targets = random.normal(size=(3, 7)), np.tile(X, (8, 1)), one_hot(np.tile(y, 8), float)
    slopes = finite_differences(lambda W: softmax.loss_and_gradient(W, rows, targets)[0], W)
    np.testing.assert_allclose(softmax.loss_and_gradient(W, rows, targets)[1], slopes, atol=1e-7)


@pytest.mark.parametrize("layer", [0, 1])
def test_backpropagation(layer):
    weights = [random.normal(size=(2, 4, 7)), random.normal(size=(2, 3, 5))]
    data = np.vstack([X.T, np.ones(600)]), one_hot(y, float), random.random((2, 600)) / 600

    def loss(values):
        return network.losses([values if i == layer else w for i, w in enumerate(weights)], *data).sum()

    slopes = finite_differences(loss, weights[layer])
    np.testing.assert_allclose(network.backpropagate(weights, *data)[layer], slopes, atol=1e-7)


def test_scores_in_the_thousands_do_not_overflow():
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        loss, error = cross_entropy(np.array([[5000.0], [-5000.0]]), np.array([[0.0], [1.0]]))
        assert (loss[0], *error[:, 0]) == (10_000, 1, -1)
        loss, gradient = logistic.loss_and_gradient(np.array([5000.0]), np.ones((1, 1)), -np.ones(1), 0)
        assert (loss, gradient[0]) == (5000, 1)
        for model in (SoftmaxRegression(), GDA(), QDA(), MLP(), LogisticRegression()):
            np.testing.assert_allclose(model.fit(X, y == 0).predict_proba(1e4 * X).sum(axis=1), 1)


def test_logistic_regression_reaches_scikit_learns_penalised_optimum():
    ours = LogisticRegression(0.002, 3000, fit_intercept=False, l2=2).fit(X, y == 0)
    theirs = linear_model.LogisticRegression(C=1 / 4, fit_intercept=False, tol=1e-10).fit(X, y == 0)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-5)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("accelerated", [True, False])
def test_softmax_regression_reaches_scikit_learns_optimum(bias, accelerated):
    ours = SoftmaxRegression(bias, steps=1000, tol=0, accelerated=accelerated).fit(X, y)
    theirs = linear_model.LogisticRegression(C=np.inf, fit_intercept=bias, tol=1e-10).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-4)
    assert ours.loss_curve_[-1] == pytest.approx(metrics.log_loss(y, ours.predict_proba(X)))


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_softmax_defaults_train_well_at_any_scale(scale):
    best = linear_model.LogisticRegression(C=np.inf).fit(X, y).predict_proba(X)
    assert SoftmaxRegression().fit(scale * (X + 50), y).loss_curve_[-1] < 1.01 * metrics.log_loss(y, best)


def test_gda_matches_scikit_learn():
    theirs = discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    np.testing.assert_allclose(GDA(eps=0).fit(X, y).predict_proba(X), theirs.predict_proba(X), atol=1e-10)


def test_gda_gives_the_known_accuracies_on_mnist(mnist):
    train, test = (Binarize().fit_transform(images) for images in (mnist.X_train, mnist.X_test))
    model = GDA().fit(train, mnist.y_train)
    assert round(model.score(train, mnist.y_train), 4) == 0.8676
    assert model.score(test, mnist.y_test) == 0.8665


def test_gda_in_single_precision_survives_large_repeated_columns():
    rows = (1000 * np.hstack([X, X[:, :2] + X[:, 2:4]]) + 1e4).round()
    single, double = (GDA().fit(rows.astype(dtype), y).predict_proba(rows) for dtype in (np.float32, float))
    np.testing.assert_allclose(single, double, atol=1e-4)


def test_qda_is_bayes_rule_on_scipys_densities():
    joint = [
        np.mean(y == k) * multivariate_normal(X[y == k].mean(0), np.cov(X[y == k].T, ddof=0)).pdf(X)
        for k in range(3)
    ]
    np.testing.assert_allclose(
        QDA(eps=0).fit(X, y).predict_proba(X), (joint / np.sum(joint, axis=0)).T, atol=1e-10
    )


def test_samples_have_the_fitted_moments():
    gda = GDA().fit(X, y)
    for model, expected in ((gda, gda.covariance_), (QDA().fit(X, y), np.cov(X[y == 2].T, ddof=0))):
        samples = model.sample(2, 200_000, random_state=0)
        np.testing.assert_allclose(samples.mean(axis=0), X[y == 2].mean(axis=0), atol=0.02)
        np.testing.assert_allclose(np.cov(samples.T), expected, atol=0.04)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_mlp_is_as_accurate_as_scikit_learns():
    train, test = (datasets.make_moons(n, noise=0.25, random_state=n) for n in (1000, 20_000))
    theirs = neural_network.MLPClassifier(16, solver="lbfgs", random_state=0).fit(*train)
    assert MLP(16).fit(*train).score(*test) > theirs.score(*test) - 0.005


def test_mlp_folds_never_see_their_validation_rows():
    noise = random.normal(size=(120, 30)), np.arange(120) % 2
    model = MLPCV([32], folds=5).fit(*noise)
    assert model.score(*noise) == 1
    assert model.cv_errors_.mean() > 0.35


def test_mlp_selection_refits_the_smallest_of_the_best():
    blobs = datasets.make_blobs(100, centers=[[0, 0], [20, 20]], random_state=0)
    assert MLPCV([8, 2, 4], folds=5).fit(*blobs).hidden_ == 2
    circles = datasets.make_circles(300, noise=0.05, random_state=0)
    chosen = MLPCV([1, 8], folds=5).fit(*circles)
    np.testing.assert_array_equal(
        chosen.predict_proba(circles[0]), MLP(8).fit(*circles).predict_proba(circles[0])
    )


@pytest.mark.parametrize("shape", [(50, 10), (10, 40)])
def test_ridge_and_its_search_match_scikit_learn(shape):
    rows = random.normal(size=shape)
    targets, betas = rows[:, 0] + 2 + random.normal(size=len(rows)), np.logspace(-3, 3, 25)
    search = model_selection.GridSearchCV(
        linear_model.Ridge(fit_intercept=False), {"alpha": 1 / betas}, cv=5, scoring="neg_mean_squared_error"
    ).fit(np.insert(rows, 0, 1, axis=1), targets)
    ours = RidgeMAPCV(betas, 5).fit(rows, targets)
    assert ours.beta_ == pytest.approx(1 / search.best_params_["alpha"])
    for model in (ours, RidgeMAP(ours.beta_).fit(rows, targets)):
        np.testing.assert_allclose([model.intercept_, *model.coef_], search.best_estimator_.coef_, atol=1e-9)
    assert ours.log_likelihood(rows, targets) == pytest.approx(
        multivariate_normal(ours.predict(rows)).logpdf(targets)
    )
