"""The sentences that compare results, against scipy, published values and simulation."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, ttest_rel

from helpers import show


def test_wilsons_interval_matches_a_published_example():
    assert show.interval(np.arange(263) < 81) == "25.53–36.62%"  # Newcombe (1998)


@pytest.mark.parametrize(("counts", "flip"), list(product([(20, 2), (6, 4)], [False, True])))
def test_comparisons_follow_the_results(counts, flip):
    wins, losses = counts
    first, second = np.repeat([[1, 0, 1], [0, 1, 1]], [wins, losses, 100 - wins - losses], axis=1)
    sentence = show.compared(*((second, first) if flip else (first, second)), "it")
    assert sentence.startswith(f"{wins - losses}.00 points {'below' if flip else 'above'} it")
    assert ("(significant; McNemar" if wins == 20 else "(not significant; McNemar") in sentence
    assert wins == 20 or "$p = 0.754$" in sentence  # 1 - C(10, 5) / 2¹⁰


@pytest.mark.parametrize("runs", [2, 3, 10, 40])
def test_paired_is_students_test(runs):
    first, second = np.random.default_rng(runs).normal([[0.9], [0.895]], 0.005, (2, runs))
    ours, theirs = show.paired(first, second), ttest_rel(100 * first, 100 * second)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert [ours.gain - ours.margin, ours.gain + ours.margin] == pytest.approx(theirs.confidence_interval())
    assert ours.helps == show.paired(second, first).hurts == (theirs.pvalue < 0.05 and ours.gain > 0)
    assert ours.startswith("gains" if ours.gain > 0 else "loses")
    assert ("not significant" in ours) == (theirs.pvalue >= 0.05)


def test_paired_claims_nothing_from_one_run_or_equal_runs():
    assert not show.paired([0.9], [0.1]).helps and "single run" in show.paired([0.9], [0.1])
    assert show.paired([0.9, 0.8], [0.9, 0.8]) == "changes nothing"
    assert show.paired([0.9, 0.8], [0.8, 0.9]) == "makes no difference on average"


def test_shared_test_rows_count_as_noise():
    """Two equally good methods, each with its own hard rows. Runs alone would call most gaps real."""
    random, alarms = np.random.default_rng(0), []
    for _ in range(200):
        right = random.random((2, 5, 300)) < np.where(random.random((2, 1, 300)) < 0.2, 0.02, 0.99)
        alarms.append([show.paired(*right).p < 0.05, show.paired(*right.mean(axis=2)).p < 0.05])
    with_rows, without = np.mean(alarms, axis=0)
    assert with_rows < 0.09 and without > 0.5


def test_paired_takes_a_frames_columns():
    runs = pd.DataFrame({"new": [0.9, 0.8, 0.85], "old": [0.7, 0.75, 0.8]})
    assert show.paired(runs.new, runs.old).p == pytest.approx(ttest_rel(runs.new, runs.old).pvalue)


@pytest.mark.parametrize("runs", [2, 5, 6])
def test_equal_differences_get_the_sign_test(runs):
    second = np.linspace(0.3, 0.8, runs)
    result = show.paired(second + 0.1, second)
    assert result.p == pytest.approx(binomtest(runs, runs).pvalue)
    assert result.helps == (runs == 6) and "sign test" in result


@pytest.mark.parametrize(
    ("helper", "arguments"),
    [
        (show.accuracy, [0.87]),
        (show.accuracy, [[0.87, 0.9]]),
        (show.interval, [[7, 2, 1]]),
        (show.compared, [[7, 2], [7, 1], "it"]),
        (show.compared, [[True, False], [True], "it"]),
        (show.paired, [[87, 88], [86, 85]]),
        (show.paired, [[0.9, np.nan], [0.8, 0.7]]),
    ],
)
def test_labels_and_percentages_are_not_taken_for_results(helper, arguments):
    with pytest.raises(ValueError, match="Give "):
        helper(*arguments)
