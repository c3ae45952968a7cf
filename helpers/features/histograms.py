"""Histograms of the directions of an image's edges.

Each pixel votes for the direction of its gradient, with the gradient's length. Each point of a lattice sums
the votes near it, under a Gaussian window. The features are the square roots of those sums.
"""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from ..models.base import check_counts, new_rows
from .base import NewColumns, as_images

WINDOW_WIDTH = 0.5  # the window's standard deviation, in lattice cells
BATCH = 32  # images at a time, so that their votes stay in the processor's cache


def sobel(images: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's gradient, downwards and to the right. Beyond the border is paper."""
    padded = np.pad(images, [(0, 0), (1, 1), (1, 1)])
    down, right = padded[:, 2:] - padded[:, :-2], padded[:, :, 2:] - padded[:, :, :-2]
    return (
        down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:],
        right[:, :-2] + 2 * right[:, 1:-1] + right[:, 2:],
    )


def votes(images: np.ndarray, directions: int) -> np.ndarray:
    """For each image, row, column and direction. The two nearest directions share a gradient's length."""
    down, right = (part.ravel() for part in sobel(images))
    edges = np.flatnonzero((down != 0) | (right != 0))
    down, right = down[edges], right[edges]
    length = np.sqrt(down**2 + right**2)
    position = np.arctan2(down, right) / (2 * np.pi) * directions
    lower = np.floor(position)
    upper_share, lower = position - lower, lower.astype(int)
    result = np.zeros((images.size, directions), images.dtype)
    result[edges, lower % directions] = length * (1 - upper_share)
    result[edges, (lower + 1) % directions] += length * upper_share
    return result.reshape(*images.shape, directions)


class GradientHistograms(NewColumns):
    """How much edge points in each of `directions` directions, near each point of a `grid` × `grid` lattice.

    The square root at the end stops a few strong edges from outweighing the rest.
    """

    def __init__(self, directions: int = 12, grid: int = 7) -> None:
        self.directions = directions
        self.grid = grid

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_counts(directions=self.directions, grid=self.grid)
        images = as_images(new_rows(self, X))
        side = images.shape[1]
        distance = (np.arange(side) + 0.5) * self.grid / side - (np.arange(self.grid)[:, None] + 0.5)
        window = np.exp(-((distance / WINDOW_WIDTH) ** 2) / 2).astype(images.dtype)
        sums = np.empty((len(images), self.grid, self.grid, self.directions), images.dtype)
        for some in gen_batches(len(images), BATCH):
            by_row = votes(images[some], self.directions).reshape(-1, side, side * self.directions)
            sums[some] = window @ (window @ by_row).reshape(-1, self.grid, side, self.directions)
        return np.sqrt(sums, out=sums).reshape(len(images), -1)

    @property
    def _n_features_out(self) -> int:
        check_is_fitted(self)
        return self.grid**2 * self.directions
