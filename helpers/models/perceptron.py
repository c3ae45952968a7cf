"""Rosenblatt's perceptron. The labels are y = ±1, and each x starts with a 1, whose weight is the bias.

From w = 0, for each (x, y):   if sign(w·x) ≠ y,   w ← w + y·x

`Perceptron` runs `visit` compiled. `trace_perceptron` runs it as it stands, on exact fractions.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from .base import BinaryClassifier
from .compiled import compiled
from .passes import Pass, TrainedByPasses

# What an activation of exactly 0 predicts. The prediction 0 matches neither label.
AT_ZERO = {"mistake": 0, "positive": 1, "negative": -1}


@compiled
def visit(w: np.ndarray, x: np.ndarray, y: int, tie: int) -> tuple[float, int, bool]:
    """The rule, for one example. It changes w in place, and says whether it did."""
    activation = w @ x
    prediction = 1 if activation > 0 else -1 if activation < 0 else tie
    if prediction != y:
        w += y * x
        return activation, prediction, True
    return activation, prediction, False


@compiled
def one_pass(w: np.ndarray, X: np.ndarray, y: np.ndarray, order: np.ndarray, tie: int) -> Pass:
    mistakes, total = 0, np.zeros(len(w))
    for i in order:
        _, _, mistake = visit(w, X[i], y[i], tie)
        mistakes += mistake
        for j in range(len(w)):
            total[j] += w[j]
    return mistakes, np.atleast_2d(w), np.atleast_2d(total)


def prediction_at_zero(at_zero: str) -> int:
    if at_zero not in AT_ZERO:
        raise ValueError(f"at_zero must be one of {', '.join(AT_ZERO)}, not {at_zero!r}.")
    return AT_ZERO[at_zero]


class Perceptron(TrainedByPasses, BinaryClassifier):
    """Predicts `classes_[1]` when w·x > 0. `at_zero` makes w·x = 0 a "mistake", "positive" or "negative"."""

    def __init__(
        self,
        passes: int | None = None,
        fit_intercept: bool = True,
        shuffle: bool = True,
        at_zero: str = "mistake",
        random_state: int | None = 0,
        average: bool | None = None,
        patience: int | None = None,
    ) -> None:
        self.passes = passes
        self.fit_intercept = fit_intercept
        self.shuffle = shuffle
        self.at_zero = at_zero
        self.random_state = random_state
        self.average = average
        self.patience = patience

    def _passes(self, X: np.ndarray, y: np.ndarray, orders: Iterator[np.ndarray]) -> Iterator[Pass]:
        X = np.insert(X, 0, self.fit_intercept, axis=1)  # an input of 0 leaves the bias at 0
        w = np.zeros(X.shape[1], X.dtype)
        for order in orders:
            yield one_pass(w, X, y, order, prediction_at_zero(self.at_zero))

    def predict(self, X: ArrayLike) -> np.ndarray:
        activation = self.decision_function(X)
        positive = activation >= 0 if self.at_zero == "positive" else activation > 0
        return self.classes_[positive.astype(int)]
