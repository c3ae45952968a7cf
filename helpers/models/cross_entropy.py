"""Softmax and cross-entropy, shared by softmax regression and the MLP."""

import numpy as np
from numpy.typing import DTypeLike


def cross_entropy(scores: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each example's loss, and its gradient p - t with respect to the scores.

    Both arguments hold one column per example; `targets` is one-hot.
    """
    shifted = scores - scores.max(axis=-2, keepdims=True)  # the log-sum-exp trick: nothing overflows
    # Below e⁻⁶⁰ a probability is lost in any sum, and smaller ones send the processor down a slow path.
    exps = np.exp(np.maximum(shifted, -60))
    total = exps.sum(axis=-2, keepdims=True)
    loss = np.log(total[..., 0, :]) - (targets * shifted).sum(axis=-2)
    return loss, exps / total - targets


def one_hot(labels: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    return (np.arange(labels.max() + 1)[:, None] == labels).astype(dtype)
