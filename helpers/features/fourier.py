"""Random Fourier features (Rahimi and Recht, 2007): a Gaussian kernel that a linear model can use.

z(x) = cos(Ωx + φ),   with each entry of Ω drawn from N(0, 1/σ²), and each of φ from [0, 2π)
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from ..models.base import FLOATS, check_counts, check_positive, new_rows
from .base import NewColumns


class FourierFeatures(NewColumns):
    """z(x) = cos(Ωx + φ), so that the mean of 2·z(x)·z(x′) is about exp(-‖x - x′‖² / 2σ²).

    σ is `bandwidth` times the training rows' root-mean-square distance from their mean.
    """

    def __init__(self, features: int = 4000, bandwidth: float = 1.0, random_state: int | None = 0) -> None:
        self.features = features
        self.bandwidth = bandwidth
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        check_counts(features=self.features)
        check_positive(bandwidth=self.bandwidth)
        rows, random = validate_data(self, X, dtype=FLOATS), check_random_state(self.random_state)
        self.sigma_ = self.bandwidth * (np.sqrt(rows.var(axis=0, dtype=float).sum()) or 1.0)
        self.frequencies_ = random.standard_normal((rows.shape[1], self.features)) / self.sigma_
        self.phases_ = random.uniform(0, 2 * np.pi, self.features)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        X = new_rows(self, X)
        angles = X @ self.frequencies_.astype(X.dtype)
        angles += self.phases_.astype(X.dtype)
        return np.cos(angles, out=angles)  # in place, since this is the largest array of a run

    @property
    def _n_features_out(self) -> int:
        return len(self.phases_)
