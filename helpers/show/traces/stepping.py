"""Sliders that move a trace's picture, its caption and its table together."""

from typing import Any

from course_report.show.figures import axes
from course_report.show.running.output import in_build
from course_report.show.sliders import explore

from ...models.trace import Trace
from .pictures import POINT_KEY, plot_step, plot_update
from .plane import is_in_view
from .rows import rows_around
from .sentences import worked_step
from .steps import RULES, Runs, has_bias, update_times

MAX_STEPS = 1000  # on the slider, which then skips to the last
EARLY_UPDATES = 30
KEY = (
    f"{POINT_KEY} Left: the point visited is ringed. Where they cross the view, the boundary is solid, with "
    "its positive side shaded, and the one before an update is dotted. Right: the weights $(w_1, w_2)$ and "
    "any update, as arrows."
)


def clearest_update(trace: Trace) -> int:
    """An early update that turns the line, and keeps it in view if one does."""

    def merits(t: int) -> tuple[bool, int]:
        step = trace.steps[t]
        (u1, u2), (v1, v2) = step.before[-2:], step.after[-2:]
        return u1 * v2 != u2 * v1, sum(is_in_view(w, trace.points) for w in (step.before, step.after))

    return max(update_times(trace)[:EARLY_UPDATES], key=merits, default=0)


def explore_trace(runs: Runs, name: str) -> None:
    """One step in the plane and as arrows. Sliders choose the step, the rule at zero and the variant."""
    first_variant = next(iter(runs))
    first_rule = next(iter(runs[first_variant]))
    first_step = clearest_update(runs[first_variant][first_rule])

    def chosen(step: int, at_zero: str, variant: str = first_variant) -> tuple[Trace, int]:
        trace = runs[variant][at_zero]
        return trace, min(step, len(trace.steps) - 1)

    def draw(step: int = first_step, at_zero: str = first_rule, variant: str = first_variant) -> Any:
        trace, t = chosen(step, at_zero, variant)
        left, right = axes(2, height=2.3, width=5.4)
        plot_step(left, trace, t)
        plot_update(right, trace, t)
        left.set_title(f"step {t}; zero {RULES[at_zero]}")
        visit = trace.steps[t]
        right.set_title("the update" if visit.mistake or visit.after != visit.before else "no update")
        return left

    def caption(**sliders: Any) -> str:
        trace, t = chosen(**sliders)
        opening = f"One step {'with' if has_bias(trace) else 'without'} a bias."
        if t < sliders["step"]:
            opening += f" This trace ends at step {t}."
        return f"{opening} {worked_step(trace, t)} {KEY}"

    longest = max(len(trace.steps) for traces in runs.values() for trace in traces.values())
    steps = sorted({*range(min(longest, MAX_STEPS)), longest - 1})
    choices: dict[str, Any] = {"step": steps, "at_zero": list(runs[first_variant])}
    if len(runs) > 1:
        choices["variant"] = list(runs)
    # The report has the whole table already.
    rows = None if in_build() else lambda **sliders: rows_around(*chosen(**sliders))
    explore(draw, name, caption, rows, **choices)
