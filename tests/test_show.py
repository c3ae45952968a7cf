"""What notebooks display, read back as a browser would read it."""

import math
import re
import shutil
import sys
from fractions import Fraction
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
import sympy as sp
from bs4 import BeautifulSoup
from exporting import export
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from nbformat.v4 import new_code_cell, new_output
from support import BIN, NOTEBOOKS, code_cells, open_pdf, pdf_text, run, write_notebook

from course_report.lab.save import prepare_for_reading
from course_report.protocol import OUTPUT_VARIABLE, WIDGET_VIEW, is_out_of_date
from course_report.show.fields import filled
from course_report.show.magics import Prose
from course_report.show.running.refusals import Brief
from helpers import show

TEXT = st.lists(st.sampled_from([*"ab |*_`$\\<>&[]()#!{}~-+.:/é", "<b>", "&amp;", "<<1>>"]), min_size=1).map(
    "".join
)


def rendered(markdown):
    return BeautifulSoup(MarkdownIt().render(markdown), "html5lib")


def cells(rows, **options):
    page = BeautifulSoup(show.html_table(rows, **options), "html5lib")
    return [[cell.get_text() for cell in row(["th", "td"])] for row in page("tr")]


def test_a_table_keeps_its_index_and_all_its_levels():
    frame = pd.DataFrame({"kind": list("aab"), "x": [1.0, 2.0, 4.0], "y": [1, 2, 3]})
    assert [row[0] for row in cells(frame.describe())[1:]] == list(frame.describe().index)
    assert cells(frame.groupby("kind").agg({"x": ["min", "mean"], "y": "sum"})) == [
        ["", "x", "y"],
        ["kind", "min", "mean", "sum"],
        ["a", "1", "1.5", "3"],
        ["b", "4", "4.0", "3"],
    ]
    assert cells(frame.set_index(["kind", "y"]).x)[2] == ["a", "2", "2"]
    assert cells(frame[frame.x > 1])[1][0] == "1" and cells(frame)[0] == ["kind", "x", "y"]
    assert cells(pd.DataFrame([[1, 2]], columns=["a", "a"])) == [["a", "a"], ["1", "2"]]
    assert cells(frame[:0]) == [["kind", "x", "y"]]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([0.1 + 0.05, 0.2], ["0.15", "0.20"]),
        (np.float32([0.1, 0.25]), ["0.10", "0.25"]),
        ([1998, 2007], ["1998", "2007"]),
        ([2**62 + 1, -5], ["4,611,686,018,427,387,905", "−5"]),
        ([1.5e-12, 3.0], ["1.5\u00a0×\u00a010⁻¹²", "3"]),
        ([np.nan, -np.inf, 1 / 3], ["—", "−∞", "0.3333"]),
        ([True, False], ["True", "False"]),
        ([Fraction(1, 3), None, [1, 2]], ["1/3", "—", "[1, 2]"]),
        (pd.to_datetime(["2020-03-01", None]), ["2020-03-01", "—"]),
        (pd.array([1, None], "Int64"), ["1", "—"]),
    ],
)
def test_a_table_formats_its_numbers(column, expected):
    assert [row[0] for row in cells({"x": column})[1:]] == expected


@given(st.lists(st.floats(-1e15, 1e15, allow_subnormal=False), min_size=1, max_size=5))
def test_every_number_in_a_table_keeps_three_digits(values):
    signs = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")
    for value, [text] in zip(values, cells({"x": values})[1:], strict=True):
        has_power = any(digit in text for digit in "⁰¹²³⁴⁵⁶⁷⁸⁹")
        if has_power and "×" not in text:
            text = text.replace("10", "1\u00a0×\u00a010", 1)
        read = float(text.translate(signs).replace("\u00a0×\u00a010", "e"))
        assert math.isclose(read, value, rel_tol=1e-3)


@given(TEXT)
def test_users_text_stays_text_in_a_table(text):
    frame = pd.DataFrame({text: [text]}, index=[text])
    assert cells(frame) == [["", text], [text, text]]
    page = BeautifulSoup(show.html_table(frame), "html5lib")
    assert all(len(string) == 1 for string in page.strings if "$" in string or "\\" in string)


def test_markdown_cells_keep_their_formulas():
    page = show.html_table({"$P(y|x)$": ["**a** $x_i * y_j * z < 1$"]}, markdown=True, shaded=[0])
    assert "$P(y|x)$" in page and "<strong>a</strong> $x_i * y_j * z &lt; 1$" in page
    assert "background-color" in page


