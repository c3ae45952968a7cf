"""Binary logistic regression by plain gradient descent."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit

from .base import BinaryClassifier, check_counts, check_flags, check_no_overflow, check_positive


def loss_and_gradient(w: np.ndarray, X: np.ndarray, y: np.ndarray, l2: float) -> tuple[float, np.ndarray]:
    """Σ log(1 + exp(-y wᵀx)) + l2·‖w‖² and its gradient. expit and log_expit cannot overflow."""
    margins = y * (X @ w)
    return l2 * (w @ w) - log_expit(margins).sum(), 2 * l2 * w - (y * expit(-margins)) @ X


class LogisticRegression(BinaryClassifier):
    """Takes `steps` fixed steps down the summed loss, from zero. The penalty covers the bias too.

    `loss_curve_[t]` is the loss after t steps.
    """

    def __init__(
        self, learning_rate: float = 0.001, steps: int = 100, fit_intercept: bool = True, l2: float = 0
    ) -> None:
        self.learning_rate = learning_rate
        self.steps = steps
        self.fit_intercept = fit_intercept
        self.l2 = l2

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        for _ in self.fit_by_step(X, y):
            pass
        return self

    def fit_by_step(self, X: ArrayLike, y: ArrayLike) -> Iterator[Self]:
        """Train, yielding the usable model after every step."""
        check_counts(steps=self.steps)
        check_positive(learning_rate=self.learning_rate)
        check_positive(l2=self.l2, or_zero=True)
        check_flags(fit_intercept=self.fit_intercept)
        if self.learning_rate * self.l2 >= 1:  # each step multiplies w by 1 - 2·rate·l2
            raise ValueError("The fit would diverge: learning_rate times l2 must be below 1.")
        X, signs = self._signed_rows(X, y, np.float64)
        X = np.insert(X, 0, float(self.fit_intercept), axis=1)
        w = np.zeros(X.shape[1])
        loss, gradient = loss_and_gradient(w, X, signs, self.l2)
        self.loss_curve_ = [loss]
        for _ in range(self.steps):
            w = w - self.learning_rate * gradient
            loss, gradient = loss_and_gradient(w, X, signs, self.l2)
            check_no_overflow(loss)
            self.loss_curve_.append(loss)
            self.intercept_, self.coef_ = w[:1], w[None, 1:]
            yield self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return expit(self.decision_function(X)[:, None] * [-1, 1])
