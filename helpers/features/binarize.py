"""Thresholding: x becomes 1 if x > τ, and 0 otherwise."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin

from ..models.base import check_positive, new_rows
from .base import Transformer


class Binarize(OneToOneFeatureMixin, Transformer):
    """1 where a pixel is above `threshold`, else 0."""

    def __init__(self, threshold: float = 0.5) -> None:
        self.threshold = threshold

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_positive(threshold=self.threshold, or_zero=True)
        X = new_rows(self, X)
        return (self.threshold < X).astype(X.dtype)
