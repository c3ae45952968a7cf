"""Deskewing: shear each image until its ink stands upright. With ink as the weight of pixel (r, c):

slant = cov(r, c) / var(r)
new[r, c] = old[r, c + slant·(r - mean r) + (mean c - middle)],   interpolated along the row
"""

from math import floor

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin

from ..models.base import new_rows
from ..models.compiled import compiled
from .base import Transformer, as_images

ONE_ROW = 1e-6  # a variance below this means that all the ink is in one row, which has no slant


@compiled
def deskew(image: np.ndarray, out: np.ndarray) -> None:
    side = len(image)
    ink = sum_r = sum_c = sum_rr = sum_rc = 0.0
    for r in range(side):
        for c in range(side):
            ink += image[r, c]
            sum_r += image[r, c] * r
            sum_c += image[r, c] * c
            sum_rr += image[r, c] * r * r
            sum_rc += image[r, c] * r * c
    if ink == 0:
        return
    mean_r, mean_c = sum_r / ink, sum_c / ink
    variance_r = sum_rr / ink - mean_r**2
    slant = (sum_rc / ink - mean_r * mean_c) / variance_r if variance_r > ONE_ROW else 0.0
    for r in range(side):
        shift = slant * (r - mean_r) + mean_c - (side - 1) / 2
        whole = floor(shift)
        for c in range(side):
            left = image[r, c + whole] if 0 <= c + whole < side else 0
            right = image[r, c + whole + 1] if 0 <= c + whole + 1 < side else 0
            out[r, c] = left + (shift - whole) * (right - left)


class Deskew(OneToOneFeatureMixin, Transformer):
    """Slides each row sideways until the ink is centred and its row and column are uncorrelated."""

    def transform(self, X: ArrayLike) -> np.ndarray:
        images = as_images(new_rows(self, X))
        upright = np.zeros_like(images)
        for image, out in zip(images, upright, strict=True):
            deskew(image, out)
        return upright.reshape(len(images), -1)