@given(TEXT)
def test_users_text_stays_text_in_a_sentence(text):
    page = rendered(filled("It is <<name>> here.", {"name": text}))
    assert page.get_text().split() == f"It is {text} here.".split()


def test_fields_leave_tex_alone():
    names = {"a": -0.5, "n": 12000, "v": [1, 2, 3], "show": show}
    template = (
        r"$\frac{<<a>>}{x^{2}}$, <<n>>, <<a:+.1%>>, <<sum(v[1:])>>, <<show.joined(v)>>, $n << d$, $m >> k$"
    )
    assert (
        filled(template, names) == r"$\frac{-0.5}{x^{2}}$, 12,000, −50.0%, 5, 1, 2 and 3, $n << d$, $m >> k$"
    )


@pytest.mark.parametrize(
    ("field", "tex"),
    [
        ("0.25:.1%", r"25.0\%"),
        ("show.percent(0.25)", r"25.00\%"),
        ("-2.5e-7", r"-2.5 \times {10^{-7}}"),
        ("1234567", "1{,}234{,}567"),
        ("show.matrix([[0.5]], '.0%')", r"\left(\begin{array}{r} 50\% \end{array}\right)"),
        ("'a$%_'", r"a\$\%\_"),
    ],
)
def test_a_field_in_a_formula_is_tex(field, tex):
    assert filled(f"<<'$'>> $x = <<{field}>>$", {"show": show}) == f"{show.plain('$')} $x = {tex}$"


@pytest.mark.parametrize(
    ("template", "tex"),
    [
        ("2^<<n>> + x_ <<'ab'>> + 10^<<b>> + 2^{<<n>>}", "2^{12} + x_ {ab} + 10^{-3} + 2^{12}"),
        (r"\sqrt<<n>> + \frac<<n>><<b>>", r"\sqrt{12} + \frac{12}{-3}"),
        ("1/<<lr>> + 1/<<half>> + 1/<<n>>", r"1/(2 \times {10^{-7}}) + 1/(1/2) + 1/12"),
        ("<<b>>^2 + <<show.number(b)>>^2 + <<half>>^2 + <<n>>^2", "(-3)^2 + (-3)^2 + (1/2)^2 + 12^2"),
        ("<<b>> - <<b>> = <<b>> x_{1} <<b:+>>", "-3 - (-3) = -3 x_{1} -3"),
    ],
)
def test_a_field_in_a_formula_stays_one_value(template, tex):
    names = {"n": 12, "b": -3, "lr": 2e-7, "half": Fraction(1, 2), "show": show}
    assert filled(f"${template}$", names) == f"${tex}$"


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("$1 - <<x - 1>>$", r"$1 - \left(x - 1\right)$"),
        (r"$<<x + 1>>^2 \cdot<<x>>$", r"$\left(x + 1\right)^2 \cdot{x}$"),
        ("<<x**2>> is `<<x**2>>`", "$x^{2}$ is `x**2`"),
        (
            "<<sp.Rational(1, 3)>>, <<sp.sqrt(2):.2f>>, $<<sp.Integer(-3)>>^2$",
            r"$\frac{1}{3}$, 1.41, $(-3)^2$",
        ),
        ("$<<sp.eye(1)>>$", r"${\left[\begin{matrix}1\end{matrix}\right]}$"),
    ],
)
def test_sympys_values_keep_their_meaning(template, text):
    assert filled(template, {"sp": sp, "x": sp.Symbol("x")}) == text


def test_a_series_keeps_its_labels():
    text = filled("<<s.value_counts()>> of <<s>>", {"s": pd.Series(["a", "b", "b"])})
    assert rendered(text).get_text().strip() == "{b: 2, a: 1} of [a, b, b]"


def test_only_zero_prints_as_zero_in_a_vector_or_matrix():
    assert show.vector([0.003, -2e-5, -0.0, 1234.5678]) == r"(0.003, -2 \times {10^{-5}}, 0, 1234.568)"
    assert r"0.002 & 0.0001 \\ 0 & 3" in show.matrix([[2e-3, 1e-4], [0, 3]])


def test_entries_of_any_numeric_type():
    assert show.vector(np.float32([0.1, 1.1])) == "(0.1, 1.1)"
    assert show.vector(sp.Matrix([1, 9]) / 4) == "(0.25, 2.25)"
    assert r"1 & 0 \\ 0 & 1" in show.matrix(np.eye(2, dtype=bool))
    text = filled("<<roots>>", {"roots": [sp.Integer(-1), sp.Integer(2000)]})
    assert rendered(text).get_text().strip() == "[−1, 2000]"


