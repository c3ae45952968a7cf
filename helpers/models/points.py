"""Labelled points as exact fractions, each number read as it was written."""

from fractions import Fraction
from typing import Any

import numpy as np

Vector = tuple[Fraction, ...]
COINCIDENCE = 1e-4  # about the share of all floats that are taken for a simple fraction


def as_written(value: Any) -> Fraction:
    """0.1 is one tenth and 0.333 is 333 thousandths, but the float 1/3 and the text "1/3" are one third."""
    try:
        decimal = Fraction(str(int(value) if isinstance(value, bool | np.bool_) else value))
    except (ValueError, ZeroDivisionError):
        raise ValueError(f'points must hold numbers, like 2, 0.5 or "1/3", not {value!r}.') from None
    if not isinstance(value, float | np.floating) or decimal.denominator == 1:
        return decimal
    largest_denominator = COINCIDENCE**0.5 / float(abs(np.spacing(value))) ** 0.5
    simple = decimal.limit_denominator(max(1, int(largest_denominator)))
    return simple if type(value)(float(simple)) == value else decimal


def exact_points(points: Any, labels: Any) -> tuple[np.ndarray, np.ndarray]:
    """An array of Fractions with a row for each point, and an array of Python's 1 and -1."""
    table = np.asarray(points) if hasattr(points, "dtype") else np.array(points, dtype=object)
    if table.ndim != 2 or not table.size:
        raise ValueError("points must be pairs of numbers (or rows of one length), like [[1, 2], [0.5, -1]].")
    if np.shape(labels) != (len(table),):
        raise ValueError(f"There are {len(table)} points but {np.size(labels)} labels.")
    if not set(labels) <= {-1, 1}:
        raise ValueError("Each label must be 1 or -1.")
    X = np.array([[as_written(value) for value in point] for point in table])
    return X, np.array([int(label) for label in labels], dtype=object)
