"""Ridge regression as a MAP estimate: unit noise, and the prior N(0, βI) on the weights and the bias."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import KFold
from sklearn.utils.validation import validate_data

from .base import check_no_overflow, check_positive, new_rows

DEFAULT_BETAS = tuple(np.logspace(-4, 4, 33).tolist())


def map_estimates(X: np.ndarray, y: np.ndarray, betas: np.ndarray) -> np.ndarray:
    """θ = (XᵀX + I/β)⁻¹Xᵀy, one column for each β.

    With X = USVᵀ this is V diag(s / (s² + 1/β)) Uᵀy, so one decomposition serves every β.
    """
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    thetas = Vt.T @ ((s * (y @ U))[:, None] / (s[:, None] ** 2 + 1 / betas))
    check_no_overflow(s**2, thetas)
    return thetas


def log_likelihood(residuals: np.ndarray) -> np.ndarray:
    """Of each column of residuals, under unit Gaussian noise."""
    return -(len(residuals) * np.log(2 * np.pi) + (residuals**2).sum(axis=0)) / 2


class RidgeMAP(RegressorMixin, BaseEstimator):
    def __init__(self, beta: float = 1.0) -> None:
        self.beta = beta

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True)
        X = np.insert(X, 0, 1, axis=1)
        self.beta_ = self._choose_beta(X, np.asarray(y))
        theta = map_estimates(X, np.asarray(y), np.array([self.beta_]))[:, 0]
        self.intercept_, self.coef_ = theta[0], theta[1:]
        return self

    def _choose_beta(self, X: np.ndarray, y: np.ndarray) -> float:
        check_positive(beta=self.beta)
        return self.beta

    def predict(self, X: ArrayLike) -> np.ndarray:
        return new_rows(self, X) @ self.coef_ + self.intercept_

    def log_likelihood(self, X: ArrayLike, y: ArrayLike) -> float:
        return float(log_likelihood(np.ravel(y) - self.predict(X)))


class RidgeMAPCV(RidgeMAP):
    """Picks the `beta_` with the best validation log-likelihood over consecutive folds, then refits.

    `cv_log_likelihood_` has a row for each fold and a column for each of `betas`.
    """

    def __init__(self, betas: Sequence[float] = DEFAULT_BETAS, folds: int = 5) -> None:
        self.betas = betas
        self.folds = folds

    def _choose_beta(self, X: np.ndarray, y: np.ndarray) -> float:
        betas = np.asarray(self.betas, dtype=float)
        if betas.ndim != 1 or not betas.size or not (np.isfinite(betas) & (betas > 0)).all():
            raise ValueError("betas must be a list of one or more positive numbers.")
        self.cv_log_likelihood_ = np.array(
            [
                log_likelihood(y[held, None] - X[held] @ map_estimates(X[kept], y[kept], betas))
                for kept, held in KFold(self.folds).split(X)
            ]
        )
        return float(betas[self.cv_log_likelihood_.mean(axis=0).argmax()])
