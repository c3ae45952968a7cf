from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning

from helpers import MostFrequent, MulticlassPerceptron, OneVsAll, Perceptron, trace_perceptron
from helpers.models import passes

A2 = [[-1, 1], [-1, -1], [0.5, 0.5], [1, -1], [0.5, -1]], [1, -1, 1, 1, -1]
HW2 = [[1, 2], [1, 1], [2, 2], [2, 1]], [1, -1, 1, -1]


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
    model = Perceptron(100, bias, shuffle=False, at_zero=at_zero).fit(*data)
    assert (*model.intercept_, *model.coef_[0])[-len(weights) :] == weights
    assert model.score(*data) == 1


@pytest.mark.parametrize("at_zero", ["mistake", "negative"])
def test_trace_cycles_without_a_bias(at_zero):
    assert trace_perceptron(*A2, False, at_zero).outcome == "cycles"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (0.1, "1/10"),
        (0.333, "333/1000"),
        (0.333333333, "333333333/1000000000"),
        (10_000_000_000.1234, "100000000001234/10000"),
        (1e-300, "1e-300"),
        (1 / 3, "1/3"),
        ("-1/3", "-1/3"),
        (Fraction(2, 7), "2/7"),
        (np.float32(1 / 3), "1/3"),
        (np.float32(0.1), "1/10"),
    ],
)
def test_trace_reads_numbers_as_written(written, meant):
    assert trace_perceptron([[written, 1], [0, -1]], [1, -1], bias=False).weights == (Fraction(meant), 1)


@given(st.integers(-(10**5), 10**5), st.integers(1, 1000), st.integers(0, 9))
def test_any_short_fraction_or_decimal_survives_being_a_float(top, bottom, places):
    trace = trace_perceptron([[top / bottom, top / 10**places], [0, 0]], [1, -1], max_passes=1)
    assert trace.points[0] == (Fraction(top, bottom), Fraction(top, 10**places))


@pytest.mark.parametrize(
    ("points", "labels", "message"),
    [
        ([[1, 2], [3]], [1, -1], "pairs"),
        ([[1, 2], ["one", 3]], [1, -1], "not 'one'"),
        ([[1, 2], ["1/0", 3]], [1, -1], "not '1/0'"),
        ([[1, 2], [np.nan, 3]], [1, -1], "not nan"),
        (HW2[0], [1, 1, 1, 1], "both must occur"),
        (HW2[0], [1, -1], "4 points but 2 labels"),
        (HW2[0], [1, 0, 1, 0], "1 or -1"),
    ],
)
def test_trace_refuses_bad_points(points, labels, message):
    with pytest.raises(ValueError, match=message):
        trace_perceptron(points, labels)


@pytest.mark.parametrize("bias", [True, False])
def test_binary_perceptron_matches_scikit_learn(bias):
    random = np.random.default_rng(0)
    X, y = random.integers(-4, 5, (300, 6)), random.integers(2, size=300)
    ours = Perceptron(4, bias, shuffle=False).fit(X, y)
    theirs = linear_model.Perceptron(max_iter=4, tol=None, shuffle=False, fit_intercept=bias).fit(X, y)
    np.testing.assert_array_equal(ours.coef_, theirs.coef_)
    np.testing.assert_array_equal(ours.intercept_, theirs.intercept_)


@pytest.mark.parametrize("bias", [True, False])
def test_averaged_binary_perceptron_matches_scikit_learn(bias):
    random = np.random.default_rng(1)
    X, y = random.normal(size=(200, 5)), random.integers(2, size=200)
    ours = Perceptron(3, bias, shuffle=False, average=True).fit(X, y)
    theirs = (
        linear_model.SGDClassifier(
            "perceptron", penalty=None, learning_rate="constant", eta0=1, average=True, fit_intercept=bias
        )
        .set_params(max_iter=3, tol=None, shuffle=False)
        .fit(X, y)
    )
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X))


@pytest.mark.parametrize(
    ("dtype", "density"),
    [
        (float, 1),
        pytest.param(np.float32, 1, marks=pytest.mark.slow),
        pytest.param(float, 0.1, marks=pytest.mark.slow),
    ],
)
@given(st.integers(0, 99), st.integers(2, 12), st.booleans(), st.booleans())
def test_multiclass_perceptron_matches_the_textbook_loop(dtype, density, seed, classes, bias, average):
    random = np.random.default_rng(seed)
    X, y = random.integers(-3, 4, (40, 9)) * (random.random((40, 9)) < density), np.arange(40) % classes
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


@pytest.mark.parametrize("model", [Perceptron(), MulticlassPerceptron()], ids=repr)
def test_default_perceptrons_get_every_row_right_after_a_clean_pass(model):
    for seed in range(20):
        X = np.random.default_rng(seed).normal(size=(12, 3))
        y = X[:, 0] > np.median(X[:, 0])
        assert model.fit(X, y).mistakes_[-1] == 0
        assert model.score(X, y) == 1


def test_a_default_fit_that_runs_out_of_passes_warns(monkeypatch):
    monkeypatch.setattr(passes, "MAX_PASSES", 3)
    with pytest.warns(ConvergenceWarning, match="3 passes"):
        Perceptron(patience=5).fit(np.ones((10, 1)), np.arange(10) % 2)


def test_baseline_takes_the_lowest_of_tied_labels():
    assert MostFrequent().fit(np.zeros((5, 1)), list("cbcba")).predict([[9]]).tolist() == ["b"]


@pytest.mark.parametrize(("labels", "dont_know"), [([1, 2, 3], 0), ([1, 2, 3], "?"), (["a", "b", "c"], -1)])
def test_one_vs_all_does_not_know_when_none_or_several_claim(labels, dont_know):
    model = OneVsAll(Perceptron(10, fit_intercept=False, shuffle=False), dont_know).fit(np.eye(3), labels)
    rows = [[1, 0, 0], [0, 0, 0], [-1, -1, -1], [0, 0, 1]]
    assert model.claims(rows).sum(axis=1).tolist() == [1, 0, 3, 1]
    assert model.predict(rows).tolist() == [labels[0], dont_know, dont_know, labels[2]]
    assert model.score(rows, [labels[0]] * 4, sample_weight=[5, 1, 1, 1]) == 5 / 8
    assert ((model.decision_function(rows) > 0) == model.claims(rows)).all()


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3)), min_size=4, max_size=4))
def test_a_rate_written_as_a_float_only_rescales_the_trace(points):
    def slower(w, x, y, tie):
        activation = w @ x
        if mistake := y * activation <= 0:
            w += 0.1 * y * x
        return activation, np.sign(activation), mistake

    plain = trace_perceptron(points, [1, -1, 1, -1], max_passes=20)
    with mock.patch("helpers.models.perceptron.visit", slower):
        scaled = trace_perceptron(points, [1, -1, 1, -1], max_passes=20)
    assert [tuple(10 * w for w in step.after) for step in scaled.steps] == [s.after for s in plain.steps]
