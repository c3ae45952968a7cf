"""Features of square grey images, each given as one row of pixels. None of them learns from the data."""

from math import floor, isqrt
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import validate_data

from .base import FLOATS, check_counts, check_positive, new_rows
from .blocks import transform_blocks


class PixelTransformer(TransformerMixin, BaseEstimator):
    def fit(self, X: ArrayLike, y: None = None) -> Self:
        validate_data(self, X, dtype=FLOATS)
        return self


def as_images(rows: np.ndarray) -> np.ndarray:
    side = isqrt(rows.shape[1])
    if side**2 != rows.shape[1]:
        raise ValueError(f"Each row must be a square image, but {rows.shape[1]} pixels make no square.")
    return rows.reshape(-1, side, side)


class Binarize(PixelTransformer):
    """1 where a pixel is above `threshold`, else 0."""

    def __init__(self, threshold: float = 0.5) -> None:
        self.threshold = threshold

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_positive(threshold=self.threshold, or_zero=True)
        X = new_rows(self, X)
        return transform_blocks(lambda rows, out: np.greater(rows, self.threshold, out=out), X, X.shape[1])


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def deskew(images: np.ndarray, out: np.ndarray) -> None:
    side = images.shape[1]
    for n, image in enumerate(images):
        ink = sum_r = sum_c = sum_rr = sum_rc = 0.0
        for r in range(side):
            for c in range(side):
                ink += image[r, c]
                sum_r += image[r, c] * r
                sum_c += image[r, c] * c
                sum_rr += image[r, c] * r * r
                sum_rc += image[r, c] * r * c
        if ink == 0:
            continue
        mean_r, mean_c = sum_r / ink, sum_c / ink
        variance_r = sum_rr / ink - mean_r**2
        slant = (sum_rc / ink - mean_r * mean_c) / variance_r if variance_r > 1e-6 else 0.0
        for r in range(side):
            shift = slant * (r - mean_r) + mean_c - (side - 1) / 2
            whole = floor(shift)
            for c in range(max(0, -whole), min(side, side - whole)):
                out[n, r, c] += (1 - (shift - whole)) * image[r, c + whole]
            for c in range(max(0, -whole - 1), min(side, side - whole - 1)):
                out[n, r, c] += (shift - whole) * image[r, c + whole + 1]


class Deskew(PixelTransformer):
    """Slides each row sideways until the ink is centred and its row and column are uncorrelated."""

    def transform(self, X: ArrayLike) -> np.ndarray:
        X = new_rows(self, X)
        return transform_blocks(lambda rows, out: deskew(as_images(rows), as_images(out)), X, X.shape[1])


@njit(cache=True, nogil=True)
def vote(down: np.ndarray, right: np.ndarray, position: np.ndarray, votes: np.ndarray) -> None:
    """Share each pixel's gradient length between the two directions on either side of its own."""
    directions = votes.shape[1]
    for i in range(len(votes)):
        length, lower = np.sqrt(down[i] ** 2 + right[i] ** 2), int(position[i])
        votes[i, lower % directions] += length * (1 - (position[i] - lower))
        votes[i, (lower + 1) % directions] += length * (position[i] - lower)


class GradientHistograms(PixelTransformer):
    """How much edge points in each of `directions` directions, near each point of a `grid` × `grid` lattice.

    The square root at the end stops a few strong edges from outweighing the rest.
    """

    def __init__(self, directions: int = 12, grid: int = 7) -> None:
        self.directions = directions
        self.grid = grid

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_counts(directions=self.directions, grid=self.grid)
        X = new_rows(self, X)
        side = as_images(X).shape[1]
        distance = (np.arange(side) + 0.5) * self.grid / side - (np.arange(self.grid)[:, None] + 0.5)
        pool = np.exp(-2 * distance**2).astype(X.dtype)  # a Gaussian window, half a cell wide
        difference = np.eye(side, k=1, dtype=X.dtype) - np.eye(side, k=-1, dtype=X.dtype)
        smooth = np.abs(difference) + 2 * np.eye(side, dtype=X.dtype)

        def fill(rows: np.ndarray, out: np.ndarray) -> None:
            for start in range(0, len(rows), 32):  # few enough for their votes to stay in the cache
                images = as_images(rows[start : start + 32])
                down, right = (difference @ images @ smooth).ravel(), (smooth @ images @ difference.T).ravel()
                position = (np.arctan2(down, right) / (2 * np.pi) + 1) * self.directions
                votes = np.zeros((images.size, self.directions), images.dtype)
                vote(down, right, position, votes)
                by_row = pool @ votes.reshape(len(images), side, -1)
                pooled = pool @ by_row.reshape(len(images), self.grid, side, self.directions)
                np.sqrt(pooled.reshape(len(images), -1), out=out[start : start + 32])

        return transform_blocks(fill, X, self.grid**2 * self.directions)
