"""The quantities in the perceptron's mistake bound (R/γ)²."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls


class Margin(NamedTuple):
    direction: np.ndarray
    gamma: float
    radius: float

    @property
    def mistake_bound(self) -> int:
        return int((self.radius / self.gamma) ** 2 * (1 + 1e-9))  # rounding must not turn 100 into 99


def best_margin(points: ArrayLike, labels: ArrayLike, bias: bool = True) -> Margin | None:
    """The unit vector with the widest margin, or None if none separates the ±1 labels strictly.

    It points at the point of the convex hull of the yᵢxᵢ that is nearest the origin, and non-negative
    least squares finds that point up to scale (Lawson and Hanson's least-distance programming).
    """
    X = np.array(points, dtype=float)
    signed = np.asarray(labels)[:, None] * (np.insert(X, 0, 1, axis=1) if bias else X)
    radius = np.linalg.norm(signed, axis=1).max()
    if radius == 0:
        return None
    mixture, _ = nnls(np.vstack([signed.T / radius, np.ones(len(X))]), np.eye(signed.shape[1] + 1)[-1])
    nearest = mixture @ signed
    if (signed @ nearest).min() <= 0:
        return None
    direction = nearest / np.linalg.norm(nearest)
    return Margin(direction, (signed @ direction).min(), radius)
