"""What can be said of a trace, whatever its points."""

from fractions import Fraction

import numpy as np

from course_report.show.markup import Markdown
from course_report.show.wording import joined, number, plural

from ...models.margin import Certificate, best_margin, separability
from ...models.trace import Step, Trace
from .exact import EQUALS, TIMES, alike, equals, exact, exact_vector, signed
from .steps import bound_applies, change, has_bias, input_at

MAX_NAMED = 5  # points
ROOM_IN_A_PROOF = 24  # characters for a number, since a rounded one proves nothing


def verdict(trace: Trace) -> Markdown:
    """A phrase that follows "the perceptron"."""
    weights, last_pass = exact_vector(trace.weights), trace.steps[-len(trace.points) :]
    if trace.outcome == "cycles":
        repeat = f"pass {trace.passes + 1} starts from {weights}, as pass {trace.cycle_start} did"
        # An edited rule may depend on more than the weights, on chance for instance.
        return Markdown(f"cycles for ever, since {repeat}" if bound_applies(trace) else f"cycles: {repeat}")
    if trace.outcome == "unfinished":
        return Markdown(f"has neither converged nor completed a cycle after {plural(trace.passes, 'pass')}")
    ending = f"{weights} after {plural(trace.updates, 'update')}"
    if wrong := [step.index + 1 for step in last_pass if step.prediction != trace.labels[step.index]]:
        return Markdown(f"stops at {ending}, with {named(wrong)} misclassified")
    if any(step.after != step.before for step in last_pass):
        return Markdown(f"stops at {ending}, with the weights still changing")
    if tied := points_on_line(trace):
        ending += f", with {named(tied)} exactly on the line"
    return Markdown(f"converges to {ending}")


def points_on_line(trace: Trace) -> list[int]:
    """The numbers, from 1, of the points on the final boundary. Only a run that stops has one."""
    last_pass = trace.steps[-len(trace.points) :] if trace.outcome == "converges" else []
    return [step.index + 1 for step in last_pass if step.activation == 0]


def named(points: list[int]) -> str:
    if len(points) > MAX_NAMED:
        return plural(len(points), "point")
    return f"point {points[0]}" if len(points) == 1 else f"points {joined(points)}"


def worked_step(trace: Trace, t: int) -> Markdown:
    """The arithmetic of one row of the table, in words."""
    step = trace.steps[t]
    x, label, activation = input_at(trace, step), trace.labels[step.index], exact(step.activation)
    if x @ step.before == step.activation:
        products = (f"{factor(w)}{TIMES}{factor(entry)}" for w, entry in zip(step.before, x, strict=True))
        activation = " + ".join(products) + equals(step.activation)
    is_right = step.prediction == label
    if step.mistake or step.after != step.before:
        result = f"That is {'right, but' if is_right else 'a mistake, so'} we {update(step, x, label)}"
    else:
        result = (
            "That is right, so the weights stay" if is_right else "That is a mistake, but the weights stay"
        )
    return Markdown(
        f"At step {t} the weights are {exact_vector(step.before)}, and point {step.index + 1} is "
        f"{exact_vector(x)} with the label {signed(label)}. The activation is {activation}, which predicts "
        f"{signed(step.prediction) if step.prediction else 'neither class'}. {result}."
    )


def update(step: Step, x: np.ndarray, label: int) -> str:
    """The recorded change, as a multiple of the point if it is one."""
    multiple = change(step) @ x / (x @ x) if any(x) else label
    verb, sign = ("add", "+") if multiple > 0 else ("subtract", "−")
    action, term = f"{verb} the point", f"{sign} {exact_vector(x)}"
    if not multiple or any(change(step) != multiple * x):
        action, term = "update the weights", f"+ {exact_vector(change(step))}"
    elif abs(multiple) != 1:
        action = f"{verb} {exact(abs(multiple))} times the point"
        term = f"{sign} {factor(abs(multiple))}{TIMES}{exact_vector(x)}"
    return f"{action}: {exact_vector(step.before)} {term} = {exact_vector(step.after)}"


def factor(value: Fraction | int) -> str:
    text = exact(value)
    return text if text.replace(".", "").isdecimal() else f"({text})"


def separation(trace: Trace) -> Markdown:
    """Whether a line separates the trace's points, with a proof that a reader can check by hand."""
    bias = has_bias(trace)
    proof = separability(trace.points, trace.labels, bias)
    if not (margin := best_margin(trace.points, trace.labels, bias)):
        return Markdown(classes_overlap(trace, proof) if bias else origin_is_enclosed(proof))
    shortest = exact_vector([entry / margin.gamma_squared for entry in proof.nearest], ROOM_IN_A_PROOF)
    bound = rf"$\lfloor (R/\gamma)^2 \rfloor${equals(margin.mistake_bound)}"
    conclusion = f"The number of updates is therefore at most {bound}."
    if not bound_applies(trace):
        conclusion = (
            f"The mistake bound {bound} assumes the standard update rule, which this run does not follow."
        )
    return Markdown(
        f"These points can be separated by a line{'' if bias else ' through the origin'}. "
        f"The weights {shortest} give "
        rf"$ya \ge 1$ at every point, and no shorter weights do, so the widest margin is one over their "
        rf"length: $\gamma${EQUALS}{number(margin.gamma)}, with "
        rf"$1/\gamma^2${equals(1 / margin.gamma_squared)}. "
        f"The longest $x$ has the squared length $R^2${equals(margin.radius_squared)}. {conclusion}"
    )


def class_mixture(trace: Trace, proof: Certificate, label: int) -> list[tuple[Fraction, np.ndarray]]:
    """Shares and points of one class, whose average lies in the hulls of both classes."""
    # The bias's coordinate sums to zero, so each class holds half of the mixture.
    rows = zip(proof.mixture, trace.points, trace.labels, strict=True)
    return [(2 * share, np.array(point)) for share, point, y in rows if share and y == label]


def average(mixture: list[tuple[Fraction, np.ndarray]]) -> np.ndarray:
    return np.sum([share * point for share, point in mixture], axis=0)


def written_out(mixture: list[tuple[Fraction, np.ndarray]]) -> str:
    shares, points = zip(*mixture, strict=True)
    terms = zip(alike(shares, ROOM_IN_A_PROOF), map(exact_vector, points), strict=True)
    return " + ".join(f"{share} × {point}" for share, point in terms)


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
