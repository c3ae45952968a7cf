import json
import shutil
from itertools import combinations

import nbformat
import numpy as np
import pandas as pd
import pytest
from exporting import EXPORTER, export, showing
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell
from sklearn.preprocessing import StandardScaler
from support import BIN, FIXTURES, open_pdf, pdf_text, require, run, squeezed

from course_report.pdf.document import fonts
from course_report.protocol import plain

FOLDER = FIXTURES / "export-cases"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))
CHARACTER_WIDTH = 0.602 * 8  # of code, in points


def words_of(pdf):
    with open_pdf(pdf) as document:
        return [[*page.extract_words(use_text_flow=True)] for page in document.pages]


def assert_inside_margins_without_overprinting(pdf):
    for words in words_of(pdf):
        assert all(word["x0"] > 78 and word["x1"] < 534 for word in words)
        for a, b in combinations(words, 2):
            assert min(a["x1"], b["x1"]) - max(a["x0"], b["x0"]) < 1 or abs(a["top"] - b["top"]) > 3


@pytest.mark.parametrize("name", CASES)
def test_export_case(name, caplog):
    if "cjk" in name:
        families = " ".join(fonts(installed=True).families())
        require("CJK" in families and "Emoji" in families, "the Noto CJK and emoji fonts")
    case, pdf = CASES[name], EXPORTER.from_filename(str(FOLDER / name))[0]
    text = pdf_text(pdf)
    assert [wanted for wanted in case["must"] if squeezed(wanted) not in text] == []
    assert [unwanted for unwanted in case["must_not"] if squeezed(unwanted) in text] == []
    assert any(record.levelname == "WARNING" for record in caplog.records) == ("should_warn" in case)
    with open_pdf(pdf) as document:
        widths = [image["srcsize"][0] for page in document.pages for image in page.images]
        assert set(case.get("image_widths", [])) <= set(widths) and len(widths) >= case.get("min_images", 0)
        if alone := case.get("table_cell", case.get("alone_in_cell")):
            assert alone in table_cells(document.pages[0])
    if case.get("no_overlap"):
        assert_inside_margins_without_overprinting(pdf)


def table_cells(page):
    """The text of each cell, by the PDF's own structure tags."""

    def marks(node):
        return node.get("mcids", []) + [mark for child in node.get("children", []) for mark in marks(child)]

    nodes = list(page.structure_tree)
    for node in nodes:
        nodes += node.get("children", [])
    cells = [marks(node) for node in nodes if node["type"] in ("TD", "TH")]
    return ["".join(char["text"] for char in page.chars if char["mcid"] in cell).strip() for cell in cells]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"costs \$5 and \$6, `$x$`, C:\dir\new #tag", r"costs$5and$6,$x$,C:\dir\new#tag"),
        ("    $indented$", "$indented$"),
        ('<div class="alert">so $x_1$</div>', "sox1"),
        ("<details><summary>one</summary>two</details><madeup>three", "onetwothree"),
        ("3. a\n4. b\n   - c", "3.a4.b•c"),
        ('[see](#t)\n\n<table id="t"><caption>cap</caption><tr><td>x', "seecapx"),
        ("- [ ] open\n- [x] **done**\n- \\[x] typed", "•☐open•☑done•[x]typed"),
        ("1. a\n   1. b\n\n<ol type='i'><li>c</ol>", "1.aA.bi.c"),
        ("<figure>a<figcaption>words</figcaption></figure>", "awords"),
        ("see https://a.org/__init__.py", "seehttps://a.org/__init__.py"),
    ],
)
def test_markdown(source, expected):
    assert pdf_text(export(source)).replace("\u200b", "") == expected + "1"  # the page number


@pytest.mark.slow
@pytest.mark.parametrize(
    "cell",
    [
        "word " + "x" * 400 + "END",
        "`" + "x" * 400 + "END`",
        "# " + "x" * 200 + "END",
        "|a|b|\n|-|-|\n|" + "W" * 300 + "END|" + "text " * 80 + "|",
        new_raw_cell("y" * 3000 + "END"),
        new_code_cell("a." * 200 + "END"),
    ],
    ids=range(6),
)
def test_long_things_stay_on_the_page(cell):
    pdf = export(cell)
    assert "END" in pdf_text(pdf)
    assert max(word["x1"] for words in words_of(pdf) for word in words) < 534


