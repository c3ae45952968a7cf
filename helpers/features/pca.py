"""Principal component analysis: z = Vᵀ(x - μ), where V holds the leading eigenvectors of the covariance."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from ..models.base import BATCH, FLOATS, check_counts, check_no_overflow, new_rows
from .base import NewColumns


def principal_axes(R: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of RᵀR, falling, and their eigenvectors as rows."""
    wide = len(R) < R.shape[1]  # then RRᵀ is smaller. It has the same eigenvalues, and Rᵀ maps its vectors
    products = (R @ R.T if wide else R.T @ R).astype(float)
    check_no_overflow(products)
    values, vectors = np.linalg.eigh(products)
    values, vectors = values[::-1][:count].clip(0), vectors.T[::-1][:count]
    if wide:
        spanned = values > values[0] * len(R) * np.finfo(float).eps
        values, vectors = values[spanned], vectors[spanned] / np.sqrt(values[spanned, None]) @ R
    missing = count - len(values)  # a direction with no variance stays 0
    return np.pad(values, (0, missing)), np.pad(vectors, [(0, missing), (0, 0)])


class PCA(NewColumns):
    """Projects onto the `dimensions` leading eigenvectors of the covariance, or all if there are fewer."""

    def __init__(self, dimensions: int = 50) -> None:
        self.dimensions = dimensions

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        check_counts(dimensions=self.dimensions)
        rows = validate_data(self, X, dtype=FLOATS)
        (N, d), self.mean_ = rows.shape, rows.mean(axis=0, dtype=float)
        residuals = rows - self.mean_.astype(rows.dtype if d <= N else float)
        scatter, axes = principal_axes(residuals, min(self.dimensions, d))
        self.variances_ = scatter / N
        # An eigenvector's sign is arbitrary; fixing it gives the same features on every machine.
        self.components_ = axes * np.sign(axes[range(len(axes)), np.abs(axes).argmax(axis=1), None])
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        X = new_rows(self, X)
        mean, axes = self.mean_.astype(X.dtype), self.components_.T.astype(X.dtype)
        return np.vstack([(X[rows] - mean) @ axes for rows in gen_batches(len(X), BATCH)])

    def inverse_transform(self, Z: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return np.asarray(Z) @ self.components_ + self.mean_

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)
