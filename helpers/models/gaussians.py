"""What GDA and QDA share: a class's mean and scatter, and the ε that makes a covariance invertible."""

from typing import Any

import numpy as np
from scipy.linalg import qr
from sklearn.utils.validation import check_is_fitted

from .base import SoftmaxClassifier, check_no_overflow, check_positive
from .columns import describe_columns

SCARCE = 2  # times a column's variance within the classes
TIED, LEAST = 0.15, 1e-18  # times its squared scale


def centre(rows: np.ndarray) -> np.ndarray:
    """Subtract the rows' mean in place, and return it. A constant column becomes exactly 0."""
    first = rows[0].copy()
    rows -= first
    rest = rows.mean(axis=0, dtype=float)
    rows -= rest.astype(rows.dtype)
    return first + rest


def outer_products(rows: np.ndarray) -> np.ndarray:
    """Σ rrᵀ over the rows r. Columns of zeros, such as blank pixels, are skipped."""
    used, total = np.flatnonzero(rows.any(axis=0)), np.zeros((rows.shape[1], rows.shape[1]))
    rows = rows.take(used, axis=1)
    total[np.ix_(used, used)] = rows.T @ rows
    check_no_overflow(total.diagonal())
    return total


def class_roots(X: np.ndarray, y: np.ndarray, means: np.ndarray) -> list[np.ndarray]:
    """For each class, a small R with RᵀR = Σ (x - μ)(x - μ)ᵀ, which keeps the digits that this sum loses."""
    return [qr(X[y == k] - mean, mode="raw", check_finite=False)[1] for k, mean in enumerate(means)]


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
