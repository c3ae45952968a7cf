"""Accuracies and error rates in words, with their uncertainty."""

import numpy as np
from scipy.stats import binomtest


def percent(share: float, digits: int = 2) -> str:
    return f"{share:.{digits}%}"


def interval(outcomes: np.ndarray) -> str:
    """Wilson's 95% interval for the share of true outcomes."""
    low, high = binomtest(int(np.sum(outcomes)), np.size(outcomes)).proportion_ci(method="wilson")
    return f"{100 * low:.2f}–{high:.2%}"


def accuracy(outcomes: np.ndarray) -> str:
    return f"**{np.mean(outcomes):.2%}** (n = {np.size(outcomes):,}; 95% interval {interval(outcomes)})"


def spread(shares: list[float]) -> str:
    """The mean and the standard deviation, in percent."""
    deviation = f" ± {100 * np.std(shares, ddof=1):.2f}" if np.size(shares) > 1 else ""
    return f"{100 * np.mean(shares):.2f}{deviation}"


def compared(first: np.ndarray, second: np.ndarray, name: str) -> str:
    """How outcomes compare with those of `name` on the same rows, by McNemar's exact test at the 5% level."""
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    if wins == losses:
        return f"level with {name} on these {len(first):,} examples"
    p_value = binomtest(wins, wins + losses).pvalue
    gap = f"{100 * abs(wins - losses) / len(first):.2f} points {'above' if wins > losses else 'below'}"
    test = "McNemar's " + ("$p < 0.001$" if p_value < 0.001 else f"$p = {p_value:.3f}$")
    verdict = "too large to be chance" if p_value < 0.05 else "that could be chance"
    return f"{gap} {name}, a gap {verdict} ({test})"
