import json
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
import typst
from exporting import FOR_A_BUILD, export, showing
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FIXTURES, open_pdf, pdf_text, squeezed

from course_report import ReportError
from course_report.pdf.document import fonts
from course_report.pdf.markup import from_html, from_markdown, holding
from course_report.pdf.math import mathjax
from course_report.pdf.math.equations import TYPST_LIBRARY, Equations
from course_report.pdf.math.finding import tex_element
from course_report.pdf.math.shorthands import SHORTHANDS

START_ENGINE = mathjax.start_engine
shared_engine = cache(START_ENGINE)


@pytest.fixture(autouse=True)
def one_engine(monkeypatch):
    """Starting an engine takes longer than most of these tests do."""
    monkeypatch.setattr(mathjax, "start_engine", shared_engine)


def records(name):
    return [json.loads(line) for line in (FIXTURES / name).read_text("utf-8").splitlines()]


def found(tree):
    return [(element.get_text(), element.has_attr("display")) for element in tree("tex")]


def convert(formulas, prefix=""):
    """The markup and problem of each displayed formula of one notebook."""
    elements = [tex_element(tex, display=True) for tex in formulas]
    equations = Equations([holding("p", *elements)], prefix)
    return [equations.typst(element) for element in elements]


def pages(converted):
    """Each formula on a page of its own."""
    body = "#pagebreak()".join(markup for markup, _ in converted)
    pdf = typst.Compiler(font_paths=fonts(False)).compile(f"{TYPST_LIBRARY}\n{body}".encode(), format="pdf")
    with open_pdf(pdf) as document:
        return [page for page in document.pages if page.objects is not None]  # read while the file is open


def text_of(page):
    return squeezed("".join(char["text"] for char in page.chars))


def glyphs(page):
    return {squeezed(char["text"]): char for char in page.chars}


def drawn(*formulas):
    converted = convert(formulas)
    assert [problem for _, problem in converted if problem] == []
    return pages(converted)


# Finding


def test_formulas_are_found_where_jupyterlab_finds_them():
    """The fixture holds random Markdown, and what JupyterLab 4.7 typeset in each."""
    for case in records("formulas-found-by-jupyterlab.jsonl"):
        ours = [[squeezed(tex), display] for tex, display in found(from_markdown(case["markdown"]))]
        assert ours == [[squeezed(tex), display] for tex, display in case["formulas"]], case["markdown"]


@pytest.mark.parametrize(
    ("source", "formulas"),
    [
        (r"\\(a+b\\) and \\[c=d\\]", [("a+b", False), ("c=d", True)]),
        ("$$a\n\n+ b$$", []),
        ("$$a\n+ b\n- c$$", [("a\n+ b\n- c", True)]),
        ("> $$a\n> + b$$", [("a\n+ b", True)]),
        (r"*so $a*b$ and $c*d$*", [("a*b", False), ("c*d", False)]),
        ("|x|y|\n|-|-|\n|$|a|$|b|", [("|a|", False)]),
        (r"$\fbox{if $x$}$", [(r"\fbox{if $x$}", False)]),
        ("0<$x$ and y>1", [("x", False)]),
        (r"costs \$5 and \\$6, `$x$`", []),
        ("    $indented$", []),
        ("```\n$a$\n```\n$b$", [("b", False)]),
        ('<p class="mathjax_ignore">$a$</p><div>$b$</div>', [("b", False)]),
        (r"see \eqref{a}", [(r"\eqref{a}", False)]),
    ],
)
def test_finding(source, formulas):
    assert found(from_markdown(source)) == formulas


def test_what_is_not_a_formula_stays_as_typed():
    tree = from_markdown(r"\$5, \\$6, `\$x<$` and [a](http://a.test/$b$c)")
    assert tree.get_text().strip() == r"$5, $6, \$x<$ and a" and tree.a["href"] == "http://a.test/$b$c"
    assert str(from_html("a<br>$b<br>c<!-- d -->$ e<br>")) == "<body>a<br/><tex>b\nc</tex> e<br/></body>"


