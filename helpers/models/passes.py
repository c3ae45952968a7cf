"""What both perceptrons do around their rule: order the rows, average the weights, and stop.

The average is that of the weights after every visit (Freund and Schapire, 1999). Training ends at a clean
pass, after `passes`, or when `patience` passes in a row make no progress.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from .base import Classifier, check_counts, check_flags, check_no_overflow
from .columns import describe_columns

PROGRESS = 0.01  # a pass makes progress if it cuts the fewest mistakes so far by this share
# Where `passes` is left out:
MAX_PASSES = 1000
PATIENCE, PATIENCE_VISITS = (3, 100), 10_000  # wait for this many visits, within these numbers of passes
FARTHEST = 10  # scales from the centre; one update by a wilder value would outweigh all the others

# A pass's mistakes, its last weights, and the sum of the weights after each visit. Biases come first.
Pass = tuple[int, np.ndarray, np.ndarray]


class TrainedByPasses(Classifier):
    """Given `passes`, the rule sees the columns as they are. Otherwise it sees them standardised, runs until
    its mistakes stop falling, and averages. `mistakes_` counts each pass's."""

    passes: int | None
    fit_intercept: bool
    shuffle: bool
    average: bool | None
    patience: int | None
    random_state: int | None
    _passes: Callable[..., Iterator[Pass]]

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        for _ in self.fit_by_pass(X, y):
            pass
        return self

    def fit_by_pass(self, X: ArrayLike, y: ArrayLike) -> Iterator[Self]:
        """Train, yielding the usable model after every pass, as learning curves need."""
        X, y = self._training_rows(X, y)
        passes, patience, average = self._recipe(len(X))
        centre, scale = np.zeros(X.shape[1]), np.ones(X.shape[1], X.dtype)
        if self.passes is None:
            centre, scale, _ = describe_columns(X, centred=self.fit_intercept)
            X = (X - centre.astype(X.dtype)) / scale.astype(X.dtype)
            X = X.clip(-FARTHEST, FARTHEST, out=X).astype(np.float32, copy=False)
        random = check_random_state(self.random_state)
        orders = (random.permutation(len(X)) if self.shuffle else np.arange(len(X)) for _ in range(passes))

        self.mistakes_: list[int] = []
        total = np.zeros(())
        for mistakes, weights, pass_total in self._passes(X, y, orders):
            check_no_overflow(np.square(weights).sum())
            self.mistakes_.append(mistakes)
            total = total + pass_total
            if average:
                mean = (total / (len(X) * len(self.mistakes_))).astype(X.dtype)
                weights = kept_clean(mean, weights, X) if mistakes == 0 and self.average is None else mean
            self.coef_ = weights[:, 1:] / scale
            self.intercept_ = weights[:, 0] - np.vecdot(self.coef_, centre)
            yield self
            if mistakes == 0 or has_stalled(self.mistakes_, patience):
                return
        if self.passes is None:
            message = f"The mistakes were still falling after {passes} passes."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _recipe(self, n_rows: int) -> tuple[int, int, bool]:
        """`passes`, `patience` and `average`, with those that were left out filled in."""
        if self.passes is None:
            passes, patience, average = MAX_PASSES, np.clip(PATIENCE_VISITS // n_rows, *PATIENCE), True
        else:
            passes, patience, average = self.passes, self.passes, False
        patience = patience if self.patience is None else self.patience
        average = average if self.average is None else self.average
        check_counts(passes=passes, patience=patience)
        check_flags(fit_intercept=self.fit_intercept, shuffle=self.shuffle, average=average)
        return passes, patience, average


def has_stalled(mistakes: list[int], patience: int) -> bool:
    earlier, recent = mistakes[:-patience], mistakes[-patience:]
    return bool(earlier) and min(recent) > (1 - PROGRESS) * min(earlier)


def kept_clean(mean: np.ndarray, clean: np.ndarray, X: np.ndarray) -> np.ndarray:
    """More passes would only move the mean towards the clean weights. Go on until no row is wrong."""

    def predictions(weights: np.ndarray) -> np.ndarray:
        scores = X @ weights[:, 1:].T + weights[:, 0]
        return scores.argmax(axis=1) if len(weights) > 1 else np.sign(scores)

    for share in (0, 0.5, 0.75):
        weights = mean + share * (clean - mean)
        if np.array_equal(predictions(weights), predictions(clean)):
            return weights
    return clean
