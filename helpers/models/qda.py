"""Quadratic discriminant analysis: GDA with a covariance Σₖ of its own for each class.

log p(k | x) = log πₖ - ½ log|Σₖ| - ½ (x - μₖ)ᵀΣₖ⁻¹(x - μₖ) + a term that all classes share
"""

from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular
from sklearn.utils import check_random_state

from .base import check_counts, new_rows
from .columns import cholesky_factor
from .gaussians import GaussianClassifier, centre, class_roots, outer_products

MAX_GIGABYTES = 1  # for all the covariances together


class QDA(GaussianClassifier):
    """Fits a Gaussian N(μₖ, Σₖ) to each class by maximum likelihood, and predicts by Bayes' rule.

    `factors_[k]` is the Cholesky factor of Σₖ + εI. Without `eps`, a class with few rows for each column
    also moves towards GDA's Σ (Friedman, 1989): its own is flat, and no new row would lie in it.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = self._training_rows(X, y)
        (N, d), counts, K = X.shape, np.bincount(y), len(self.classes_)
        if K * d * d * np.dtype(float).itemsize > MAX_GIGABYTES * 1e9:
            raise ValueError(f"{K} covariances of {d:,} columns need over {MAX_GIGABYTES} GB. Use PCA first.")
        self.priors_, self.means_, scatters = counts / N, np.empty((K, d)), np.zeros((K, d, d))
        for k in range(K):
            rows = X[y == k].astype(float, copy=False)
            self.means_[k] = centre(rows)
            scatters[k] = outer_products(rows)
        pooled = scatters.sum(axis=0) / N
        self.eps_ = self._choose_eps(X, pooled.diagonal(), covariances=K)

        roots = cache(lambda: class_roots(X, y, self.means_))

        def factor(k: int) -> np.ndarray:
            shared = 1 / (1 + (counts[k] / d) ** 2) if self.eps is None else 0
            own = (1 - shared) / counts[k]

            def rows() -> np.ndarray:
                return np.vstack([np.sqrt(own) * roots()[k], np.sqrt(shared / N) * np.vstack(roots())])

            return cholesky_factor(own * scatters[k] + shared * pooled, self.eps_, rows)

        for k in range(K):
            scatters[k] = factor(k)  # in place, since these can be large
        self.factors_ = scatters
        return self

    def class_scores(self, X: ArrayLike) -> np.ndarray:
        X, scores = new_rows(self, X), []
        for prior, mean, L in zip(self.priors_, self.means_, self.factors_, strict=True):
            z = solve_triangular(L, (X - mean).T, lower=True, overwrite_b=True, check_finite=False)
            scores.append(np.log(prior) - np.log(L.diagonal()).sum() - np.vecdot(z.T, z.T) / 2)
        return np.column_stack(scores)

    def sample(self, label: Any, n: int = 1, random_state: int | None = None) -> np.ndarray:
        """n draws from the Gaussian of class `label`."""
        check_counts(n=n)
        k, random = self._position(label), check_random_state(random_state)
        return self.means_[k] + random.standard_normal((n, self.n_features_in_)) @ self.factors_[k].T
