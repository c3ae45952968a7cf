"""A trace as a table, and the outcomes of several."""

from bisect import bisect
from typing import Any

import pandas as pd

from course_report.show.tables import html_table
from course_report.show.text import table

from ...models.trace import Trace
from .exact import SPACE, exact, exact_vector, signed
from .sentences import verdict
from .steps import RULES, Runs, input_at, update_times

MAX_ROWS, ROWS_UNDER_SLIDERS = 110, 10
LONG_ACTIVATION = 8  # characters


def wrappable(vector: Any) -> str:
    return exact_vector(vector).replace(SPACE, " ")


def rows_of(trace: Trace, times: range) -> dict[str, Any]:
    """`html_table`'s arguments for those steps. The numbers are text, which a browser sets at once."""
    updates, rows = update_times(trace), []
    for t in times:
        step = trace.steps[t]
        rows.append(
            {
                "pass": str(t // len(trace.points) + 1) if step.index == 0 or t == times[0] else "",
                "$t$": t,
                "$i$": step.index + 1,
                "$x_i$": wrappable(input_at(trace, step)),
                "$y_i$": signed(trace.labels[step.index]),
                "weights before": wrappable(step.before),
                "activation": exact(step.activation),
                "prediction": signed(step.prediction) if step.prediction else "0",
                "weights after": wrappable(step.after),
                "update": str(bisect(updates, t)) if step.mistake else "",
            }
        )
    new_passes = [row for row, t in enumerate(times) if row and trace.steps[t].index == 0]
    # With t as the index, a table that is too wide for the page repeats it where it continues.
    return {"rows": pd.DataFrame(rows).set_index("$t$"), "markdown": True, "ruled": new_passes}


def trace_table(trace: Trace, name: str, caption: str) -> None:
    """Every step, with the passes ruled off and the updates shaded."""
    times = range(min(len(trace.steps), MAX_ROWS))
    contents = rows_of(trace, times)
    caption += " Updates are shaded."
    if len(trace.steps) > MAX_ROWS:
        caption += f" Only the first {MAX_ROWS} of {len(trace.steps):,} steps are printed."
    if "≈" in contents["rows"].to_csv():
        caption += " Numbers marked ≈ are rounded only for printing."
    if contents["rows"]["activation"].str.len().max() > LONG_ACTIVATION:
        del contents["rows"]["update"]  # the shading says as much, and the page has no room for it
    table(name=name, caption=caption, shaded=[t for t in times if trace.steps[t].mistake], **contents)


def rows_around(trace: Trace, t: int) -> str:
    """HTML for the stretch of the table that holds step t, whose row is shaded."""
    whole_passes = ROWS_UNDER_SLIDERS - ROWS_UNDER_SLIDERS % len(trace.points)
    length = whole_passes or ROWS_UNDER_SLIDERS
    first = t - t % length
    times = range(first, min(first + length, len(trace.steps)))
    return html_table(shaded=[t - first], **rows_of(trace, times))


def convention_table(runs: Runs, name: str, caption: str) -> None:
    """The outcome of each variant under each rule for an activation of 0."""
    rules = next(iter(runs.values()))
    rows = [
        {"activation 0": RULES[rule], **{variant: verdict(traces[rule]) for variant, traces in runs.items()}}
        for rule in rules
    ]
    table(rows, name, caption)
