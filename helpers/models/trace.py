"""The perceptron run "by hand": the estimator's own rule, one point at a time, in exact fractions."""

from dataclasses import dataclass
from fractions import Fraction
from inspect import unwrap
from typing import Any, Literal

import numpy as np

from . import perceptron
from .points import Vector, exact_points

MAX_POINTS = 100


@dataclass(frozen=True)
class Step:
    index: int
    before: Vector
    activation: Fraction
    prediction: int
    after: Vector
    mistake: bool


@dataclass(frozen=True)
class Trace:
    """Weights are (b, w₁, w₂) with a bias and (w₁, w₂) without. A cycle began at pass `cycle_start`."""

    points: list[Vector]
    labels: list[int]
    steps: list[Step]
    outcome: Literal["converges", "cycles", "unfinished"]
    cycle_start: int | None = None

    @property
    def weights(self) -> Vector:
        return self.steps[-1].after

    @property
    def updates(self) -> int:
        return sum(step.mistake for step in self.steps)

    def summary(self) -> dict[str, object]:
        return {"outcome": self.outcome, "updates": self.updates, "weights": self.weights}

    @property
    def passes(self) -> int:
        return len(self.steps) // len(self.points)


def without_rounding(value: Fraction | float) -> Fraction:
    """A rule with a float in it, such as a rate of 0.1, gives floats. Take them for the fractions meant."""
    return value if isinstance(value, Fraction) else Fraction(value).limit_denominator(10**7)


def visited(w: np.ndarray, x: np.ndarray, y: int, tie: int) -> tuple:
    """The new weights, and what `visit` says. It runs as the plain Python that numba compiles."""
    visit, after = unwrap(perceptron.visit), w.copy()
    try:
        return after, *visit(after, x, y, tie)
    except TypeError:  # numpy takes no roots or exponentials of fractions
        after = w.astype(float)
        return after, *visit(after, x.astype(float), y, tie)


def trace_perceptron(
    points: Any, labels: Any, bias: bool = True, at_zero: str = "mistake", max_passes: int = 500
) -> Trace:
    """Visit the points in order until a pass is clean, or starts from weights that an earlier one did."""
    (X, y), tie = exact_points(points, labels), perceptron.prediction_at_zero(at_zero)
    if X.shape[1] != 2 or not 2 <= len(X) <= MAX_POINTS:
        raise ValueError(f"points must be 2 to {MAX_POINTS} pairs of numbers, like [[1, 2], [0.5, -1]].")
    if len(set(y)) < 2:
        raise ValueError("Each label must be 1 or -1, and both must occur.")
    if max_passes < 1:
        raise ValueError(f"max_passes must be at least 1, not {max_passes!r}.")
    exact, signs = [tuple(point) for point in X], y.tolist()
    inputs = np.column_stack([np.full(len(X), Fraction(int(bias))), X])
    w = np.full(3, Fraction(0))

    def shown() -> Vector:
        return tuple(w if bias else w[1:])

    steps: list[Step] = []
    pass_starting_at: dict[Vector, int] = {}
    for number in range(1, max_passes + 1):
        pass_starting_at[shown()] = number
        for i in range(len(X)):
            before = shown()
            after, activation, prediction, mistake = visited(w, inputs[i], y[i], tie)
            w[:] = [without_rounding(weight) for weight in after]
            steps.append(Step(i, before, without_rounding(activation), prediction, shown(), bool(mistake)))
        if not any(step.mistake for step in steps[-len(X) :]):
            return Trace(exact, signs, steps, "converges")
        if shown() in pass_starting_at:
            return Trace(exact, signs, steps, "cycles", pass_starting_at[shown()])
    return Trace(exact, signs, steps, "unfinished")