# What prints


def test_text_of_formulas():
    cases = {
        r"\left<a\right>": "⟨a⟩",
        r"\lVert a \rVert \{b\} \langle c \rangle": "‖a‖{b}⟨c⟩",
        r"\begin{aligned}[t]a&=b\end{aligned}": "a=b",
        r"\begin{array}{c|c}1&2\\\hline 3&4\end{array}": "1234",
        r"{\rm d}x {\bf w} {a \over b} \color{red}{z}": "dxwabz",
        r"\def\p#1{(#1)} \DeclareMathOperator*{\am}{argmax} \p{x}": "(x)",
        r"\newcommand{\q}[2][7]{#1#2} \am\q{y}": "argmax7y",
        r"\text{a \textbf{b $x$} {\it c} 95\% na\"ive fan_in}": "abxc95%naïvefan_in",
        r"a\kern3pt b\hspace{-.1cm}c \unicode{x3B1} \bbox[red]{d} \phantom{q}e": "abcαde",
        r"x_\text{} \frac{\text{}}{2} \overset{\text{}}{=} \operatorname{} y": "x2=y",
        r"\require{physics}\abs{x}": "|x|",
        r"""\text{#panic()")\$} \text{'); throw 1; //}""": """#panic()")$’);throw1;//""",
    }
    assert [text_of(page) for page in drawn(*cases)] == list(cases.values())


def test_one_thing_stands_above_another():
    bars = {
        r"\left( a \over b \right)": 1,
        r"a \above 2pt b": 1,
        r"\begin{matrix} a \\ \hline b \end{matrix}": 1,
        r"a \atop b": 0,
        r"a \brace b": 0,
        r"a \\ b": 0,
        r"\mathop{a}\limits_b": 0,
        r"\operatorname*{a}_b": 0,
        r"x_\text{b}^\text{a}": 0,
    }
    for page, (tex, count) in zip(drawn(*bars), bars.items(), strict=True):
        a, b = glyphs(page)["a"], glyphs(page)["b"]
        assert a["top"] < b["top"] - 4 and abs(a["x0"] - b["x0"]) < 2, tex
        assert len(page.lines + page.curves + page.rects) == count, tex


def test_spaces_are_those_of_tex():
    """The TeXbook's table, in eighteenths of an em, between the last two signs."""
    mus = {"ab": 0, "a+b": 4, "a=b": 5, "a,b": 3, "(-b": 0, r"\log b": 3, "a|b": 0, "a×b": 4, r"a\;b": 5}
    mus |= {r"a\!b": -3, r"a\quad b": 18, r"a=\!b": 2, r"\perp\!\!\!\perp": -9, "a{+}b": 0}
    for page, (tex, width) in zip(drawn(*mus), mus.items(), strict=True):
        *_, before, last = (char for char in page.chars if char["text"].strip())
        assert (last["x0"] - before["x1"]) / last["size"] * 18 == pytest.approx(width, abs=0.3), tex


def test_a_negation_crosses_the_sign_after_it():
    (page,) = drawn(r"X \not\!\perp\!\!\!\perp Y")
    signs, stroke = [char for char in page.chars if char["text"] == "⟂"], glyphs(page)["/"]
    assert signs[0]["x0"] < stroke["x0"] and stroke["x1"] < signs[1]["x1"]


def test_script_and_calligraphic_letters_differ():
    script, calligraphic = (page.chars[0]["width"] for page in drawn(r"\mathscr L", r"\mathcal L"))
    assert abs(script - calligraphic) > 0.5


