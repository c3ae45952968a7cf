"""A trace's sentences, tables and figures, read back and checked by arithmetic of their own."""

import gc
import re
import warnings
from fractions import Fraction

import ipywidgets
import numpy as np
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

import helpers as h
from course_report.show.figures import rendered
from helpers import show
from helpers.models.trace import Step, Trace
from helpers.show.traces.exact import exact, exact_vector
from helpers.show.traces.pictures import plot_update

HANDOUT = [[-1, 1], [-1, -1], [0.5, 0.5], [1, -1], [0.5, -1]], [1, -1, 1, 1, -1]
RULES = ["mistake", "positive", "negative"]
AWKWARD = {
    "exclusive or": ([[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, -1, -1]),
    "one place": ([[0, 0], [0, 0]], [1, -1]),
    "thirds": ([[1 / 3, 1], [1, "2/7"], [1, "2/7"]], [1, -1, -1]),
    "huge": ([[1e200, 2e200], [3e200, -1e200]], [1, -1]),
    "tiny": ([[1e-200, 0], [2e-200, 0]], [1, -1]),
    "far away": ([[10**17, 10**17], [10**17 + 1, 10**17]], [1, -1]),
    "many": (np.random.default_rng(0).normal(size=(100, 2)), [1, -1] * 50),
}
COORDINATE = st.integers(-6, 6).map(lambda halves: Fraction(halves, 2))
DATA = st.lists(st.tuples(COORDINATE, COORDINATE), min_size=2, max_size=6).map(
    lambda points: (points, [(-1) ** i for i in range(len(points))])
)
NUMBER = r"−?[\d./]+"
VECTOR = rf"\({NUMBER}(?:,\s{NUMBER})+\)"


def read(text):
    """A printed number or vector."""
    if text.startswith("("):
        return np.array([read(entry) for entry in re.findall(NUMBER, text)])
    digits, _, power = text.strip("≈").replace("−", "-").partition("×10")
    return Fraction(digits) * Fraction(10) ** int(
        power.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")) or 0
    )


def mixture_in(text):
    return [(read(share), read(point)) for share, point in re.findall(rf"({NUMBER})\s×\s({VECTOR})", text)]


def table_rows(page):
    return [
        (row, [cell.get_text() for cell in row(["th", "td"])])
        for row in BeautifulSoup(page, "html5lib").tbody("tr")
    ]


@given(st.fractions(), st.integers(-400, 400) | st.just(0))
def test_a_printed_number_is_exact_unless_it_is_marked(fraction, power):
    value = fraction * Fraction(10) ** power
    text = exact(value)
    assert (read(text) == value) == ("≈" not in text)
    assert abs(read(text) - value) <= abs(value) / 2000 and len(text) <= 16


def test_short_numbers_read_as_a_person_writes_them():
    values = [Fraction(5, 2), Fraction(-37, 100), Fraction(1, 3), 0, 1200]
    assert list(map(exact, values)) == ["2.5", "−0.37", "1/3", "0", "1200"]


def test_a_vector_has_one_notation():
    def vector(text):
        return " ".join(exact_vector(map(Fraction, text.split())).split())

    assert vector("1/10 1/10 1/5") == "(0.1, 0.1, 0.2)"
    assert vector("1/10 -1/3 2") == "(1/10, −1/3, 2)"


def test_verdicts_on_the_handouts_points():
    def verdict(**options):
        return " ".join(show.verdict(h.trace_perceptron(*HANDOUT, **options)).split())

    assert verdict() == "converges to (1, 2.5, 3) after 17 updates"
    assert verdict(bias=False) == "cycles for ever, since pass 3 starts from (1, 1), as pass 2 did"
    assert verdict(bias=False, at_zero="positive").endswith(
        "1 update, with points 1 and 4 exactly on the line"
    )
    assert verdict(max_passes=2) == "has neither converged nor completed a cycle after 2 passes"


@given(DATA, st.booleans())
def test_the_printed_proof_holds_either_way(data, bias):
    points, labels = data
    text = show.separation(h.trace_perceptron(points, labels, bias, max_passes=1))
    signed = [y * np.array([1, *x] if bias else x) for x, y in zip(points, labels, strict=True)]
    if text.startswith("These points can be separated"):
        w = read(re.search(VECTOR, text)[0])
        assert min(w @ z for z in signed) == 1
        assert read(text.split()[-1][:-1]) == max(z @ z for z in signed) * (w @ w) // 1
    elif bias:
        place = read(re.search(VECTOR, text)[0])
        for label, half in zip((1, -1), text.split("and also"), strict=True):
            mixture = mixture_in(half) or [(1, place)]
            assert all((tuple(point), label) in zip(points, labels, strict=True) for _, point in mixture)
            assert sum(share for share, _ in mixture) == 1
            assert all(sum(share * point for share, point in mixture) == place)
    elif mixture := mixture_in(text):
        assert all(share > 0 and tuple(z) in map(tuple, signed) for share, z in mixture)
        assert not any(sum(share * z for share, z in mixture))
    else:
        assert points[int(re.search(r"Point (\d) is the origin", text)[1]) - 1] == (0, 0)


def test_each_printed_row_follows_from_the_one_above(shown):
    show.trace_table(h.trace_perceptron(*HANDOUT), "trace", "A trace.")
    w, updates = np.zeros(3, int), 0
    for t, (row, cells) in enumerate(table_rows(shown[-1]["text/html"])):
        _, _, i, x, y, before, activation, prediction, after, update = cells
        assert list(read(x)) == [1, *HANDOUT[0][t % 5]] and int(i) == t % 5 + 1
        assert all(read(before) == w) and read(activation) == w @ read(x)
        mistake = read(y) * read(activation) <= 0
        w, updates = w + mistake * read(y) * read(x), updates + mistake
        assert all(read(after) == w) and (prediction != y) == mistake and update == str(updates) * mistake
        assert ("background" in row.get("style", "")) == mistake
        assert ("border-top" in row.get("style", "")) == (t > 0 and t % 5 == 0)
    assert updates == 17


def test_a_long_table_says_that_it_is_cut_and_rounded(shown):
    show.trace_table(h.trace_perceptron(*AWKWARD["many"], max_passes=2), "trace", "A trace.")
    assert "first 110 of 200 steps" in shown[0]["text/markdown"] and "rounded" in shown[0]["text/markdown"]
    assert len(table_rows(shown[1]["text/html"])) == 110


def test_the_shading_is_the_positive_side():
    random, ax = np.random.default_rng(0), show.axes()
    show.plot_points(ax, *HANDOUT)
    for weights in [(0, 0, 0), (1, 0, 0), (0, 1, 1), *random.integers(-4, 5, (30, 3))]:
        earlier, places = len(ax.patches), random.uniform(-1.5, 1.3, (200, 2))
        in_view = show.plot_line(ax, weights)
        shaded = np.zeros(len(places), bool)
        for patch in ax.patches[earlier:]:
            shaded |= Path(patch.get_xy()).contains_points(places)
        assert list(shaded) == list(weights[0] + places @ weights[1:] > 0)
        assert in_view or len(set(shaded)) == 1


def test_points_that_touch_share_one_label():
    ax = show.axes()
    show.plot_points(ax, [[1e9, 1e9], [3e9, 5], [1e9 + 1, 1e9]], [1, -1, -1])
    assert [text.get_text() for text in ax.texts] == ["1, 3", "2"]


def test_the_bounds_trap_the_weights_and_cross_at_the_mistake_bound():
    trace, margin, ax = h.trace_perceptron(*HANDOUT), h.best_margin(*HANDOUT), show.axes()
    show.plot_bound(ax, trace)
    length, along, upper, lower, crossing = (10 ** line.get_xydata() for line in ax.lines)
    weights = np.array([step.after for step in trace.steps if step.mistake], float)
    assert length[:, 1] == pytest.approx(np.linalg.norm(weights, axis=1))
    assert along[:, 1] == pytest.approx(weights @ margin.direction)
    assert upper[:, 1] == pytest.approx(margin.radius * np.sqrt(upper[:, 0]))
    assert lower[:, 1] == pytest.approx(margin.gamma * lower[:, 0])
    assert crossing[0, 0] == pytest.approx((margin.radius / margin.gamma) ** 2)
    with pytest.raises(ValueError, match="do not overlap"):
        show.plot_overlap(ax, trace)
    with pytest.raises(ValueError, match="no mistake bound"):
        show.plot_bound(ax, h.trace_perceptron(*HANDOUT, bias=False))


@pytest.mark.slow
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_points_are_drawn_in_view_without_a_warning(name, shown):
    gc.collect()  # or an earlier test's unclosed event loop may warn in here
    with warnings.catch_warnings(action="error"):
        trace, (left, right) = h.trace_perceptron(*AWKWARD[name], max_passes=20), show.axes(2)
        show.plot_ending(left, trace)
        (show.plot_bound if h.best_margin(*AWKWARD[name]) else show.plot_overlap)(right, trace)
        rendered(left.figure, "png")
        show.explore_trace({"with a bias": {"mistake": trace}}, "step")
    assert all(left.viewLim.fully_contains(*point) for point in np.array(trace.points, float))
    assert not re.search(r"\b(nan|inf)\b|∞", shown[-1]["text/markdown"])


def test_the_sliders_move_the_picture_the_caption_and_the_row(shown):
    runs = {
        variant: {rule: h.trace_perceptron(*HANDOUT, bias, rule) for rule in RULES}
        for variant, bias in [("without", False), ("with", True)]
    }
    show.explore_trace(runs, "step")
    widgets = ipywidgets.widgets.widget._instances
    views = [output["application/vnd.jupyter.widget-view+json"]["model_id"] for output in shown[-3:]]
    controls, words, rows = (widgets[view] for view in views)
    step, rule, variant, picture = controls.children
    pictures = set()
    for slider, value, t in [
        (variant, "with", None),
        (step, 23, 23),
        (rule, "positive", 23),
        (variant, "without", 9),
    ]:
        slider.value, t = value, step.value if t is None else t
        pictures.add(bytes(picture.value))
        [cells] = [cells for row, cells in table_rows(rows.value) if "background" in row.get("style", "")]
        assert int(cells[0]) == t
        assert " ".join(f"At step {t} the weights are {cells[5]}".split()) in " ".join(words.value.split())
        assert tuple(read(cells[8])) == runs[variant.value][rule.value].steps[t].after
    assert len(pictures) == 4 and "This trace ends at step 9" in words.value


def traced(new_weights, passes=30):
    """The handout's points under another rule, which gives new weights or None."""
    points = [tuple(map(Fraction, point)) for point in HANDOUT[0]]
    w, steps, starts = np.full(3, Fraction(0)), [], []
    while len(starts) < passes and tuple(w) not in starts:
        starts.append(tuple(w))
        for i, (point, y) in enumerate(zip(points, HANDOUT[1], strict=True)):
            x, before = np.array([1, *point]), w
            changed = new_weights(before, x, y)
            w = before if changed is None else changed
            steps.append(
                Step(i, tuple(before), before @ x, np.sign(before @ x), tuple(w), changed is not None)
            )
    if not any(step.mistake for step in steps[-5:]):
        return Trace(points, HANDOUT[1], steps, "converges")
    if tuple(w) in starts:
        return Trace(points, HANDOUT[1], steps, "cycles", starts.index(tuple(w)) + 1)
    return Trace(points, HANDOUT[1], steps, "unfinished")


EDITS = {
    "doubled": lambda w, x, y: w + 2 * y * x if y * (w @ x) <= 0 else None,
    "a third": lambda w, x, y: w + y * x / Fraction(3) if y * (w @ x) <= 0 else None,
    "margin": lambda w, x, y: w + y * x if y * (w @ x) <= 3 else None,
    "wrong sign": lambda w, x, y: w - y * x if y * (w @ x) <= 0 else None,
    "decay": lambda w, x, y: w / 2 + y * x if y * (w @ x) <= 0 else None,
    "positive points only": lambda w, x, y: w + x if y > 0 and w @ x <= 0 else None,
    "never": lambda w, x, y: None,
}


@pytest.mark.parametrize("edit", EDITS)
def test_what_is_said_of_an_edited_rule_is_true(edit):
    trace = traced(EDITS[edit], passes=4 if edit == "decay" else 30)
    for t, step in enumerate(trace.steps):
        text = show.worked_step(trace, t)
        assert ("That is right" in text) == (step.prediction == trace.labels[step.index])
        assert ("weights stay" in text) == (step.after == step.before)
        if step.mistake and "≈" not in text:
            pattern = rf"({VECTOR}) ([+−]) (?:\(?({NUMBER})\)?\s×\s)?({VECTOR}) = ({VECTOR})"
            before, sign, times, term, after = re.search(pattern, text).groups()
            total = read(before) + read(sign + (times or "1")) * read(term)
            assert tuple(total) == tuple(read(after)) == step.after
    separates = all(y * np.dot(trace.weights, [1, *x]) > 0 for x, y in zip(*HANDOUT, strict=True))
    assert show.verdict(trace).startswith("converges") == (separates and trace.outcome == "converges")
    applies = edit in ("positive points only", "never")
    assert ("at most" in show.separation(trace)) == applies
    show.plot_bound(ax := show.axes(), trace)
    assert any(line.get_linestyle() == "--" for line in ax.lines) == applies


def test_a_doubled_update_is_written_and_drawn_as_one():
    trace, ax = traced(EDITS["doubled"]), show.axes()
    words = " ".join(show.worked_step(trace, 0).split())
    assert words.endswith("add 2 times the point: (0, 0, 0) + 2 × (1, −1, 1) = (2, −2, 2).")
    plot_update(ax, trace, 0)
    assert "yx" not in str(ax.get_legend_handles_labels()[1]) and ax.texts[-1].xy == pytest.approx((-2, 2))
