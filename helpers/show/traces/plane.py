"""Labelled points and boundaries in the plane. Lines are cut to the view exactly, so any scale will do."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

MAX_NUMBERED = 12
REACH_OF_FEW, REACH_OF_MANY = 0.8, 0.56  # from the middle of the view to its edge, in widths of the data
FINEST_VIEW = 1e-9  # as a share of its distance from the origin, so that floats can still divide it
SMALLEST_ORDINARY, LARGEST_ORDINARY = 0.1, 1000  # views whose ticks are short in decimals
TOUCHING = 0.03  # points that are this close, in widths of the view, share one label
Place = tuple[float, float]
View = tuple[tuple[float, float], tuple[float, float]]


def view_around(points: Any) -> View:
    """The limits of a square view, as (left, right) and (bottom, top)."""
    places = np.array(points, dtype=float)
    low, high = places.min(axis=0), places.max(axis=0)
    middle, width = low / 2 + high / 2, (high - low).max()
    distance = np.abs(middle).max()
    reach = (REACH_OF_FEW if len(places) <= MAX_NUMBERED else REACH_OF_MANY) * width
    reach = max(reach, FINEST_VIEW * distance) if width else distance or 1
    return (middle[0] - reach, middle[0] + reach), (middle[1] - reach, middle[1] + reach)


def tick_label(value: float, _: int) -> str:
    text = np.format_float_scientific(value, precision=11, trim="-", exp_digits=1) if value else "0"
    return text.replace("+", "").replace("-", "−")


def frame(ax: Any, points: Any) -> None:
    across, up = view_around(points)
    ax.set(xlim=across, ylim=up, aspect="equal", xlabel="first coordinate", ylabel="second coordinate")
    is_ordinary = across[1] - across[0] > SMALLEST_ORDINARY and np.abs([across, up]).max() < LARGEST_ORDINARY
    ax.locator_params(nbins=5 if is_ordinary else 2, steps=[1, 2, 5, 10])
    # Matplotlib's own power of ten stands in a corner, where it would run into a small panel's labels.
    for axis in () if is_ordinary else (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(tick_label)


def plot_points(ax: Any, points: Any, labels: Any) -> None:
    """Positive points are blue discs and negative ones orange squares. A few points are numbered."""
    X, y = np.array(points, dtype=float), np.array(labels)
    few = len(X) <= MAX_NUMBERED
    size = 5.5 if few else 3.5
    # The discs go on top, so that a square at the same place still shows its corners.
    ax.plot(*X[y < 0].T, "s", color="C1", markersize=size, zorder=3)
    ax.plot(*X[y > 0].T, "o", color="C0", markersize=size, zorder=3)
    frame(ax, X)
    numbers, touching = defaultdict(list), TOUCHING * np.ptp(ax.get_xlim())
    for i, place in enumerate(X if few else []):
        first_nearby = np.flatnonzero(np.abs(X - place).max(axis=1) < touching)[0]
        numbers[tuple(X[first_nearby])].append(str(i + 1))
    for place, together in numbers.items():
        box = {"facecolor": "white", "boxstyle": "round,pad=0.12", "linewidth": 0}
        style = {"fontsize": 9, "bbox": box, "zorder": 2.5}  # over the lines, under the points
        ax.annotate(", ".join(together), place, (5, 5), textcoords="offset points", **style)


def cut(view: View, weights: Sequence[Any]) -> tuple[list[Place], list[Place]]:
    """The corners of the view's positive part, and the ends of the boundary if it crosses the view."""
    b, w1, w2 = [Fraction(0), *map(Fraction, np.array(weights).tolist())][-3:]
    (left, right), (bottom, top) = (map(Fraction, limits) for limits in view)
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    scores = [b + w1 * x1 + w2 * x2 for x1, x2 in corners]
    positive, ends = [], []
    for k in range(len(corners)):
        (p, q), (at_p, at_q) = (corners[k - 1], corners[k]), (scores[k - 1], scores[k])
        if (at_p > 0) != (at_q > 0):
            share = at_p / (at_p - at_q)
            ends.append((float(p[0] + share * (q[0] - p[0])), float(p[1] + share * (q[1] - p[1]))))
            positive.append(ends[-1])
        if at_q > 0:
            positive.append((float(q[0]), float(q[1])))
    return positive, ends if min(scores) < 0 else []


def is_in_view(weights: Sequence[Any], points: Any) -> bool:
    return bool(cut(view_around(points), weights)[1])


def plot_line(ax: Any, weights: Sequence[Any], shade: bool = True, style: str = "solid") -> bool:
    """The boundary of (b, w₁, w₂) or (w₁, w₂), with its positive side shaded. Tells whether it is in view."""
    positive, ends = cut((ax.get_xlim(), ax.get_ylim()), weights)
    if shade and positive:
        ax.fill(*np.transpose(positive), color="C0", alpha=0.12, linewidth=0)
    if ends:
        ax.plot(*np.transpose(ends), color="black", linewidth=1.1, linestyle=style)
    return bool(ends)


def plot_dotted(ax: Any, many_weights: Iterable[Sequence[Any]]) -> bool:
    """Each distinct boundary once. Tells whether any is in view."""
    shown = [plot_line(ax, w, shade=False, style="dotted") for w in dict.fromkeys(map(tuple, many_weights))]
    return any(shown)