@pytest.mark.slow
def test_wide_long_and_nested_frames_lose_nothing():
    columns = pd.MultiIndex.from_product([["left", "right"], [f"measure_{i}" for i in range(9)]])
    rows = pd.MultiIndex.from_product([["up", "down"], range(45)], names=["side", "n"])
    frame = pd.DataFrame(100_000 + np.arange(90 * 18).reshape(90, 18), rows, columns)
    pdf = export(showing({"text/html": frame.to_html()}))
    pages = [[word["text"] for word in words] for words in words_of(pdf)]
    assert {str(value) for value in frame.to_numpy().ravel()} <= {word for page in pages for word in page}
    assert all(any(word.startswith("measure_") for word in page) for page in pages)
    assert_inside_margins_without_overprinting(pdf)


def test_a_styled_frame_keeps_its_caption_and_colour():
    styled = pd.DataFrame({"a": [1, 2]}).style.highlight_max(color="#ff0000").set_caption("Scores")
    pdf = export(showing({"text/html": styled.to_html()}))
    with open_pdf(pdf) as document:
        assert [1, 0, 0] in [list(rect["non_stroking_color"]) for rect in document.pages[0].rects]
    assert "Scores" in pdf_text(pdf)


@settings(max_examples=15, deadline=None)
@given(
    st.lists(
        st.sampled_from([*'#[]()"\\$@<>*_`/=-+;{}~', "panic()", "//", " ", "x"]), min_size=1, max_size=12
    )
)
def test_text_is_never_run_as_typst(parts):
    text = f"A{''.join(parts)}Z"
    stream = new_code_cell(text, execution_count=1, outputs=[new_output("stream", name="stdout", text=text)])
    printed = pdf_text(export(plain(text), new_raw_cell(text), stream, title=text))
    assert printed.replace("“", '"').replace("”", '"').count(squeezed(text)) == 5


def test_attributes_are_never_run_as_typst():
    bait = '")#panic()//'
    html = f"<p id='{bait}' style='color:{bait}' align='{bait}'><a href='https://a{bait}'>x</a></p>"
    html += f"<ol type='{bait}' start='{bait}'><li>y</ol><progress value='{bait}'></progress>"
    assert pdf_text(export(html)) == "x1.y1"


def test_outputs_of_other_tools(caplog):
    colab = showing({"application/vnd.google.colaboratory.intrinsic+json": {}, "text/plain": "'text'"})
    assert pdf_text(export(colab, showing({"text/html": "<!-- $x$ -->shown"}))) == "'text'shown1"
    assert not caplog.text
    assert pdf_text(export(showing({"application/x-new": "?", "text/plain": "words"}))) == "words1"
    assert "cell 1: an output of type application/x-new" in caplog.text


def test_html_that_shows_nothing_falls_back_on_its_text():
    diagram = showing({"text/html": StandardScaler()._repr_html_(), "text/plain": "StandardScaler()"})
    style = showing({"text/html": "<style>p {}</style>", "text/plain": "<HTML object>"})
    assert pdf_text(export(diagram, style)) == "StandardScaler()1"


def test_bare_addresses_become_links():
    source = "(https://a.org/x_(1)), www.b.org. `https://code.org` [https://c.org](https://d.org) awww.no"
    with open_pdf(export(source)) as document:
        links = {link["uri"] for link in document.pages[0].hyperlinks}
    assert links == {"https://a.org/x_(1)", "http://www.b.org", "https://d.org"}


@pytest.mark.parametrize(
    "source",
    [
        'one\n\n<div style="page-break-after: always"></div>\n\ntwo',
        'one\n\n<div style="page-break-after: always; visibility: hidden">\\pagebreak</div>\n\ntwo',
        'one\n\n<center><p style="BREAK-BEFORE: Page">two</p></center>',
        "<style>@media print { h2 { page-break-before: always } }</style>\n\n## one\n\n## two",
        "one \\pagebreak[4]\ntwo",
        "one\n\n$$\\clearpage$$\n\n\\newpage{}\n# two\n\n\\newpage",
        new_raw_cell("one\n\\newpage\ntwo"),
    ],
)
def test_a_page_break(source):
    assert [words[-2]["text"] for words in words_of(export(source))] == ["one", "two"]


