"""Coordinates in which descent is quick, whatever the columns' units: z = Bᵀx is about uncorrelated.

Weights u on z are weights w = Bu on x, so this changes the route to the optimum and not the model.
"""

from typing import Any

import numpy as np
from scipy import sparse

from .base import with_ones
from .columns import cholesky_factor, describe_columns, some_rows

SAMPLE_ROWS = 4096
WILD = 30  # a row that is more scales than this from the centre counts for less
# Correlations repay their cost for few columns, and for up to the most if each has this many rows.
FEW_COLUMNS, MOST_COLUMNS, ROWS_PER_COLUMN = 200, 2000, 20
# Damping leaves the faint directions faint, so that a fit turns to the noise in them last.
TRUSTED_ROWS, MOST_DAMPING = 25, 10  # (25 · columns / rows)³ is added to each variance, or at most 10
FAINTEST = 0.1  # but each keeps this / columns, lest a signal in the difference of two columns be missed
RARE_GAIN = 0.9  # how far a rare column's scale moves towards its standard deviation
RARE_VARIANCE = 0.3  # added for a column that is nearly constant, such as a rare pixel or word
EMPTY = 1e-22  # a direction with less variance than this holds only rounding error


def whitening(X: np.ndarray, intercept: bool = True, ridge: float = 0, damping: float = 0) -> Any:
    """B, for an x that ends with a 1 if there is an `intercept`.

    `ridge` is the curvature that a penalty adds to each weight. `damping` is added to the usual.
    """
    n, d = X.shape
    centre, scale, ties = describe_columns(X, centred=intercept)
    scale = np.hypot(scale * np.sqrt(1 - RARE_GAIN * ties), np.sqrt(ridge))
    B = sparse.diags_array(1 / scale)
    if intercept:
        B = sparse.block_array([[B, None], [-centre[None] / scale, np.ones((1, 1))]])
    if d > np.clip(n / ROWS_PER_COLUMN, FEW_COLUMNS, MOST_COLUMNS):
        return B.tocsr()

    B, sample = B.toarray(), some_rows(X, SAMPLE_ROWS)
    Z = (sample - centre) / scale
    Z = with_ones(Z) if intercept else Z
    Z /= np.sqrt(len(Z)) * np.maximum(1, np.abs(Z).max(axis=1, keepdims=True) / WILD)
    Z = np.vstack([Z, np.sqrt(ridge) * B])
    extra = EMPTY / 10 + RARE_VARIANCE * np.pad(ties, (0, int(intercept))) ** 4
    axes, deviations, _ = np.linalg.svd(cholesky_factor(Z.T @ Z, extra, lambda: Z))
    variances = np.where(deviations**2 > EMPTY, deviations**2, 1)
    damping += min((TRUSTED_ROWS * d / n) ** 3, MOST_DAMPING)
    return B @ axes / np.sqrt(np.minimum((variances + damping) / (1 + damping), variances * d / FAINTEST))