def test_a_price_opens_no_formula_in_the_next_paragraph():
    assert filled("For $5.\n\n<<0.5:.0%>> of $x$", {}) == "For $5.\n\n50% of $x$"


@given(TEXT.filter(str.strip))
def test_users_text_stays_text_in_code(text):
    page = rendered(filled("Run `<<name>>` or `$<<n>>`, <<n>> times.", {"name": text, "n": 5000}))
    assert [code.get_text().strip() for code in page("code")] == [text.strip(), "$5000"]
    assert page.get_text().endswith(", 5,000 times.\n")


def test_a_prose_cell_keeps_a_list_nested_under_its_first_line(shown):
    prose = Prose()
    prose.shell = SimpleNamespace(user_ns={})
    for magic in (prose.say, prose.answer):
        magic("", "- outer\n  - inner\n")
        assert rendered(shown[-1]["text/markdown"]).li.li.get_text() == "inner"


def test_plurals():
    nouns = ["pass", "entry", "day", "batch", "epoch"]
    assert [show.plural(2, noun)[2:] for noun in nouns] == ["passes", "entries", "days", "batches", "epochs"]
    assert [show.plural(n, "matrix", "matrices") for n in (1, 2)] == ["1 matrix", "2 matrices"]


def test_a_table_keeps_labels_that_count_from_zero():
    by_class = pd.Series([5, 6, 7]).groupby(np.array([0, 1, 1])).sum()
    assert cells(by_class) == [["", ""], ["0", "5"], ["1", "13"]]
    assert cells(pd.Series({0: 5, 1: 13})) == cells(by_class)


def test_lists_and_formulas_survive_indentation(shown):
    for display in (show.say, show.answer):
        display("""Two things:
            - one, which
              wraps
            - two $$a
              = b$$""")
        items = [" ".join(item.get_text().split()) for item in rendered(shown[-1]["text/markdown"])("li")]
        assert items == ["one, which wraps", "two $$a = b$$"]
    show.answer("1. first\n2. second")
    assert len(rendered(shown[-1]["text/markdown"]).blockquote("li")) == 2


def test_a_figure_has_a_form_for_untrusted_notebooks_and_leaves_pyplot(shown):
    from matplotlib import pyplot

    show.figure(pyplot.subplots()[1], "name", "Words.")
    assert 'id="name"' in shown[0]["text/markdown"]
    assert set(shown[1]) == {"image/png", "image/svg+xml", "application/pdf"}
    assert not pyplot.get_fignums()


def test_saving_drops_only_widgets_that_have_a_still():
    def output(**metadata):
        data = {WIDGET_VIEW: {}, "image/png": ""}
        return {"output_type": "display_data", "data": data, "metadata": metadata}

    ours, theirs = output(course_report={"still": True}), output()
    cell = {"source": "x", "metadata": {}, "outputs": [ours, theirs]}
    prepare_for_reading({"type": "notebook", "content": {"cells": [cell]}})
    assert WIDGET_VIEW not in ours["data"] and WIDGET_VIEW in theirs["data"] and not cell["metadata"]


@pytest.mark.parametrize(
    ("source", "is_edited"),
    [
        ("\n%%say \nOld.\n", False),
        (["%%say\n", "Old."], False),
        ("%%say\nNew.", True),
        ("%%say if x\nOld.", True),
    ],
)
def test_saving_collapses_only_prose_that_is_up_to_date(source, is_edited):
    output = {"metadata": {"course_report": {"magic": "%%say", "source": "Old."}}}
    cell = {"source": source, "metadata": {"jupyter": {"source_hidden": is_edited}}, "outputs": [output]}
    prepare_for_reading({"type": "notebook", "content": {"cells": [cell]}})
    assert is_out_of_date(cell) == is_edited != cell["metadata"]["jupyter"]["source_hidden"]


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("<< a >>, << a : .0% >> and << v[1:].sum() >>", "0.5, 50% and 5.5"),
        ("<<v>> or <<v:.2f>>", "[0.333, 2.5, 3] or [0.33, 2.50, 3.00]"),
        ("<<pd.Series(v):.0%>>", "[33%, 250%, 300%]"),
        ("<<np.eye(2)>> <<np.array(-1.5)>>", "[[1, 0], [0, 1]] −1.5"),
        ("<<(60000, 784)>> <<['*a*', 1 / 3]>>", "(60000, 784) [*a*, 0.333]"),
        ("<<{'k': v[0], 2: [v[1]]}:.1f>> <<{v[1]}>>", "{k: 0.3, 2: [2.5]} {2.5}"),
        ("<<dict(k=v[0]).values()>>", "[0.333]"),
        ("<<np.arange(500)>>", "[0, 1, 2, …, 497, 498, 499]"),
        ("$<<-v:.1f>>$ `<<['a']>>` `<<v:.1f>>`", "$[-0.3, -2.5, -3.0]$ ['a'] [0.3, 2.5, 3.0]"),
        ("n << d, `1<<3` and $n<<d$ at <<a>>", "n << d, 1<<3 and $n<<d$ at 0.5"),
    ],
)
def test_fields_as_people_type_them(template, text):
    names = {"a": 0.5, "v": np.array([1 / 3, 2.5, 3]), "np": np, "pd": pd}
    assert rendered(filled(template, names)).get_text().strip() == text


