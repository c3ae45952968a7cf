"""Ridge regression as a MAP estimate. With unit noise, and the prior N(0, βI) on θ = (bias, weights):

    θ = (XᵀX + I/β)⁻¹Xᵀy,   where X has a leading column of ones

With X = U diag(γ) Vᵀ this is V diag(γ / (γ² + 1/β)) Uᵀy, so one decomposition serves every β.
"""

from collections.abc import Sequence
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_scalar, validate_data

from .base import check_no_overflow, check_positive, new_rows
from .columns import describe_columns

FOLDS = 5
DEFAULT_BETAS = np.logspace(-10, 20, 91)  # on standardised columns, from θ = 0 to least squares


def map_estimates(X: np.ndarray, y: np.ndarray, betas: np.ndarray) -> np.ndarray:
    """θ for each β, one to a column."""
    U, gamma, Vt = np.linalg.svd(X, full_matrices=False)
    check_no_overflow(gamma**2)
    return Vt.T @ ((gamma * (y @ U))[:, None] / (gamma[:, None] ** 2 + 1 / betas))


def standardised_estimates(X: np.ndarray, y: np.ndarray, betas: np.ndarray) -> np.ndarray:
    """The same with the prior on standardised columns, and none on the bias. θ is still in X's units."""
    median, scale, _ = describe_columns(X)
    mean = median + (X - median).mean(axis=0)  # exact for a constant column
    thetas = map_estimates((X - mean) / scale, y - y.mean(), betas) / scale[:, None]
    thetas[0] += y.mean() - mean @ thetas
    return thetas


def log_likelihood(squared_error: np.ndarray, n_rows: np.ndarray | int) -> np.ndarray:
    """Under unit Gaussian noise."""
    return -(n_rows * np.log(2 * np.pi) + squared_error) / 2


class RidgeMAP(RegressorMixin, BaseEstimator):
    """θ = (XᵀX + I/β)⁻¹Xᵀy. No β suits all units, so without one this fits as RidgeMAPCV() does."""

    def __init__(self, beta: float | None = None) -> None:
        self.beta = beta

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, targets = validate_data(self, X, y, dtype=float, y_numeric=True)
        rows, targets = np.column_stack([np.ones(len(rows)), rows]), targets.astype(float)
        self.beta_ = self._choose_beta(rows, targets)
        theta = self._estimates(rows, targets, np.array([self.beta_]))[:, 0]
        self.intercept_, self.coef_ = theta[0], theta[1:]
        return self

    def _choose_beta(self, X: np.ndarray, y: np.ndarray) -> float:
        if self.beta is None:
            return RidgeMAPCV(folds=np.clip(len(X), 2, FOLDS))._choose_beta(X, y)
        check_positive(beta=self.beta)
        return self.beta

    def _estimates(self, X: np.ndarray, y: np.ndarray, betas: np.ndarray) -> np.ndarray:
        return (standardised_estimates if self.beta is None else map_estimates)(X, y, betas)

    def predict(self, X: ArrayLike) -> np.ndarray:
        return new_rows(self, X) @ self.coef_ + self.intercept_

    def log_likelihood(self, X: ArrayLike, y: ArrayLike) -> float:
        residuals = np.ravel(y) - self.predict(X)
        return float(log_likelihood(residuals @ residuals, len(residuals)))


class RidgeMAPCV(RidgeMAP):
    """Picks the `beta_` with the best mean validation log-likelihood, then refits on all rows.

    Given `betas`, each fold is a run of consecutive rows. Otherwise the folds are random, and
    the columns are standardised. `cv_log_likelihood_` has a row for each fold and a column for each β.
    """

    def __init__(self, betas: Sequence[float] | None = None, folds: int = FOLDS) -> None:
        self.betas = betas
        self.folds = folds

    def _choose_beta(self, X: np.ndarray, y: np.ndarray) -> float:
        check_scalar(self.folds, "folds", Integral, min_val=2)
        if self.folds > len(X):
            raise ValueError(f"{self.folds} folds need as many rows, but n_samples={len(X)}.")
        fold = np.arange(len(X)) % self.folds
        if self.betas is None:
            betas, fold = DEFAULT_BETAS.copy(), np.random.default_rng(0).permutation(fold)
        else:
            betas, fold = np.asarray(self.betas, dtype=float), np.sort(fold)
            if betas.ndim != 1 or not betas.size or not (np.isfinite(betas) & (betas > 0)).all():
                raise ValueError("betas must be a list of one or more positive numbers.")

        def squared_error(k: int) -> np.ndarray:
            kept, held = X[fold != k], X[fold == k]
            if self.betas is None:  # or one wild value, such as 9999 for "missing", would decide alone
                held = held.clip(kept.min(axis=0), kept.max(axis=0))
            predicted = held @ self._estimates(kept, y[fold != k], betas)
            return np.sum((y[fold == k, None] - predicted) ** 2, axis=0)

        errors = np.array([squared_error(k) for k in range(self.folds)])
        self.betas_, self.cv_log_likelihood_ = betas, log_likelihood(errors, np.bincount(fold)[:, None])
        return float(betas[errors.sum(axis=0).argmin()])  # in the likelihood, N ln 2π would drown a tiny y

    def _estimates(self, X: np.ndarray, y: np.ndarray, betas: np.ndarray) -> np.ndarray:
        return (standardised_estimates if self.betas is None else map_estimates)(X, y, betas)
