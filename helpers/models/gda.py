"""Gaussian discriminant analysis. Class k has prior πₖ and density N(μₖ, Σ), with one Σ for all classes.

    πₖ = Nₖ / N      μₖ = the mean of class k      Σ = the mean of (x - μ_y)(x - μ_y)ᵀ

By Bayes' rule, log p(k | x) = log πₖ + μₖᵀΣ⁻¹x - ½ μₖᵀΣ⁻¹μₖ + a term that all classes share.
Σ may be singular, so Σ + εI stands in its place.
"""

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_solve
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from .base import check_counts, check_positive
from .columns import cholesky_factor, principal_rows, square_root
from .cores import one_blas_thread, summed
from .gaussians import GaussianClassifier, centre, class_roots, outer_products


class GDA(GaussianClassifier):
    """Fits `priors_`, `means_` and `covariance_` by maximum likelihood, and predicts by Bayes' rule."""

    factor_: Any  # the lower triangular L with LLᵀ = Σ + εI
    root_: Any  # or, with fewer rows than columns, the smaller S with SᵀS = Σ

    @one_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = self._training_rows(X, y)
        (N, d), K = X.shape, len(self.classes_)
        self.priors_ = np.bincount(y) / N
        if d > N:
            return self._fit_wide(X, y)
        self.means_ = np.empty((K, d))

        def scatter_of(k: int) -> tuple[np.ndarray]:
            rows = X[y == k]
            self.means_[k] = centre(rows)
            return (outer_products(rows),)

        [scatter] = summed(scatter_of, range(K))
        self.covariance_, self.root_ = scatter / N, None
        self.eps_ = self._choose_eps(X, self.covariance_.diagonal(), covariances=1)
        self.factor_ = cholesky_factor(
            self.covariance_,
            self.eps_,
            lambda: np.vstack(class_roots(X, y, self.means_)) / np.sqrt(N),
            X.dtype,
        )
        return self._apply_bayes_rule()

    def _fit_wide(self, X: np.ndarray, y: np.ndarray) -> Self:
        """The same fit without forming Σ, which would be larger than X."""
        self.means_ = np.array([centre(X[y == k]) for k in range(len(self.classes_))])
        self.root_, self.factor_ = principal_rows((X - self.means_[y]) / np.sqrt(len(X))), None
        self.eps_ = self._choose_eps(X, np.sum(self.root_**2, axis=0), covariances=1)
        self.__dict__.pop("covariance_", None)  # an earlier fit's
        return self._apply_bayes_rule()

    def _apply_bayes_rule(self) -> Self:
        # Measured from the overall mean, scores keep their digits far from the origin.
        middle = self.means_[0] + self.priors_ @ (self.means_ - self.means_[0])
        offsets = (self.means_ - middle).T
        if self.root_ is None:
            self.coef_ = cho_solve((self.factor_, True), offsets).T
        else:
            self.coef_ = solve_wide(self.root_, self.eps_, offsets).T
        self.intercept_ = np.log(self.priors_) - np.vecdot(self.coef_, self.means_ + middle) / 2
        return self

    @cached_property
    def covariance_(self) -> np.ndarray:
        check_is_fitted(self)
        return self.root_.T @ self.root_

    def with_eps(self, eps: float) -> Self:
        """A copy with another `eps`, made without reading the rows again."""
        check_is_fitted(self)
        check_positive(eps=eps, or_zero=True)
        model = copy(self)
        model.eps = model.eps_ = eps
        if self.root_ is None:
            model.factor_ = cholesky_factor(self.covariance_, eps, lambda: square_root(self.covariance_))
        return model._apply_bayes_rule()

    def sample(self, label: Any, n: int = 1, random_state: int | None = None) -> np.ndarray:
        """n draws from the Gaussian of class `label`. For standard normal z, Lz has covariance LLᵀ."""
        check_counts(n=n)
        mean, normal = self.means_[self._position(label)], check_random_state(random_state).standard_normal
        if self.root_ is None:
            return mean + normal((n, len(mean))) @ self.factor_.T
        return mean + normal((n, len(self.root_))) @ self.root_ + np.sqrt(self.eps_) * normal((n, len(mean)))


def solve_wide(S: np.ndarray, eps: Any, B: np.ndarray) -> np.ndarray:
    """(SᵀS + εI)⁻¹B by Woodbury's identity, with one equation for each row of S."""
    if not np.all(eps):
        raise ValueError("The covariance is singular, since columns outnumber rows. Use a larger eps.")
    unit = np.sqrt(np.reshape(eps, (-1, 1)))
    S, B = S / unit.T, B / unit
    return (B - S.T @ np.linalg.solve(S @ S.T + np.eye(len(S)), S @ B)) / unit