def test_bold_and_italic_text_leave_a_formula_as_it_is():
    formula = r"$x \mathbf{y} 2 \alpha \text{if} \mathit{ab} \boxed{z}$"
    settings = ["%s", "**%s**", "*%s*", "<b><i>%s</i></b>", "### %s", "|%s|\n|-|\n|.|"]
    with open_pdf(export(*(setting % formula for setting in settings))) as document:
        chars = [char for char in document.pages[0].chars if "NewCM" in char["fontname"]]
    faces = [(char["text"], char["fontname"]) for char in chars if char["text"].strip()]
    assert len(faces) == 9 * len(settings) and faces == faces[:9] * len(settings)


def test_a_typed_root_stands_where_a_radical_would():
    radical, *typed = map(glyphs, drawn(r"\sqrt2", "√2", r"\surd2", "∛2", r"\text{a √2}"))
    for at in typed:
        lift, usual = (signs["2"]["top"] - signs["√"]["top"] for signs in (at, radical))
        assert lift == pytest.approx(usual, abs=1)
    assert "3" in typed[2]


def test_typed_primes_and_accents_are_their_commands():
    typed = convert(["f’(x)", "f’’_i", "θ̂_i", "e^x̄", r"\frac{v⃗}{2}"])
    assert typed == convert(["f'(x)", "f''_i", r"\hat θ_i", r"e^{\bar x}", r"\frac{\vec v}{2}"])


def test_katexs_commands_print_and_yield_to_the_authors_own(caplog):
    assert all(map(text_of, drawn(*(rf"\{name}{{x}}" for name in SHORTHANDS))))
    short = convert([r"\R^d \bm{w} \left\lang x \right\rang \Eta"])
    assert short == convert([r"\mathbb{R}^d \boldsymbol{w} \left\langle x \right\rangle \mathrm{H}"])
    own = r"$\newcommand{\R}{a} \def\N{b} \DeclareMathOperator*{\argmax}{c}$"
    assert pdf_text(export(own, r"$\R \N \argmax \Z$", r"$\Z$", exporter=FOR_A_BUILD)) == "abcZZ1"
    assert [record.message.partition(" but")[0] for record in caplog.records] == [
        r"Notebook.ipynb, cell 2: KaTeX knows \Z,"
    ]


def test_columns_are_aligned_and_ruled_as_asked():
    (page,) = drawn(r"\begin{array}{*{2}{l}|r} a & \frac12 & b \\ cxxx & & xxxd \end{array}")
    at = glyphs(page)
    assert at["a"]["x0"] == pytest.approx(at["c"]["x0"])
    assert at["b"]["x1"] == pytest.approx(at["d"]["x1"], abs=0.3)  # italic corrections differ
    assert at["a"]["bottom"] == pytest.approx(at["b"]["bottom"])
    assert [line["x0"] > at["1"]["x1"] for line in page.lines if line["height"] > 1] == [True]


SUM = "+".join(f"x_{{{index}}}" for index in range(50))


@pytest.mark.slow
@pytest.mark.parametrize(
    "tex",
    [
        SUM,
        rf"y=\left({SUM}\right)",
        rf"y=\frac{{{SUM}}}{{2}}",
        rf"y\in\text{{{'word ' * 60}}}",
        ",".join(["3.1415"] * 40),
        rf"\begin{{aligned}}y&={SUM}\end{{aligned}}",
        r"\begin{aligned}" + r"y&=1\\" * 70 + r"\end{aligned}",
        r"y=\begin{pmatrix}" + r"1\\" * 70 + r"\end{pmatrix}",
    ],
    ids=["sum", "brackets", "fraction", "words", "list", "wide rows", "many rows", "tall matrix"],
)
def test_large_formulas_stay_on_the_page(tex):
    with open_pdf(export(rf"${tex} z$", f"$${tex}$$", rf"$${tex}\tag{{1}}$$")) as document:
        chars = [char for page in document.pages for char in page.chars if char["text"].strip()]
    assert len(chars) > 200
    assert all(char["x0"] > 78 and char["x1"] < 534 and 0 < char["top"] < 780 for char in chars)


