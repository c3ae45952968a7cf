"""A trace's steps, its end, and the reason for that end, as pictures."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba

from course_report.show.figures import PAGE_WIDTH, axes, figure

from ...models.margin import separability
from ...models.trace import Trace
from .plane import frame, plot_dotted, plot_line, plot_points
from .sentences import average, class_mixture
from .steps import adds_yx, bound_applies, has_bias

MAX_DOTTED = 30
PANEL_WIDTH = 2.3  # inches
POINT_KEY = "Discs are positive and squares negative."


def note_no_line(ax: Any) -> None:
    ax.text(0.5, 0.02, "no line in view", transform=ax.transAxes, ha="center", va="bottom", fontsize=8)


def plot_step(ax: Any, trace: Trace, t: int) -> None:
    """The boundary after step t, and dotted before it, with the visited point ringed."""
    step = trace.steps[t]
    plot_points(ax, trace.points, trace.labels)
    was_in_view = step.after != step.before and plot_dotted(ax, [step.before])
    if not plot_line(ax, step.after) and not was_in_view:
        note_no_line(ax)
    ax.plot(*map(float, trace.points[step.index]), "o", markersize=12, fillstyle="none", color="black")


def plot_update(ax: Any, trace: Trace, t: int) -> None:
    """The weights of step t, their change and the sum, as arrows without the bias."""
    step = trace.steps[t]
    origin, before, after = np.array([(0, 0), step.before[-2:], step.after[-2:]], dtype=float)
    arrows = [("$w$", origin, before, "C7")]
    if step.mistake or step.after != step.before:
        added = "yx" if adds_yx(trace, step) else r"\Delta w"
        arrows += [(f"${added}$", before, after, "C2"), (f"$w + {added}$", origin, after, "black")]
    for label, tail, tip, colour in arrows:
        style = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0, "linewidth": 1.4}
        if np.any(tail != tip):
            ax.annotate("", tip, tail, arrowprops=style)
        ax.plot([], color=colour, label=label)
    ax.plot(0, 0, ".", color="black")
    frame(ax, np.array([origin, before, after]))
    ax.set(xlabel="$w_1$", ylabel="$w_2$")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1.2)


def plot_ending(ax: Any, trace: Trace) -> None:
    """The final boundary. A run without one gets, dotted, boundaries of its cycle or its last pass."""
    plot_points(ax, trace.points, trace.labels)
    if trace.outcome == "converges":
        in_view = plot_line(ax, trace.weights)
    else:
        last_steps = trace.steps[((trace.cycle_start or trace.passes) - 1) * len(trace.points) :]
        in_view = plot_dotted(ax, [step.after for step in last_steps if step.mistake][-MAX_DOTTED:])
    if not in_view:
        note_no_line(ax)


def endings(traces: dict[str, Trace], name: str, caption: str) -> None:
    """A figure of how each run ends, under the given titles."""
    width = min(PAGE_WIDTH, PANEL_WIDTH * len(traces))
    panels = axes(len(traces), height=width / len(traces), width=width, squeeze=False)[0]
    for ax, (title, trace) in zip(panels, traces.items(), strict=True):
        plot_ending(ax, trace)
        ax.set_title(title)
    keys = {
        "converges": "A solid line is a final boundary, with its positive side shaded.",
        "cycles": "A run that cycles has no final boundary; those of its cycle are dotted.",
        "unfinished": "An unfinished run shows, dotted, boundaries from its last pass.",
    }
    outcomes = {trace.outcome for trace in traces.values()}
    figure(panels, name, " ".join([caption, POINT_KEY, *(keys[key] for key in keys if key in outcomes)]))


def plot_overlap(ax: Any, trace: Trace) -> None:
    """Why no line separates the points: a cross where the convex hulls of the two classes meet."""
    proof = separability(trace.points, trace.labels)
    if proof.separable:
        raise ValueError("A line separates these points, so their classes do not overlap.")
    plot_points(ax, trace.points, trace.labels)
    for label, colour in ((1, "C0"), (-1, "C1")):
        mixture = class_mixture(trace, proof, label)
        corners = np.array([point for _, point in mixture], dtype=float)
        ax.fill(*corners.T, facecolor=to_rgba(colour, 0.12), edgecolor=colour, linewidth=1.4)
    ax.plot(*average(mixture).astype(float), "x", color="black", markersize=8, zorder=4)


def log_root(square: Fraction) -> float:
    """log₁₀ of the square root, also of a number too large for a float. NaN leaves a gap in a curve."""
    if square <= 0:
        return math.nan
    return (math.log10(square.numerator) - math.log10(square.denominator)) / 2


def plot_bound(ax: Any, trace: Trace) -> None:
    """The convergence proof: kγ ≤ uᵀw ≤ ‖w‖ ≤ R√k after k updates, up to where the two bounds cross."""
    proof = separability(trace.points, trace.labels, has_bias(trace))
    if not proof.separable:
        raise ValueError("No line separates these points, so there is no mistake bound.")
    v = np.array(proof.nearest)  # γu
    gamma, radius = log_root(v @ v), log_root(max(z @ z for z in np.array(proof.signed)))
    weights = [np.array(step.after) for step in trace.steps if step.mistake]
    k, crossing = np.log10(np.arange(1, len(weights) + 1)), 2 * (radius - gamma)
    ends = np.array([0, max(1, 1.1 * crossing)])
    ax.plot(k, [log_root(w @ w) for w in weights], ".-", color="C0", label=r"$\Vert w \Vert$")
    along = [log_root(v @ w * abs(v @ w)) - gamma for w in weights]
    ax.plot(k, along, ".-", color="C1", label=r"$u^\top w$")
    if bound_applies(trace):
        ax.plot(ends, radius + ends / 2, "--", color="C0", label=r"$R\sqrt{k}$")
        ax.plot(ends, gamma + ends, "--", color="C1", label=r"$k\gamma$")
        ax.plot(crossing, gamma + crossing, "o", color="black")
    else:
        ax.set_title("no bounds: they assume the standard update rule")
    low, high = ax.get_ylim()
    ax.set(xlabel="updates $k$", ylabel="length", ylim=(math.floor(low), math.ceil(high)))
    for axis in (ax.xaxis, ax.yaxis):
        axis.get_major_locator().set_params(nbins=5, integer=True, min_n_ticks=1)
        axis.set_major_formatter(lambda power, _: f"$10^{{{round(power)}}}$")
    ax.legend(loc="lower right", ncols=2, columnspacing=1, handlelength=1.6)
