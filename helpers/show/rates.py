"""Accuracies and error rates in words, with their uncertainty."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binomtest


def percent(share: float, digits: int = 2) -> str:
    return f"{share:.{digits}%}"


def interval(outcomes: ArrayLike) -> str:
    """Wilson's 95% interval for the share of true outcomes."""
    low, high = binomtest(int(np.sum(outcomes)), np.size(outcomes)).proportion_ci(method="wilson")
    return f"{100 * low:.2f}–{high:.2%}"


def accuracy(outcomes: ArrayLike) -> str:
    return f"**{np.mean(outcomes):.2%}** (n = {np.size(outcomes):,}; 95% interval {interval(outcomes)})"


def spread(shares: ArrayLike) -> str:
    """The mean and the standard deviation, in percent."""
    deviation = f" ± {100 * np.std(shares, ddof=1):.2f}" if np.size(shares) > 1 else ""
    return f"{100 * np.mean(shares):.2f}{deviation}"


def difference(first: np.ndarray, second: np.ndarray) -> str:
    """How two classifiers' outcomes on the same rows compare, by McNemar's exact test at the 5% level."""
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    if wins == losses:
        return "exactly as accurate as"
    clear = binomtest(wins, wins + losses).pvalue < 0.05
    gap = f"{100 * abs(wins - losses) / len(first):.2f} points"
    return f"{gap} ({'more than' if clear else 'no more than'} chance explains) {'above' if wins > losses else 'below'}"