SHAPES = [
    r"\frac{%s}{%s}",
    r"{%s}_{%s}",
    r"\sqrt[%s]{%s}",
    r"\left(%s\middle|%s\right.",
    r"\binom{%s}{%s}",
    r"\underbrace{%s}_{%s}",
    r"\hat{%s}+\overline{%s}",
    r"\xrightarrow[%s]{%s}",
    r"\boxed{%s}\cancel{%s}",
    r"{\color{blue}%s}\text{ ${%s}$}",
    r"\sum_{%s}^{%s}",
    r"\begin{cases}%s\\{%s}\end{cases}",
    r"{\scriptstyle %s}\quad\mathbf{%s}",
]
FORMULAS = st.recursive(
    st.sampled_from("abcxyz123"),
    lambda parts: st.builds(
        lambda shape, a, b: shape % (f"{{{a}}}", b), st.sampled_from(SHAPES), parts, parts
    ),
    max_leaves=5,
)


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.lists(FORMULAS, min_size=20, max_size=20))
def test_every_letter_of_a_generated_formula_prints_once(formulas):
    for tex, page in zip(formulas, drawn(*formulas), strict=True):
        letters = re.sub(r"\\(begin|end|color)\{\w+\}|\\[a-z]+", "", tex)
        printed = re.sub(r"\(cid:\d+\)", "", unicodedata.normalize("NFD", text_of(page)))
        assert sorted(re.findall("[a-z0-9]", printed)) == sorted(re.findall("[a-z0-9]", letters)), tex


@pytest.mark.slow
def test_the_commands_of_jupyterlab_print_mathjaxs_characters_in_order():
    """The misses are mostly what MathML holds but never shows, such as phantoms, and the order of scripts."""
    commands = records("export-gaps/mathjax-commands.jsonl")
    # A PDF holds an accent in its combining form.
    accents = str.maketrans("\u0302\u0303\u030c\u0300\u20d7\u20d6\u20e1\u20ef\u20ee", "^~ˇ`→←↔→←")

    def letters(text):
        return re.sub(r"[\s\u2061-\u2064\u200c]", "", unicodedata.normalize("NFKD", text)).translate(accents)

    def misprinted(cases):
        for (command, converted), page in zip(cases, pages([case[1] for case in cases]), strict=True):
            printed = iter(letters("".join(char["text"] for char in page.chars)))
            if converted[1] or not all(sign in printed for sign in letters(command["shows"])):
                yield command, converted

    def defines(command):
        return bool(re.search(r"\\(q\b|def|let|new|renew|Declare|usetag|mathtoolsset|label)", command["tex"]))

    plain = [command for command in commands if not defines(command)]
    notebooks = [plain, *([command] for command in commands if defines(command))]
    cases = [
        case
        for notebook in notebooks
        for case in zip(notebook, convert([command["tex"] for command in notebook]), strict=True)
    ]
    # A PDF gives each glyph one character, and a stretched → is the glyph of ⟶. So a miss is tried alone.
    misses = [case[0]["tex"] for case in misprinted(cases) if any(misprinted([case]))]
    assert len(commands) - len(misses) >= 1075, misses


# Numbers


def test_only_labelled_equations_get_numbers_and_none_is_given_twice():
    cases = {
        r"\eqref{b} \ref{s} \eqref{star}": "(3)4(⋆)",
        r"\begin{align} x&=1 \\ y&=2 \end{align}": "x=1y=2",
        r"\begin{equation} x \end{equation}": "x",
        r"x \label{a}": "x(2)",
        r"\begin{align} x&=1 \\ y&=2 \label{b} \\ z&=3 \tag{1} \end{align}": "x=1y=2(3)z=3(1)",
        r"\begin{equation}\begin{split} x&=1 \label{s} \\ &=2 \end{split}\end{equation}": "x=1=2(4)",
        r"x \tag{$\star$}\label{star}": "x(⋆)",
        r"x \tag*{A}": "xA",
    }
    assert [text_of(page) for page in drawn(*cases)] == list(cases.values())


