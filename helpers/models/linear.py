"""What logistic and softmax regression do around their loss: descend it from zero weights.

Given a `learning_rate`, they take exactly `steps` plain steps on the columns as they are. Otherwise they run
L-BFGS in whitened coordinates, and warn if `steps` are too few. `loss_curve_[t]` is the loss after t steps.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from . import descent
from .base import Classifier, check_counts, check_flags, check_positive
from .columns import some_rows
from .cores import blocks_of, one_blas_thread, summed
from .whitening import whitening

CURVATURE = 0.01  # a typical p(1 - p) near the minimum, against which the whitening weighs the penalty
SPARSE = 0.15  # with fewer nonzero entries than this, skipping the zeros pays
CANCELLATION = 1000  # if a score's terms can be this many times its size, single precision would blur it


def scores_of(W: np.ndarray, X: Any) -> np.ndarray:
    """Wx + b, with a column for each example. If W is one wider than X, it ends with b."""
    if W.shape[1] == X.shape[1] + 1:
        return scores_of(W[:, :-1], X) + W[:, -1:]
    if W.shape[1] != X.shape[1]:
        raise ValueError("The weights need a column for each of X's, and at most one more for the bias.")
    return np.ascontiguousarray(W @ X.T)


def gradient_of_weights(W: np.ndarray, X: Any, error: np.ndarray) -> np.ndarray:
    """Σ error·xᵀ: the gradient by W, from the gradient by `scores_of(W, X)`."""
    if W.shape[1] == X.shape[1] + 1:
        return np.column_stack([error @ X, error.sum(axis=1)])
    return error @ X


class TrainedByDescent(Classifier):
    fit_intercept: bool
    learning_rate: float | None
    l2: float
    tol: float
    accelerated = True
    # Each model supplies its loss(W, X, y, l2), whether that is a sum or a mean, W's rows and the steps.
    _loss: Callable[..., tuple[float, np.ndarray]]
    _is_mean: bool
    _outputs: Callable[[], int]
    _steps: Callable[[], int]

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        for _ in self._descend(X, y, every_step=False):
            pass
        return self

    def fit_by_step(self, X: ArrayLike, y: ArrayLike) -> Iterator[Self]:
        """Train, yielding the usable model after every step."""
        return self._descend(X, y, every_step=True)

    def _descend(self, X: ArrayLike, y: ArrayLike, every_step: bool) -> Iterator[Self]:
        check_counts(steps=self._steps())
        check_flags(fit_intercept=self.fit_intercept, accelerated=self.accelerated)
        check_positive(l2=self.l2, tol=self.tol, or_zero=True)
        X, y = self._training_rows(X, y)
        rate = self.learning_rate
        path = self._lbfgs(X, y, every_step) if rate is None else self._plain(X, y, rate)
        for W, losses, converged in path:
            self.coef_, self.loss_curve_, self.converged_ = W[:, : X.shape[1]], losses, converged
            self.intercept_ = W[:, -1] if self.fit_intercept else np.zeros(len(W))
            yield self
        if self.converged_ is False:
            descent.warn_unconverged(self, len(self.loss_curve_) - 1)

    def _objective(self, X: np.ndarray, y: np.ndarray) -> descent.Objective:
        """The loss on all rows, from that on blocks of them."""
        layout: Any = csr_array if np.mean(some_rows(X, 100) != 0) < SPARSE else np.asarray
        blocks = [(layout(X[rows]), y[rows]) for rows in blocks_of(*X.shape)]

        def on_block(W: np.ndarray, block: tuple) -> tuple[float, np.ndarray]:
            share = len(block[1]) / len(y)
            loss, gradient = self._loss(W, *block, share * self.l2)
            return (share * loss, share * gradient) if self._is_mean else (loss, gradient)

        @one_blas_thread()
        def objective(W: np.ndarray) -> tuple:
            return summed(partial(on_block, W.astype(X.dtype)), blocks)

        return objective

    def _plain(self, X: np.ndarray, y: np.ndarray, rate: float) -> Iterator[tuple]:
        check_positive(learning_rate=rate)
        if rate * self.l2 >= (len(X) if self._is_mean else 1):  # the penalty alone would overshoot
            raise ValueError("The fit would diverge: learning_rate is too large for this l2.")
        start, losses = np.zeros((self._outputs(), X.shape[1] + self.fit_intercept)), []
        for W, loss in descent.gradient_descent(self._objective(X, y), start, rate, self._steps()):
            losses.append(float(loss))
            if len(losses) > 1:
                yield W, losses, None

    @one_blas_thread()
    def _lbfgs(self, X: np.ndarray, y: np.ndarray, every_step: bool) -> Iterator[tuple]:
        B = whitening(X, self.fit_intercept, ridge=2 * self.l2 / (CURVATURE * len(X)))
        sizes = np.abs(some_rows(X, 100)).mean(axis=0) @ abs(B[: X.shape[1]])
        objective = self._objective(X.astype(float, copy=False) if sizes.max() > CANCELLATION else X, y)
        terms = 1 if self._is_mean else len(X)

        def weights(u: np.ndarray) -> np.ndarray:
            return u.reshape(self._outputs(), -1) @ B.T

        def whitened(u: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = objective(weights(u))
            return loss / terms, (gradient @ B).ravel() / terms

        path: list[np.ndarray] = []
        u, losses, converged = descent.lbfgs(
            whitened,
            np.zeros(self._outputs() * B.shape[1]),
            self._steps(),
            self.tol,
            memory=descent.MEMORY if self.accelerated else 1,
            small_loss=0 if self.l2 else descent.SMALL_LOSS,  # with a penalty, even a tiny loss has a minimum
            watch=path.append if every_step else None,
        )
        losses = [terms * loss for loss in losses]
        earlier = [(weights(point), losses[: t + 2], False) for t, point in enumerate(path[:-1])]
        return iter([*earlier, (weights(u), losses, converged)])
