"""What can be said of a trace, whatever its points."""

from fractions import Fraction

import numpy as np

from course_report.show.markup import Markdown
from course_report.show.wording import joined, number, plural

from ...models.margin import Certificate, best_margin, separability
from ...models.trace import Trace
from .exact import EQUALS, TIMES, equals, exact, exact_vector, signed
from .steps import has_bias, input_at

MAX_NAMED = 5  # points on the line
ROOM_IN_A_PROOF = 24  # characters for a number, since a rounded one proves nothing


def verdict(trace: Trace) -> Markdown:
    """A phrase that follows "the perceptron"."""
    weights = exact_vector(trace.weights)
    if trace.outcome == "cycles":
        repeat = f"pass {trace.passes + 1} starts from {weights}, as pass {trace.cycle_start} did"
        return Markdown(f"cycles for ever, since {repeat}")
    if trace.outcome == "unfinished":
        return Markdown(f"has neither converged nor completed a cycle after {plural(trace.passes, 'pass')}")
    return Markdown(f"converges to {weights} after {plural(trace.updates, 'update')}{ties_left(trace)}")


def points_on_line(trace: Trace) -> list[int]:
    """The numbers, from 1, of the points on the final boundary. Only a run that converges has one."""
    last_pass = trace.steps[-len(trace.points) :] if trace.outcome == "converges" else []
    return [step.index + 1 for step in last_pass if step.activation == 0]


def ties_left(trace: Trace) -> str:
    if not (tied := points_on_line(trace)):
        return ""
    named = f"point {tied[0]}" if len(tied) == 1 else f"points {joined(tied)}"
    return f", with {named if len(tied) <= MAX_NAMED else plural(len(tied), 'point')} exactly on the line"


def worked_step(trace: Trace, t: int) -> Markdown:
    """The arithmetic of one row of the table, in words."""
    step, x = trace.steps[t], input_at(trace, t)
    label, before, point = trace.labels[step.index], exact_vector(step.before), exact_vector(x)
    products = " + ".join(
        f"{factor(w)}{TIMES}{factor(entry)}" for w, entry in zip(step.before, x, strict=True)
    )
    prediction = signed(step.prediction) if step.prediction else "neither class"
    verb, sign = ("add", "+") if label > 0 else ("subtract", "−")
    update = (
        f"That is a mistake, so we {verb} the point: {before} {sign} {point} = {exact_vector(step.after)}."
    )
    return Markdown(
        f"At step {t} the weights are {before}, and point {step.index + 1} is {point} with the label "
        f"{signed(label)}. The activation is {products}{equals(step.activation)}, which predicts "
        f"{prediction}. {update if step.mistake else 'That is right, so the weights stay.'}"
    )


def factor(value: Fraction) -> str:
    text = exact(value)
    return text if text.replace(".", "").isdecimal() else f"({text})"


def separation(trace: Trace) -> Markdown:
    """Whether a line separates the trace's points, with a proof that a reader can check by hand."""
    bias = has_bias(trace)
    proof = separability(trace.points, trace.labels, bias)
    if not (margin := best_margin(trace.points, trace.labels, bias)):
        return Markdown(classes_overlap(trace, proof) if bias else origin_is_enclosed(proof))
    shortest = exact_vector([entry / margin.gamma_squared for entry in proof.nearest], ROOM_IN_A_PROOF)
    return Markdown(
        f"These points can be separated by a line{'' if bias else ' through the origin'}. "
        f"The weights {shortest} give "
        rf"$ya \ge 1$ at every point, and no shorter weights do, so the widest margin is one over their "
        rf"length: $\gamma${EQUALS}{number(margin.gamma)}, with "
        rf"$1/\gamma^2${equals(1 / margin.gamma_squared)}. "
        f"The longest $x$ has the squared length $R^2${equals(margin.radius_squared)}. "
        "The number of updates is therefore at most "
        rf"$\lfloor (R/\gamma)^2 \rfloor${equals(margin.mistake_bound)}."
    )


def class_mixture(trace: Trace, proof: Certificate, label: int) -> list[tuple[Fraction, np.ndarray]]:
    """Shares and points of one class, whose average lies in the hulls of both classes."""
    # The bias's coordinate sums to zero, so each class holds half of the mixture.
    rows = zip(proof.mixture, trace.points, trace.labels, strict=True)
    return [(2 * share, np.array(point)) for share, point, y in rows if share and y == label]


def average(mixture: list[tuple[Fraction, np.ndarray]]) -> np.ndarray:
    return np.sum([share * point for share, point in mixture], axis=0)


def written_out(mixture: list[tuple[Fraction, np.ndarray]]) -> str:
    return " + ".join(f"{exact(share, ROOM_IN_A_PROOF)} × {exact_vector(point)}" for share, point in mixture)


def classes_overlap(trace: Trace, proof: Certificate) -> str:
    positive, negative = class_mixture(trace, proof, 1), class_mixture(trace, proof, -1)
    roles = [
        f"a weighted average of {kind} points, {written_out(mixture)}" if mixture[1:] else f"a {kind} point"
        for kind, mixture in (("positive", positive), ("negative", negative))
    ]
    place = exact_vector(average(positive), ROOM_IN_A_PROOF)
    return (
        f"For these points, no line at all separates the classes: {place} is "
        f"{roles[0]}, and also {roles[1]}. Each side of a line holds every average of its own points, so a "
        "separating line would have that place on both of its sides."
    )


def origin_is_enclosed(proof: Certificate) -> str:
    opening = "No line through the origin separates these points strictly."
    used = [i for i, share in enumerate(proof.mixture) if share]
    if len(used) == 1:
        return f"{opening} Point {used[0] + 1} is the origin, so its activation is 0 whatever the weights."
    mixture = [(proof.mixture[i], np.array(proof.signed[i])) for i in used]
    return (
        f"{opening} The vectors $yx$ of points {joined(i + 1 for i in used)} average to zero: "
        f"{written_out(mixture)} = {exact_vector(average(mixture))}. Whatever the weights, the same average "
        rf"of their values of $ya$ is then 0, so at least one of these points has $ya \le 0$."
    )
