from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import linprog, minimize
from sklearn import linear_model

from helpers import MostFrequent, MulticlassPerceptron, OneVsAll, Perceptron, best_margin, trace_perceptron

A2 = [[-1, 1], [-1, -1], [0.5, 0.5], [1, -1], [0.5, -1]], [1, -1, 1, 1, -1]
HW2 = [[1, 2], [1, 1], [2, 2], [2, 1]], [1, -1, 1, -1]
labelled_points = st.lists(
    st.tuples(st.integers(-5, 5), st.integers(-5, 5), st.sampled_from([1, -1])), min_size=2, max_size=7
)


@pytest.mark.parametrize(
    ("data", "bias", "at_zero", "updates", "weights"),
    [
        (A2, False, "positive", 1, (1, 1)),
        (A2, True, "mistake", 17, (1, Fraction(5, 2), 3)),
        (A2, True, "positive", 10, (0, 2, 2)),
        (A2, True, "negative", 17, (1, Fraction(5, 2), 3)),
        (HW2, True, "mistake", 21, (-3, -4, 6)),
        (HW2, True, "positive", 12, (-2, -2, 3)),
        (HW2, True, "negative", 9, (-1, -2, 3)),
    ],
)
def test_trace_and_estimator_match_independently_computed_values(data, bias, at_zero, updates, weights):
    trace = trace_perceptron(*data, bias, at_zero)
    assert (trace.outcome, trace.updates, trace.weights) == ("converges", updates, weights)
    model = Perceptron(100, bias, at_zero=at_zero).fit(*data)
    assert (*model.intercept_, *model.coef_[0])[-len(weights) :] == weights
    assert model.score(*data) == 1


@pytest.mark.parametrize("at_zero", ["mistake", "negative"])
def test_trace_cycles_without_a_bias(at_zero):
    assert trace_perceptron(*A2, False, at_zero).outcome == "cycles"


def test_trace_reads_decimals_as_written():
    assert trace_perceptron([[0.1, 0.2], [-1, -1]], [1, -1], bias=False).weights == (
        Fraction(1, 10),
        Fraction(1, 5),
    )


@pytest.mark.parametrize(
    ("points", "labels", "message"),
    [
        ([[1, 2], [3]], [1, -1], "pairs"),
        (HW2[0], [1, -1], "4 points but 2 labels"),
        (HW2[0], [1, 0, 1, 0], "1 or -1"),
    ],
)
def test_trace_refuses_bad_points(points, labels, message):
    with pytest.raises(ValueError, match=message):
        trace_perceptron(points, labels)


@given(labelled_points)
def test_margin_agrees_with_a_linear_program_and_bounds_the_mistakes(rows):
    X, y = np.array(rows)[:, :2], np.array(rows)[:, 2]
    assume(len(set(y)) == 2)
    signed = y[:, None] * np.insert(X, 0, 1, axis=1)
    program = linprog(np.zeros(3), -signed, -np.ones(len(y)), bounds=(None, None))
    margin, trace = best_margin(X, y), trace_perceptron(X, y, max_passes=20_000)
    assert (margin is not None) == program.success == (trace.outcome == "converges")
    if margin:
        shortest = minimize(
            lambda w: w @ w, program.x, constraints={"type": "ineq", "fun": lambda w: signed @ w - 1}
        )
        assert margin.gamma == pytest.approx(shortest.fun**-0.5, rel=1e-3)
        assert trace.updates <= margin.mistake_bound


def test_a_whole_mistake_bound_is_not_rounded_down():
    assert best_margin(*HW2).mistake_bound == 117  # R² = 9 and γ² = 1/13
    assert best_margin(*A2).mistake_bound == 99  # R² = 3 and γ² = 1/33


@pytest.mark.parametrize("bias", [True, False])
def test_binary_perceptron_matches_scikit_learn(bias):
    random = np.random.default_rng(0)
    X, y = random.integers(-4, 5, (300, 6)), random.integers(2, size=300)
    ours = Perceptron(4, bias).fit(X, y)
    theirs = linear_model.Perceptron(max_iter=4, tol=None, shuffle=False, fit_intercept=bias).fit(X, y)
    np.testing.assert_array_equal(ours.coef_, theirs.coef_)
    np.testing.assert_array_equal(ours.intercept_, theirs.intercept_)


@given(
    st.integers(0, 99), st.integers(2, 12), st.booleans(), st.booleans(), st.sampled_from([np.float32, float])
)
def test_multiclass_perceptron_matches_the_textbook_loop(seed, classes, bias, average, dtype):
    X, y = np.random.default_rng(seed).integers(-3, 4, (40, 9)), np.arange(40) % classes
    model = MulticlassPerceptron(3, bias, shuffle=False, average=average).fit(X.astype(dtype), y)
    W, history = np.zeros((classes, 10), int), []
    for _ in model.mistakes_:
        for x, label in zip(np.insert(X, 9, bias, axis=1), y, strict=True):
            guess = np.argmax(W @ x)
            W[label] += x
            W[guess] -= x
            history.append(W.copy())
    expected = np.mean(history, axis=0) if average else W
    np.testing.assert_allclose(np.column_stack([model.coef_, model.intercept_]), expected, atol=1e-5)


def test_patience_stops_a_run_that_can_never_be_clean():
    X, y = np.ones((10, 1)), np.arange(10) % 2
    assert len(MulticlassPerceptron(50, shuffle=False).fit(X, y).mistakes_) == 50
    assert len(MulticlassPerceptron(50, shuffle=False, patience=3).fit(X, y).mistakes_) == 4


def test_baseline_takes_the_lowest_of_tied_labels():
    assert MostFrequent().fit(np.zeros((5, 1)), list("cbcba")).predict([[9]]).tolist() == ["b"]


@pytest.mark.parametrize(("labels", "dont_know"), [([1, 2, 3], 0), ([1, 2, 3], "?"), (["a", "b", "c"], -1)])
def test_one_vs_all_does_not_know_when_none_or_several_claim(labels, dont_know):
    model = OneVsAll(Perceptron(fit_intercept=False), dont_know).fit(np.eye(3), labels)
    rows = [[1, 0, 0], [0, 0, 0], [-1, -1, -1], [0, 0, 1]]
    assert model.claims(rows).sum(axis=1).tolist() == [1, 0, 3, 1]
    assert model.predict(rows).tolist() == [labels[0], dont_know, dont_know, labels[2]]
