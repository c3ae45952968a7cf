"""One binary classifier per class, with a Don't Know answer."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from .base import Classifier, new_rows


class OneVsAll(Classifier):
    """Predicts a class when exactly one classifier claims the row, and `dont_know` otherwise."""

    def __init__(self, estimator: BaseEstimator, dont_know: Any = -1) -> None:
        self.estimator = estimator
        self.dont_know = dont_know

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, labels = self._training_rows(X, y)
        if self.dont_know in self.classes_.tolist():
            raise ValueError(f"dont_know={self.dont_know!r} is also a class label. Choose another value.")
        self.estimators_ = [clone(self.estimator).fit(X, labels == k) for k in range(len(self.classes_))]
        return self

    def claims(self, X: ArrayLike) -> np.ndarray:
        """For each row and class, whether that class's classifier says yes."""
        X = new_rows(self, X)
        return np.column_stack([estimator.predict(X) for estimator in self.estimators_])

    def predict(self, X: ArrayLike) -> np.ndarray:
        claims = self.claims(X)
        answers = [*self.classes_.tolist(), self.dont_know]
        # Left to itself, numpy would turn the numbers in a mixed list into text.
        mixed = isinstance(self.dont_know, str) != isinstance(answers[0], str)
        choice = np.where(claims.sum(axis=1) == 1, claims.argmax(axis=1), -1)
        return np.array(answers, dtype=object if mixed else None)[choice]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Accuracy, with Don't Know counted as wrong."""
        return float(np.mean(self.predict(X) == np.ravel(y)))
