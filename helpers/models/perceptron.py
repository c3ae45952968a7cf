"""Rosenblatt's binary perceptron."""

from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from .base import BinaryClassifier, check_counts, check_flags, check_no_overflow

# What an activation of exactly 0 predicts. The prediction 0 matches neither label.
AT_ZERO = {"mistake": 0, "positive": 1, "negative": -1}


def prediction_at_zero(at_zero: str) -> int:
    if at_zero not in AT_ZERO:
        raise ValueError(f"at_zero must be one of {', '.join(AT_ZERO)}, not {at_zero!r}.")
    return AT_ZERO[at_zero]


@njit(cache=True, fastmath={"reassoc"})
def visit(w: np.ndarray, x: Any, y: Any, bias_input: int, tie: int) -> tuple[Any, int]:
    """Show the perceptron one point, and update w = (b, w₁, ...) in place if it errs.

    Compiled, this trains the estimator; uncompiled, it makes the exact hand traces in fractions.
    """
    activation = w[0] * bias_input
    for j in range(len(x)):
        activation += w[j + 1] * x[j]
    prediction = 1 if activation > 0 else -1 if activation < 0 else tie
    if prediction != y:
        w[0] += y * bias_input
        for j in range(len(x)):
            w[j + 1] += y * x[j]
    return activation, prediction


@njit(cache=True)
def one_pass(
    w: np.ndarray, X: np.ndarray, y: np.ndarray, order: np.ndarray, bias_input: int, tie: int
) -> int:
    mistakes = 0
    for i in order:
        mistakes += visit(w, X[i], y[i], bias_input, tie)[1] != y[i]
    return mistakes


class Perceptron(BinaryClassifier):
    """Starts from zero weights and stops after a clean pass or `passes` passes.

    `mistakes_` counts the updates of each pass. By default y·a ≤ 0 is a mistake; see `AT_ZERO`.
    """

    def __init__(
        self,
        passes: int = 10,
        fit_intercept: bool = True,
        shuffle: bool = False,
        at_zero: str = "mistake",
        random_state: int | None = 0,
    ) -> None:
        self.passes = passes
        self.fit_intercept = fit_intercept
        self.shuffle = shuffle
        self.at_zero = at_zero
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_counts(passes=self.passes)
        check_flags(fit_intercept=self.fit_intercept, shuffle=self.shuffle)
        tie, random = prediction_at_zero(self.at_zero), check_random_state(self.random_state)
        X, signs = self._signed_rows(X, y)
        w = np.zeros(1 + X.shape[1])
        self.mistakes_: list[int] = []
        while len(self.mistakes_) < self.passes and self.mistakes_[-1:] != [0]:
            order = random.permutation(len(X)) if self.shuffle else np.arange(len(X))
            self.mistakes_.append(one_pass(w, X, signs, order, int(self.fit_intercept), tie))
        check_no_overflow(np.vdot(w, w))
        self.intercept_, self.coef_ = w[:1], w[None, 1:]
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        activation = self.decision_function(X)
        positive = activation >= 0 if self.at_zero == "positive" else activation > 0
        return self.classes_[positive.astype(int)]
