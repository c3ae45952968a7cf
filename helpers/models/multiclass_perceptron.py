"""The multiclass perceptron. Each class k has weights wₖ and a bias bₖ, all zero at first. For each (x, y):

ŷ = argmaxₖ (wₖ·x + bₖ)
if ŷ ≠ y:   class y gains x (and 1 on its bias), and class ŷ loses the same
"""

from collections.abc import Iterator

import numpy as np

from .base import ScoringClassifier
from .compiled import compiled
from .passes import Pass, TrainedByPasses


@compiled
def best_class(W: np.ndarray, b: np.ndarray, x: np.ndarray) -> int:
    """argmax(W @ x + b). The lowest class wins a tie."""
    best, best_score = 0, -np.inf
    for k in range(len(W)):
        score = b[k]
        for j in range(len(x)):
            score += W[k, j] * x[j]
        if score > best_score:
            best, best_score = k, score
    return best


@compiled
def update(W: np.ndarray, b: np.ndarray, x: np.ndarray, y: int, guess: int, bias_input: int) -> None:
    """After a mistake, the true class gains x and the guess loses it."""
    for j in range(len(x)):
        W[y, j] += x[j]
        W[guess, j] -= x[j]
    b[y] += bias_input
    b[guess] -= bias_input


@compiled
def one_pass(
    W: np.ndarray, b: np.ndarray, X: np.ndarray, y: np.ndarray, order: np.ndarray, bias_input: int
) -> Pass:
    """The weights change only in `update`, so each set joins the total once, times the visits it lasted."""
    mistakes, lasted, total = 0, 0, np.zeros((len(W), 1 + W.shape[1]))
    for i in order:
        guess = best_class(W, b, X[i])
        if guess != y[i]:
            add_to(total, lasted, W, b)
            update(W, b, X[i], y[i], guess, bias_input)
            mistakes, lasted = mistakes + 1, 0
        lasted += 1
    add_to(total, lasted, W, b)
    return mistakes, np.column_stack((b, W)), total


@compiled
def add_to(total: np.ndarray, times: int, W: np.ndarray, b: np.ndarray) -> None:
    for k in range(len(W)):
        total[k, 0] += times * b[k]
        for j in range(W.shape[1]):
            total[k, 1 + j] += times * W[k, j]


class MulticlassPerceptron(TrainedByPasses, ScoringClassifier):
    """Predicts argmaxₖ (wₖ·x + bₖ), with the wₖ in `coef_` and the bₖ in `intercept_`."""

    def __init__(
        self,
        passes: int | None = None,
        fit_intercept: bool = True,
        shuffle: bool = True,
        average: bool | None = None,
        patience: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.passes = passes
        self.fit_intercept = fit_intercept
        self.shuffle = shuffle
        self.average = average
        self.patience = patience
        self.random_state = random_state

    def _passes(self, X: np.ndarray, y: np.ndarray, orders: Iterator[np.ndarray]) -> Iterator[Pass]:
        W = np.zeros((len(self.classes_), X.shape[1]), X.dtype)
        b = np.zeros(len(self.classes_), X.dtype)
        for order in orders:
            yield one_pass(W, b, X, y, order, int(self.fit_intercept))
