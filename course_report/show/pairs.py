"""Comparing two methods that were run on the same splits or seeds."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import t as student

from .markup import Markdown
from .rates import LEVEL, significance

ROUNDING = 1e-9  # points


class Paired(Markdown):
    """A phrase that follows the first method's name, and the numbers in it. Gains are in points."""

    gain: float
    margin: float  # half the 95% interval; infinite if there is nothing to measure the noise by
    p: float
    wins: int
    helps: bool  # the first is significantly higher
    hurts: bool


def paired(first: ArrayLike, second: ArrayLike) -> Paired:
    """Student's paired t-test on two accuracies for each run.

    When all runs share their test rows, pass whether each was right, as (runs, rows): the noise of those rows
    then counts too. A method that involves no chance may have a single run.
    """
    ours, theirs = np.asarray(first, float), np.asarray(second, float)
    if not all(((shares >= 0) & (shares <= 1)).all() for shares in (ours, theirs)):
        raise ValueError("Give accuracies between 0 and 1, with none missing.")
    differences = 100 * (ours - theirs)
    if differences.ndim not in (1, 2) or not differences.size:
        raise ValueError("Give one accuracy for each run, or an array of outcomes with one row for each run.")
    by_run = differences.reshape(len(differences), -1).mean(axis=1)
    sources = [by_run, differences.mean(axis=0)] if differences.ndim == 2 else [by_run]
    gain, wins = float(by_run.mean()), int((by_run > 0).sum())
    margin, p = margin_and_p(gain, [source for source in sources if len(source) > 1])

    phrase = f"{'gains' if gain >= 0 else 'loses'} {abs(gain):.2f} points"
    if abs(gain) < ROUNDING:
        gain, phrase = 0.0, "makes no difference on average" if differences.any() else "changes nothing"
    elif differences.size == 1:
        phrase += " in a single run"
    else:
        phrase += " " + significance("sign test" if margin in (0, np.inf) else "paired t-test", p)
    result = Paired(phrase)
    result.gain, result.margin, result.p, result.wins = gain, margin, p, wins
    result.helps, result.hurts = p < LEVEL and gain > 0, p < LEVEL and gain < 0
    return result


def margin_and_p(gain: float, sources: list[np.ndarray]) -> tuple[float, float]:
    """The sources' variances add, with Welch and Satterthwaite's degrees of freedom."""
    if not sources:
        return np.inf, 1.0
    counts = np.array([len(source) for source in sources])
    variances = np.array([source.var(ddof=1) for source in sources]) / counts
    if variances.sum() < ROUNDING**2:  # a t-test would be certain of two runs that happen to agree
        p = 2.0 ** (1 - int(counts.max())) if gain else 1.0
        return (np.inf if gain and p >= LEVEL else 0.0), p
    error, freedom = np.sqrt(variances.sum()), variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
    return float(student.isf(LEVEL / 2, freedom) * error), float(2 * student.sf(abs(gain) / error, freedom))
