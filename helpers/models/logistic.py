"""Binary logistic regression, with labels y = ±1, σ(a) = 1 / (1 + exp(-a)) and λ = `l2`:

loss = Σ log(1 + exp(-y wᵀx)) + λ‖w‖²        ∂loss/∂w = -Σ y σ(-y wᵀx) x + 2λw
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit

from .base import BinaryClassifier
from .linear import TrainedByDescent, gradient_of_weights, scores_of

PLAIN_STEPS, MOST_STEPS = 100, 1000  # the default `steps`, with a learning rate and without


def logistic_loss(w: np.ndarray, X: Any, y: ArrayLike, l2: float = 0) -> tuple[float, np.ndarray]:
    """The summed loss and its gradient. X may be a scipy sparse array.

    If w is one longer than a row of X, it ends with the bias.
    """
    if np.shape(y) != X.shape[:1] or np.any(np.abs(y) != 1):
        raise ValueError(f"y must hold {X.shape[0]} labels, each -1 or 1.")
    W, y = np.atleast_2d(w), np.asarray(y, np.int8)
    margins = y * scores_of(W, X)
    loss = -log_expit(margins).sum(dtype=float) + np.sum(l2 * W * W)  # log σ, which cannot overflow
    gradient = gradient_of_weights(W, X, -y * expit(-margins)) + 2 * l2 * W
    return loss, gradient.reshape(np.shape(w))


class LogisticRegression(TrainedByDescent, BinaryClassifier):
    """Minimises `logistic_loss`. The penalty covers the bias too, and `l2=0` is maximum likelihood."""

    _loss, _is_mean = staticmethod(logistic_loss), False

    def __init__(
        self,
        learning_rate: float | None = None,
        steps: int | None = None,
        fit_intercept: bool = True,
        l2: float = 0,
        tol: float = 1e-3,
    ) -> None:
        self.learning_rate = learning_rate
        self.steps = steps
        self.fit_intercept = fit_intercept
        self.l2 = l2
        self.tol = tol

    def _outputs(self) -> int:
        return 1

    def _steps(self) -> int:
        usual_steps = MOST_STEPS if self.learning_rate is None else PLAIN_STEPS
        return usual_steps if self.steps is None else self.steps

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return expit(self.decision_function(X)[:, None] * [-1, 1])
