"""The losses and gradients that train softmax, logistic regression and the MLP, and their descents."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, special
from threadpoolctl import threadpool_info, threadpool_limits

from helpers import (
    MLP,
    LogisticRegression,
    SoftmaxRegression,
    load_newsgroups,
    logistic_loss,
    mlp_loss,
    softmax_loss,
)
from helpers.models import cores, descent

seeds = st.integers(0, 2**32 - 1)


def finite_differences(loss, at):
    nudges = 1e-5 * np.eye(at.size).reshape(-1, *at.shape)
    return np.reshape([(loss(at + nudge) - loss(at - nudge)) / 2e-5 for nudge in nudges], at.shape)


def with_ones(X):
    return np.column_stack([X, np.ones(len(X))])


def mean_cross_entropy(scores, y):
    return -special.log_softmax(scores, axis=1)[np.arange(len(y)), y].mean()


@given(seeds, st.sampled_from([np.asarray, sparse.csr_array]), st.booleans(), st.sampled_from([0, 0.7]))
def test_softmax_loss_and_gradient(seed, layout, bias, l2):
    random = np.random.default_rng(seed)
    X, y, W = random.normal(size=(30, 4)), random.integers(3, size=30), random.normal(size=(3, 4 + bias))

    def expected(W):
        return mean_cross_entropy((with_ones(X) if bias else X) @ W.T, y) + l2 * np.sum(W**2) / 30

    loss, gradient = softmax_loss(W, layout(X), y, l2)
    assert loss == pytest.approx(expected(W), rel=1e-12)
    np.testing.assert_allclose(gradient, finite_differences(expected, W), atol=1e-8)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("density", [1, 0.1])
@pytest.mark.parametrize(
    "model",
    [SoftmaxRegression(l2=2, tol=0), LogisticRegression(0.001, l2=2), MLP(2, steps=3, tol=1)],
    ids=repr,
)
def test_blocks_of_rows_add_up_to_the_whole(model, density, monkeypatch):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(700, 5)) * (random.random((700, 5)) < density), random.integers(2, size=700)
    whole = model.fit(X, y).predict_proba(X), model.loss_curve_[-1]
    monkeypatch.setattr(cores, "BLOCK_ENTRIES", 1)
    np.testing.assert_allclose(model.fit(X, y).predict_proba(X), whole[0], atol=1e-5)
    assert model.loss_curve_[-1] == pytest.approx(whole[1], rel=1e-5)


@pytest.mark.parametrize("model", [SoftmaxRegression(), LogisticRegression(0.01), MLP(2)], ids=repr)
def test_a_fit_leaves_blas_its_threads(model):
    with threadpool_limits(2):
        before = threadpool_info()
        model.fit(np.eye(4), [0, 1, 0, 1])
        assert threadpool_info() == before


@pytest.mark.parametrize(
    "model", [SoftmaxRegression(), SoftmaxRegression(steps=9, learning_rate=1)], ids=repr
)
def test_each_step_yields_the_model_whose_loss_ends_the_curve(model):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(60, 3)), random.integers(3, size=60)
    for steps, fitted in enumerate(model.fit_by_step(X, y), start=1):
        assert len(fitted.loss_curve_) == 1 + steps
        assert fitted.loss_curve_[-1] == pytest.approx(mean_cross_entropy(fitted.decision_function(X), y))
    assert steps > 3


@pytest.mark.parametrize("bias", [True, False])
def test_logistic_loss_and_gradient(bias):
    random = np.random.default_rng(1)
    X, y, w = random.normal(size=(50, 4)), random.choice([-1, 1], 50), random.normal(size=4 + bias)

    def expected(w):
        return np.log(1 + np.exp(-y * ((with_ones(X) if bias else X) @ w))).sum() + 0.7 * w @ w

    loss, gradient = logistic_loss(w, X, y, 0.7)
    assert loss == pytest.approx(expected(w))
    np.testing.assert_allclose(gradient, finite_differences(expected, w), rtol=1e-6)


@pytest.mark.parametrize("n", [1, 17, 600])
def test_backpropagation(n):
    random = np.random.default_rng(n)
    X, y = random.normal(size=(n, 3)), random.integers(4, size=n)
    V, W = random.normal(size=(5, 4)), random.normal(size=(4, 6))

    def expected(V, W):
        z = with_ones(X) @ V.T
        return mean_cross_entropy(with_ones(z + np.sqrt(z**2 + 1)) @ W.T, y)

    loss, dV, dW = mlp_loss(V, W, X, y)
    assert loss == pytest.approx(expected(V, W), rel=1e-12)
    np.testing.assert_allclose(dV, finite_differences(lambda V: expected(V, W), V), atol=1e-8)
    np.testing.assert_allclose(dW, finite_differences(lambda W: expected(V, W), W), atol=1e-8)


@pytest.mark.parametrize(("columns", "y"), [(2, [0, 1]), (2, [0, 1, 3]), (2, [0, 1, -1]), (4, [0, 1, 2])])
def test_labels_or_weights_that_do_not_fit_are_refused(columns, y):
    with pytest.raises(ValueError, match=r"label|column"):
        softmax_loss(np.ones((3, columns)), np.ones((3, 2)), y)
    with pytest.raises(ValueError, match=r"label|column"):
        mlp_loss(np.ones((5, columns + 1)), np.ones((3, 6)), np.ones((3, 2)), y)


def test_logistic_loss_refuses_labels_that_are_not_signs():
    with pytest.raises(ValueError, match="label"):
        logistic_loss(np.ones(2), np.eye(2), [0, 1])


def test_scores_in_the_thousands_do_not_overflow():
    loss, gradient = softmax_loss(np.array([[5000.0], [-5000.0]]), np.ones((1, 1)), [1])
    assert (loss, *gradient[:, 0]) == (10_000, 1, -1)
    loss, gradient = logistic_loss(np.array([5000.0]), np.ones((1, 1)), [-1])
    assert (loss, gradient[0]) == (5000, 1)


@pytest.mark.parametrize("bias", [True, False])
def test_a_learning_rate_gives_the_textbooks_steps(bias):
    random = np.random.default_rng(2)
    X, y = random.normal(size=(40, 3)), random.integers(3, size=40)
    F, signs = np.column_stack([X, np.full(40, bias)]), np.where(y == 0, 1, -1)
    W, w = np.zeros((3, 4)), np.zeros(4)
    many, two = SoftmaxRegression(bias, 7, learning_rate=0.5), LogisticRegression(0.01, 7, bias, l2=2)
    for _ in zip(many.fit_by_step(X, y), two.fit_by_step(X, signs), strict=True):
        W = W - 0.5 * (special.softmax(F @ W.T, axis=1) - np.eye(3)[y]).T @ F / 40
        w = w + 0.01 * ((signs / (1 + np.exp(signs * (F @ w)))) @ F - 4 * w)
        np.testing.assert_allclose(np.column_stack([many.coef_, many.intercept_]), W, atol=1e-12)
        np.testing.assert_allclose([*two.coef_[0], *two.intercept_], w, atol=1e-12)
    assert len(many.loss_curve_) == len(two.loss_curve_) == 8
    assert len(LogisticRegression(0.01).fit(X, signs).loss_curve_) == 101


def test_two_steps_give_the_handouts_hint(course_data):
    posts = load_newsgroups(course_data / "newsgroups-two-class")
    model = LogisticRegression(0.001, 2, fit_intercept=False).fit(posts.X_train, posts.y_train == 1)
    assert np.sum(model.predict(posts.X_train) != (posts.y_train == 1)) == 542


def test_a_wrong_gradient_does_not_pass_for_convergence():
    assert descent.lbfgs(lambda w: (w @ w, 2 * w), np.ones(3), 100, 1e-3).converged
    assert not descent.lbfgs(lambda w: (w @ w, -2 * w), np.ones(3), 100, 1e-3).converged
