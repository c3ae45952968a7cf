"""What the tables, sentences and figures all need to know of a trace."""

from fractions import Fraction

import numpy as np

from ...models.trace import Step, Trace

Runs = dict[str, dict[str, Trace]]  # for each variant, such as "with a bias", a trace for each `at_zero`
RULES = {"mistake": "is a mistake", "positive": "predicts +1", "negative": "predicts −1"}


def has_bias(trace: Trace) -> bool:
    return len(trace.weights) > len(trace.points[0])


def input_at(trace: Trace, step: Step) -> np.ndarray:
    """The point that a step visits, with a 1 in front if there is a bias."""
    point = trace.points[step.index]
    return np.array([Fraction(1), *point] if has_bias(trace) else point)


def change(step: Step) -> np.ndarray:
    return np.array(step.after) - np.array(step.before)


def adds_yx(trace: Trace, step: Step) -> bool:
    return np.array_equal(change(step), trace.labels[step.index] * input_at(trace, step))


def bound_applies(trace: Trace) -> bool:
    """Whether the steps meet what the mistake bound assumes: w changes only by yx, and only if y w·x ≤ 0."""
    moves = (step for step in trace.steps if step.mistake or step.after != step.before)
    return all(adds_yx(trace, step) and change(step) @ step.before <= 0 for step in moves)


def update_times(trace: Trace) -> list[int]:
    return [t for t, step in enumerate(trace.steps) if step.mistake]
