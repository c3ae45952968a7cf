"""What GDA and QDA share: a class's mean and scatter, and the ε that makes a covariance invertible."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .base import SoftmaxClassifier, check_no_overflow, check_positive
from .columns import describe_columns

SCARCE = 2  # times a column's variance within the classes
TIED, LEAST = 0.15, 1e-18  # times its squared scale


def class_mean(rows: np.ndarray, scatter: np.ndarray | None = None) -> np.ndarray:
    """μ. Σ (x - μ)(x - μ)ᵀ is added to `scatter`. Constant columns, such as blank pixels, are skipped."""
    varying = np.flatnonzero((rows != rows[0]).any(axis=0))
    mean, residuals = rows[0].astype(float), rows.take(varying, axis=1)
    mean[varying] = residuals.mean(axis=0, dtype=float)
    if scatter is not None:
        residuals -= mean[varying].astype(rows.dtype)
        scatter[np.ix_(varying, varying)] += residuals.T @ residuals
        check_no_overflow(scatter.diagonal())
    return mean


class GaussianClassifier(SoftmaxClassifier):
    def __init__(self, eps: float | None = None) -> None:
        self.eps = eps

    def _choose_eps(self, X: np.ndarray, variances: np.ndarray, covariances: int) -> Any:
        """`eps` if given, or else an amount for each column that is next to nothing, except where maximum
        likelihood fails: with few rows for each column, and in columns that mostly hold one value."""
        if self.eps is not None:
            check_positive(eps=self.eps, or_zero=True)
            return self.eps
        _, scale, ties = describe_columns(X)
        rows_per_column = len(X) / covariances / X.shape[1]
        scarce = SCARCE * np.exp(-(rows_per_column**2))
        tied = TIED * ties**4 / (1 + rows_per_column)
        return scarce * variances + (tied + LEAST) * scale**2

    def _position(self, label: Any) -> int:
        check_is_fitted(self)
        if label not in self.classes_.tolist():
            raise ValueError(f"label must be one of the classes {self.classes_.tolist()}, not {label!r}.")
        return self.classes_.tolist().index(label)