@pytest.mark.parametrize("slip", ["<<acc", "<<a>", "<<acc>>", "<<a.>>", "<< a b >>", "<<a:d>>", "<<1 / 0>>"])
@pytest.mark.parametrize("template", ["It is {} now.", "It is {} or <<a>>.", "$x = {} + 1$"])
def test_a_slip_in_a_field_is_named_briefly(slip, template):
    with pytest.raises(Brief, match=re.escape(slip)):
        filled(template.format(slip), {"a": 0.5})


def test_a_mask_shades_the_rows_that_pandas_selects():
    frame = pd.DataFrame({"a": [3, -1, 2, -5]}, index=[7, 0, 1, 2])
    mask = frame.a > 0
    for chosen in (mask, mask[::-1], mask.to_numpy(), list(mask), mask.astype("boolean"), [0, 2], {0, -2}):
        page = BeautifulSoup(show.html_table(frame, shaded=chosen), "html5lib")
        assert [int(row.th.text) for row in page("tr", style=True)] == list(frame[mask].index)


def test_rows_that_are_neither_a_mask_nor_positions_are_refused_briefly():
    frame = pd.DataFrame({"a": [3, -1, 2, -5]}, index=[3, 0, 1, 2])
    mask = frame.a > 0
    ones, labels = mask.astype(int), frame.index[mask]
    for chosen in (ones, list(ones), 1.0 * ones, mask[:2], [True], labels, ["a"], [4], [0.5], 1):
        with pytest.raises(Brief, match=r"^ruled takes True or False for each of the 4 rows"):
            show.html_table(frame, ruled=chosen)
    assert show.html_table(frame[:2], shaded=[0, 1]).count("background") == 2


def test_prose_whose_condition_fails_prints_nothing_and_can_be_out_of_date(monkeypatch):
    source, outputs = "%%answer if 1 > 2\nIt is good.", []

    def publish(data, metadata):
        outputs.append(new_output("display_data", data, metadata=metadata))

    monkeypatch.setattr("course_report.show.text.publish_display_data", publish)
    prose = Prose()
    prose.shell = SimpleNamespace(user_ns={})
    prose.answer("if 1 > 2", "It is good.")
    cell = new_code_cell(source, outputs=outputs, execution_count=1)
    prepare_for_reading({"type": "notebook", "content": {"cells": [cell]}})
    assert pdf_text(export("Page", cell)) == "Page1"
    assert is_out_of_date(cell | {"source": source.replace(">", "<")})


def test_sixteen_lines_differ_and_ticks_show_their_whole_values():
    ax = show.axes()
    lines = ax.plot(np.linspace(0, 2e6, 5), -36120 - np.random.default_rng(0).random((5, 16)))
    ax.figure.draw_without_rendering()
    assert len({line.get_color() for line in lines}) == 16
    assert ax.xaxis.get_offset_text().get_text() == ax.yaxis.get_offset_text().get_text() == ""


def test_a_build_shows_what_is_below_a_slider(shown, monkeypatch):
    monkeypatch.setenv(OUTPUT_VARIABLE, "output")
    show.explore(lambda n=7: show.axes(), "name", "Words.", lambda n: show.html_table({"n": [n]}), n=[1, 7])
    assert ">7</td>" in shown[-1]["text/html"]


EVERY_OUTPUT = r"""
from course_report import show
rows = {"a|b": ["50% of $x_1 & {y}", "*two*"], "size": [1.5e-12, float("inf")]}
show.table(rows, "t", "Tabled.", shaded=[1])
show.table({"$P(y|x)$": ["**bold** | bar"]}, "u", "Marked.", markdown=True)
show.table({"λ": ["p ≤5"]} | {f"validation_accuracy_{i}": [i] for i in range(7)}, "w", "Wide.")
show.figure(show.axes(), "f", "Drawn.")
show.explore(lambda n=2: show.axes(), "s", "Slid.", lambda n: show.html_table({"below": [n]}), n=[1, 2])
show.headline("Headed.")
"""


