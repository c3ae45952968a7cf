"""Checked digits: rows of pixels in [0, 1], and labels from 0 to 9."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .files import DataError, blocks

SIDE = 28
PIXELS = SIDE * SIDE
Place = Callable[[int], str]


class Digits(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    note: str = ""


def by_image(row: int) -> str:
    return f"image {row + 1}"


def unit_pixels(path: Path, values: np.ndarray, place: Place = by_image) -> np.ndarray:
    """Pixels are whole numbers up to 255 or fractions up to 1; a mixture is refused."""
    if values.shape[1:] not in ((PIXELS,), (SIDE, SIDE), (SIDE, SIDE, 1)) or values.dtype.kind not in "buif":
        raise DataError(path, f"an image must be {PIXELS} numbers, not {values.shape[1:]} of {values.dtype}")
    X = values.astype(np.float32, order="C", copy=False).reshape(len(values), PIXELS)
    if values.dtype == np.uint8:
        return np.divide(X, 255 if values.max(initial=0) > 1 else 1, out=X)
    # Whichever scale most of the ink is on decides, so that the message points at the odd one out.
    bright = sum(np.count_nonzero(X[rows] > 1) for rows in blocks(X))
    top = 255 if bright and 2 * bright > sum(np.count_nonzero(X[rows] > 0) for rows in blocks(X)) else 1
    for rows in blocks(X):
        valid = (X[rows] >= 0) & (X[rows] <= top) & (top == 1 or X[rows] == np.round(X[rows]))
        if not valid.all():
            row, pixel = np.argwhere(~valid)[0] + (rows.start, 0)
            allowed = "a number from 0 to 1" if top == 1 else "a whole number from 0 to 255"
            raise DataError(path, f"{X[row, pixel]:g} is not {allowed}", f"{place(row)}, pixel {pixel + 1}")
    return np.divide(X, top, out=X)


def digit_labels(path: Path, values: np.ndarray, images: int, place: Place = by_image) -> np.ndarray:
    if values.shape[1:] not in ((), (1,)):
        raise DataError(path, "there must be one label for each image, in one column")
    if values.size != images:
        raise DataError(path, f"there are {images:,} images but {values.size:,} labels")
    values = values.ravel()
    digits = np.arange(10).astype(values.dtype)  # OpenML's are text
    if wrong := np.flatnonzero(~np.isin(values, digits)).tolist():
        label = values[wrong[0]].tolist()
        raise DataError(path, f"the label {label!r} is not a digit from 0 to 9", place(wrong[0]))
    return values.astype(np.int64)
