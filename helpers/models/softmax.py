"""Softmax (multiclass logistic) regression. With t the label y, one-hot, and λ = `l2`:

p = softmax(Wx + b)        loss = (Σ -log p[y] + λ‖W‖²) / N        ∂loss/∂W = (Σ (p - t) xᵀ + 2λW) / N
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax

from .base import SoftmaxClassifier, one_hot
from .linear import TrainedByDescent, gradient_of_weights, scores_of

LossAndGradient = tuple[float, np.ndarray]


def softmax_loss(W: np.ndarray, X: Any, y: ArrayLike, l2: float = 0) -> LossAndGradient:
    """X may be sparse, y holds row numbers of W, and an extra column of W is the bias."""
    N = X.shape[0]
    t = one_hot(y, len(W), N)
    log_p = log_softmax(scores_of(W, X), axis=0)  # by log-sum-exp, so nothing overflows
    loss = -np.sum(t * log_p, dtype=float) + np.sum(l2 * W * W)
    gradient = gradient_of_weights(W, X, np.exp(log_p) - t) + 2 * l2 * W
    return loss / N, gradient / N


class SoftmaxRegression(TrainedByDescent, SoftmaxClassifier):
    """Minimises `softmax_loss`. The penalty covers the bias too, and `l2=0` is maximum likelihood.

    Unless `accelerated`, L-BFGS remembers only its last step.
    """

    _loss, _is_mean = staticmethod(softmax_loss), True

    def __init__(
        self,
        fit_intercept: bool = True,
        steps: int = 1000,
        tol: float = 3e-3,
        accelerated: bool = True,
        learning_rate: float | None = None,
        l2: float = 0,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.steps = steps
        self.tol = tol
        self.accelerated = accelerated
        self.learning_rate = learning_rate
        self.l2 = l2

    def _outputs(self) -> int:
        return len(self.classes_)

    def _steps(self) -> int:
        return self.steps