def test_numbers_start_with_the_question():
    converted = convert([r"x \tag{3.1}", r"y \label{a}", r"\eqref{a}"], prefix="3.")
    assert [text_of(page) for page in pages(converted)] == ["x(3.1)", "y(3.2)", "(3.2)"]


# What goes wrong


def test_each_fault_is_named_and_red_and_spares_the_next_formula():
    names = [f"\\q{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    doubling = "".join(rf"\def{a}{{\frac{b}{b}}}" for a, b in zip(names, [*names[1:], "x"], strict=True))
    causes = {
        r"\frac{a": "Missing close brace",
        r"\softmax_w f": r"unknown command \softmax",
        r"\eqref{nowhere}": "no displayed equation has that label",
        r"\begin{aligned}[a,b] &= c\end{aligned}": "[a,b] is not a position",
        r"\begin{array}{r@{.}l} 1&5 \end{array}": "the columns r@{.}l",
        r"\mmlToken{ms}{a}": "<ms>",
        r"\mmlToken{mi}[dir=rtl]{a}": "dir on",
        r"\enclose{phasorangle}{a}": "phasorangle",
        r"\style{opacity:0}{a}": "opacity",
        r"\bbox[border:1px solid #panic()]{a}": "not supported",
        r"a\hspace{9999em}": "9999em",
        r"\def\loop{\loop}\loop": "recursive",
        r"\def\down{\frac\down\down}\down": "too deeply",
        doubling + r"\qa": "expand too far",
        r"\begin{alignat}{999999999}a\end{alignat}": "too many columns",
        r"\begin{matrix}" + "&" * 80 + r"\\" * 80 + r"\end{matrix}": "cells",
        r"\boxed{" * 9 + "}" * 9: "too deeply",
        "x" * 2001: "too long",
        r"\ce{" + "A + " * 200 + "}": "too long",
        "x" * 20_001: "longer than 20,000",
    }
    *converted, after = convert([*causes, "x"])
    for (_, problem), cause in zip(converted, causes.values(), strict=True):
        assert cause in problem.rpartition(" (")[2] and len(problem) < 450
    for page in pages(converted[:12]):
        assert any(char["non_stroking_color"][1:] == (0, 0) for char in page.chars)
    assert after == convert(["x"])[0]


def test_an_export_warns_where_a_build_stops(caplog):
    cells = "Fine.", showing({"text/latex": r"$\frac{271$ and $$x^2^828$$"})
    assert "x^2^828" in pdf_text(export(*cells))
    assert "cell 2: cannot typeset x^2^828 (Double exponent" in caplog.text
    with pytest.raises(ReportError, match=r"cell 2: cannot typeset x\^2\^828"):
        export(*cells, exporter=FOR_A_BUILD)


def test_scripts_see_no_environment_file_or_python():
    names = mathjax.run(START_ENGINE(), "Object.keys(globalThis).concat(Object.keys(dukpy))")
    assert "MathJax" in names and not {"process", "require", "call_python", "environ"} & set(names)


def test_a_notebook_without_formulas_starts_no_engine(monkeypatch):
    monkeypatch.delattr(mathjax, "start_engine")
    assert "costs$5" in pdf_text(export("costs $5"))


def test_macros_stay_in_their_notebook_across_threads(monkeypatch):
    monkeypatch.setattr(mathjax, "start_engine", START_ENGINE)

    def printed(digit):
        (_, problem), _, (markup, _) = convert([r"\own", rf"\def\own{{{digit}}}", r"\own"])
        return "unknown command" in problem and f'symbol("{digit}")' in markup

    with ThreadPoolExecutor(3) as threads:
        assert all(threads.map(printed, "123"))