@pytest.mark.slow
def test_nbconverts_latex_route_prints_every_output(tmp_path):
    if not (shutil.which("pandoc") and shutil.which("xelatex")):
        pytest.skip("needs pandoc and xelatex")
    answer = "%%answer\nSaid <<2e-7>> and $<<'a_% b'>>$."
    path = write_notebook(tmp_path / "all.ipynb", EVERY_OUTPUT, answer)
    result = run(
        BIN / "jupyter-nbconvert", "--execute", "--no-input", "--to=pdf", "--PDFExporter.latex_count=1", path
    )
    assert result.returncode == 0, result.stderr
    printed = pdf_text(path.with_suffix(".pdf"))
    for words in ("a|b", "50%of$x_1&{y}1.5×10−12", "*two*∞•", "P(y|x)bold|bar", "Drawn", "below2", "Headed"):
        assert words in printed
    assert "λ" in printed and "p≤5" in printed
    with open_pdf(path.with_suffix(".pdf")) as document:
        assert "accuracy_" * 7 in document.pages[0].extract_text().replace(" ", "")  # the names' second line
    assert "Said2×10−7anda_%b." in printed


def read(given, kind, **limits):
    return eval(
        "show.parameter('n', kind, **limits)", {"show": show, "n": given, "kind": kind, "limits": limits}
    )


@pytest.mark.parametrize(
    ("given", "kind", "value"),
    [
        (1e4, int, 10000),
        ("1e4", int, 10000),
        (np.int64(3), int, 3),
        (1, float, 1.0),
        ("false", bool, False),
        (0.1, float, 0.1),
        (0.5, list[float], [0.5]),
        ("0.5, 1/4", list[float], [0.5, 0.25]),
        (["1/4"], list[float], [0.25]),
        ("[1e2, 200]", list[int], [100, 200]),
        (np.arange(2), list[int], [0, 1]),
        ("[[1, 1/3]]", list, [[1, Fraction(1, 3)]]),
    ],
)
def test_a_parameter_with_one_meaning_is_accepted(given, kind, value):
    assert repr(read(given, kind, at_least=0 if kind is not list else None)) == repr(value)


@pytest.mark.parametrize("kind", [int, list[int]])
@pytest.mark.parametrize("given", [2.5, 0, None, True, "ten", "", "[1, 2", "1/0", [], [[1]], np.nan, np.inf])
def test_any_other_is_refused_by_name(given, kind):
    for limit in ({"at_least": 1}, {"above": 0}):
        with pytest.raises(Brief, match=r"^n must be a .*whole number.*(at least 1|above 0), not "):
            read(given, kind, **limit)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_notebook_refuses_nonsense_in_each_parameter_before_it_starts(path, shown):
    defaults, *opening = (cell.source for cell in code_cells(nbformat.read(path, 4))[:3])
    code = [source for source in opening if not source.startswith("%%")]
    for name in re.findall(r"^(\w+) =", defaults, re.MULTILINE):
        with pytest.raises(Brief, match=name):
            exec("\n".join([defaults, f"{name} = 'nonsense'", *code]), {})


def test_a_readers_refusal_becomes_brief(tmp_path):
    with pytest.raises(Brief, match=r"Check my_path\. .*absent"), show.checking("my_path"):
        (tmp_path / "absent").read_bytes()


def test_a_list_typed_as_text_keeps_its_fractions():
    assert show.as_list("[[1/3, -0.1], [2, -1/7]]") == [[Fraction(1, 3), -0.1], [2, Fraction(-1, 7)]]


def test_a_needed_result_says_what_to_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RuntimeError, match="Run q4 first") as caught:
        show.recall("winner", "q4", seed=0)
    assert len(caught.value._render_traceback_()) == 1
    show.keep("winner", seed=0, score=np.float32(1))
    assert show.recall("winner", "q4", seed=0)["score"] == 1
    with pytest.raises(RuntimeError, match="another seed"):
        show.recall("winner", "q4", seed=1)


def test_the_imports_are_lazy():
    code = "import sys; from course_report import show; print({'helpers', 'numpy'} & set(sys.modules))"
    assert run(sys.executable, "-c", code).stdout == "set()\n"
    code = "import sys, helpers; from helpers import show; print({'numpy', 'IPython'} & set(sys.modules))"
    assert run(sys.executable, "-c", code).stdout == "set()\n"
