"""The perceptron run "by hand": the estimator's own update rule, in exact fractions."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from .perceptron import prediction_at_zero, visit

Vector = tuple[Fraction, ...]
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


def exact_points(points: Sequence[Sequence[float]], labels: Sequence[int]) -> list[Vector]:
    """Checked points in the plane, each number read as it was written: 0.1 is one tenth."""
    if np.shape(np.array(points, dtype=object))[1:] != (2,) or not 2 <= len(points) <= MAX_POINTS:
        raise ValueError(f"points must be 2 to {MAX_POINTS} pairs of numbers, like [[1, 2], [0.5, -1]].")
    if np.shape(labels) != (len(points),):
        raise ValueError(f"There are {len(points)} points but {np.size(labels)} labels.")
    if set(labels) != {-1, 1}:
        raise ValueError("Each label must be 1 or -1, and both must occur.")
    return [tuple(Fraction(str(value)) for value in point) for point in points]


def trace_perceptron(
    points: Sequence[Sequence[float]],
    labels: Sequence[int],
    bias: bool = True,
    at_zero: str = "mistake",
    max_passes: int = 500,
) -> Trace:
    """Visit the points in order until a pass is clean, or starts from weights that an earlier one did."""
    exact, signs, tie = exact_points(points, labels), [int(y) for y in labels], prediction_at_zero(at_zero)
    w = np.full(3, Fraction(0))
    shown = w if bias else w[1:]
    steps: list[Step] = []
    pass_starting_at: dict[Vector, int] = {}
    for number in range(1, max_passes + 1):
        pass_starting_at[tuple(shown)] = number
        for i, (x, y) in enumerate(zip(exact, signs, strict=True)):
            before = tuple(shown)
            activation, prediction = visit.py_func(w, x, y, int(bias), tie)
            steps.append(Step(i, before, activation, prediction, tuple(shown), prediction != y))
        if not any(step.mistake for step in steps[-len(exact) :]):
            return Trace(exact, signs, steps, "converges")
        if tuple(shown) in pass_starting_at:
            return Trace(exact, signs, steps, "cycles", pass_starting_at[tuple(shown)])
    return Trace(exact, signs, steps, "unfinished")