def lines_of(pdf):
    with open_pdf(pdf) as document:
        return document.pages[0].extract_text_lines()[:-1]  # the last is the page's number


@pytest.mark.parametrize("indent", [0, 12, 36])
@pytest.mark.parametrize(
    "statement", ["x = " + "a + " * 60 + "b", "# " + "word " * 40, f"f('{'y' * 200}')"], ids=range(3)
)
def test_a_wrapped_line_stays_inside_its_block(indent, statement):
    code = new_code_cell(f"if a:\n\n{' ' * indent}{statement}", execution_count=1)
    opening, first, *rest = lines_of(export(code))
    assert first["x0"] - opening["x0"] == pytest.approx(indent * CHARACTER_WIDTH, abs=0.5)
    assert rest and all(line["x0"] > first["x0"] + 5 * CHARACTER_WIDTH for line in rest)


@pytest.mark.parametrize("columns", [9, 11, 13])
def test_a_printed_table_keeps_its_rows_whole(columns):
    text = pd.DataFrame(np.full((3, columns), -1.234567)).to_string()
    assert len(text.splitlines()[0]) > 90
    printed = lines_of(export(showing({"text/plain": text})))
    assert [line["text"].split() for line in printed] == [line.split() for line in text.splitlines()]


def test_long_sentences_in_an_output_wrap_at_full_size():
    lines = lines_of(export(showing({"text/plain": f"{'word ' * 25}\n{'other ' * 22}"})))
    assert len(lines) == 4 and {round(char["size"]) for line in lines for char in line["chars"]} == {8}


@pytest.mark.parametrize("authors", [["Jane", "Li"], [{"name": "Jane"}, "Li", {}], "Jane, Li"])
def test_authors_as_people_write_them(authors):
    assert pdf_text(export(title=4, authors=authors)) == "4Jane,Li1"


def test_a_cell_that_ran_is_not_said_never_to_have_run(caplog):
    removed = showing({"text/plain": "hidden"}, tags=["remove-output"])
    removed.source = "a"
    from_colab = new_code_cell("b", outputs=[new_output("stream", name="stdout", text="c")])
    assert pdf_text(export(removed, from_colab)) == "abc1" and not caplog.text


def test_a_collapsed_source_is_left_out():
    cell = showing({"text/plain": "result"}, jupyter={"source_hidden": True})
    cell.source = "code"
    assert pdf_text(export(cell)) == "result1"


def test_a_cell_that_ran_before_one_above_it_is_named(caplog):
    pdf = export(new_code_cell("a", execution_count=2), new_code_cell("b", execution_count=1))
    assert pdf_text(pdf).count("Runoutoforder:cell2(page1).") == 1
    assert "cell 2: it ran out of order" in caplog.text


@pytest.mark.slow
def test_nbconverts_usual_options(tmp_path):
    cells = [
        new_code_cell("print('RE' + 'SULT')"),
        new_code_cell("print('NOISE')", metadata={"tags": ["remove-output"]}),
        new_markdown_cell("SECRET", metadata={"tags": ["private"]}),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "n.ipynb")
    options = ["--execute", "--no-input", "--TagRemovePreprocessor.remove_cell_tags=private"]
    assert (
        run(BIN / "jupyter-nbconvert", "--to", "typst-pdf", *options, "n.ipynb", cwd=tmp_path).returncode == 0
    )
    assert pdf_text(tmp_path / "n.pdf") == "RESULT1"


@pytest.mark.slow
def test_the_command_warns_of_a_gap_and_stops_only_if_strict(tmp_path):
    shutil.copy(FOLDER / "16_html_markdown.ipynb", tmp_path / "n.ipynb")
    command = [BIN / "jupyter-nbconvert", "--to", "typst-pdf", "n.ipynb"]
    strict = run(*command, "--TypstPDFExporter.strict=True", cwd=tmp_path)
    assert strict.returncode and not (tmp_path / "n.pdf").exists()
    lenient = run(*command, cwd=tmp_path)
    assert lenient.returncode == 0 and "MKEND16" in pdf_text(tmp_path / "n.pdf")
    assert all(
        "n.ipynb, cell 2: the image sketch.png is missing" in done.stderr for done in (strict, lenient)
    )
