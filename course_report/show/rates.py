"""Accuracies and error rates in words, with their uncertainty."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import binomtest

from .markup import Markdown
from .wording import number

LEVEL = 0.05


def percent(share: float) -> Markdown:
    return number(share, ".2%")


def as_outcomes(outcomes: ArrayLike) -> np.ndarray:
    values = np.asarray(outcomes)
    if not values.ndim or not values.size or not np.isin(values, (0, 1)).all():
        raise ValueError("Give True or False for each example, such as predicted == labels.")
    return values.astype(bool)


def interval(outcomes: ArrayLike) -> Markdown:
    """Wilson's 95% interval for the share of true outcomes."""
    right = as_outcomes(outcomes)
    low, high = binomtest(int(right.sum()), right.size).proportion_ci(method="wilson")
    return Markdown(f"{100 * low:.2f}–{high:.2%}")


def accuracy(outcomes: ArrayLike) -> Markdown:
    right = as_outcomes(outcomes)
    return Markdown(f"**{right.mean():.2%}** (n = {right.size:,}, 95% CI {interval(right)})")


def spread(shares: ArrayLike) -> Markdown:
    """The mean and the standard deviation, in percent."""
    values = 100 * np.asarray(shares)
    deviation = f" ± {values.std(ddof=1):.2f}" if values.size > 1 else ""
    return Markdown(f"{number(values.mean(), '.2f')}{deviation}")


def significance(test: str, p: float) -> str:
    size = "< 0.001" if p < 0.001 else f"= {p:.3f}"
    return f"({'significant' if p < LEVEL else 'not significant'}; {test}, $p {size}$)"


def compared(first: ArrayLike, second: ArrayLike, name: str) -> Markdown:
    """How outcomes compare with those of `name` on the same rows, by McNemar's exact test at the 5% level."""
    ours, theirs = as_outcomes(first).ravel(), as_outcomes(second).ravel()
    if len(ours) != len(theirs):
        raise ValueError(f"Give outcomes on the same examples, not on {len(ours):,} and {len(theirs):,}.")
    wins, losses = int((ours & ~theirs).sum()), int((theirs & ~ours).sum())
    if wins == losses:
        return Markdown(f"level with {name}")
    p = binomtest(wins, wins + losses).pvalue
    gap = f"{100 * abs(wins - losses) / len(ours):.2f} points {'above' if wins > losses else 'below'}"
    return Markdown(f"{gap} {name} " + significance("McNemar's test", p))
