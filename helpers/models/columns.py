"""Columns in any units: their centres and scales, and the factor of their covariance."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import DTypeLike

from .base import check_no_overflow

SAMPLE_ROWS, SAMPLE_ENTRIES = 500, 100_000  # a sample holds at least this much of X
FEW = 3  # values off the centre, in the sample; these say too little about a scale
WILD = 10  # upper quartiles; a distance beyond this is cut short
SINGULAR = 1e-14  # of a column's spread; what is left of it below this is rounding error


def some_rows(X: np.ndarray, count: int) -> np.ndarray:
    """A random sample, since files are often sorted."""
    return X[np.random.default_rng(0).choice(len(X), min(count, len(X)), replace=False)].astype(float)


def describe_columns(X: np.ndarray, centred: bool = True) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's centre (its median, or 0), its scale, and the share of its values that repeat the centre.

    The scale is the root mean square of the other values' distances, with wild ones cut short. Unlike the
    standard deviation, it is neither swollen by one wild value nor tiny for a rare pixel or word.
    """
    columns = np.sort(some_rows(X, max(SAMPLE_ROWS, SAMPLE_ENTRIES // X.shape[1])).T.copy())
    d, n = columns.shape
    centre = columns[:, n // 2].copy() if centred else np.zeros(d)
    distances = np.sort(np.abs(columns - centre[:, None]))
    others = np.count_nonzero(distances, axis=1)
    limit = WILD * distances[np.arange(d), -1 - others // 4]
    shares = np.minimum(1, distances / np.where(others, limit, 1)[:, None])
    scale = limit * np.sqrt(np.vecdot(shares, shares) / others.clip(1))
    if len(X) > n and np.any(others < FEW):
        scale = np.where(others < FEW, np.ptp(X, axis=0), scale)
    scale = np.where(scale > 0, scale, np.where(centre == 0, 1, np.abs(centre)))  # a constant column
    return centre, scale, (n - others - 1).clip(0) / n


def cholesky_factor(
    sigma: np.ndarray, eps: float | np.ndarray, rows: Callable[[], np.ndarray], precision: DTypeLike = float
) -> np.ndarray:
    """The lower triangular L with LLᵀ = Σ + eps·I, where Σ = RᵀR for R = rows().

    Forming Σ halves the digits that are left for a thin direction, such as the difference of two nearly
    equal columns. Then L comes from the QR decomposition of R itself, which is slower.
    """
    extra = np.broadcast_to(eps, len(sigma))
    with suppress(np.linalg.LinAlgError):
        L = np.linalg.cholesky(sigma + np.diag(extra))
        if np.all(L.diagonal() ** 2 > np.sqrt(np.finfo(precision).eps) * sigma.diagonal()):
            return L
    L = np.transpose(np.linalg.qr(np.vstack([rows(), np.diag(np.sqrt(extra))]), mode="r"))
    if np.any(np.abs(L.diagonal()) <= SINGULAR * np.sqrt(sigma.diagonal())):
        raise ValueError("The covariance is singular. Use a larger eps.")
    return L * np.copysign(1, L.diagonal())


def principal_rows(R: np.ndarray) -> np.ndarray:
    """Orthogonal rows S, longest first, with SᵀS = RᵀR. They hold no more of R's rows than RᵀR does."""
    products = R @ R.T
    check_no_overflow(products)
    return np.linalg.eigh(products).eigenvectors.T[::-1] @ R


def square_root(sigma: np.ndarray) -> np.ndarray:
    """Rows S with SᵀS = Σ, where Σ may be singular."""
    variances, axes = np.linalg.eigh(sigma)
    return (axes * np.sqrt(variances.clip(0))).T
