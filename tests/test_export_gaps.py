"""A plain export marks what it cannot print, and a build stops at it."""

import json
import socket
import sys
import unicodedata
from functools import partial
from pathlib import Path

import pytest
from exporting import EXPORTER, FOR_A_BUILD, export, showing
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from support import FIXTURES, open_pdf, pdf_text, squeezed

from course_report import ReportError
from course_report.pdf.chapter import Chapter
from course_report.pdf.document import compile_pdf
from course_report.pdf.markup import GAP, from_markdown
from course_report.pdf.terminal import without_private_paths
from course_report.pdf.widgets import VIEW

FOLDER = FIXTURES / "export-gaps"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8"))
# These print well, but unknown-tex and web-image ask for a warning about the same commands and badge.
ALSO_WARN = ["katex-shorthand.ipynb", "colab-badge.ipynb"]
BROKEN_PNG = "data:image/png;base64,iVBORw0KGgoAAAA="


def collapsed(text):
    return " ".join(unicodedata.normalize("NFKC", text).split())


def red_text(pdf):
    with open_pdf(pdf) as document:
        inks = [(char["text"], char["non_stroking_color"]) for page in document.pages for char in page.chars]
    return squeezed("".join(text for text, ink in inks if len(ink) == 3 and ink[0] > 0.6 > 3 * ink[1]))


@pytest.mark.parametrize("name", CASES)
def test_gap_case(name, caplog):
    case = CASES[name]
    exporter = FOR_A_BUILD if case.get("strict") else EXPORTER
    with open_pdf(exporter.from_filename(str(FOLDER / name))[0]) as document:
        assert len(document.pages) == case.get("pages", len(document.pages))
        lines = [line for page in document.pages[:2] for line in page.extract_text_lines(x_tolerance=1.5)]
    text = collapsed(" ".join(line["text"] for line in lines))
    assert [wanted for wanted in case["must"] if collapsed(wanted) not in text] == []
    assert [unwanted for unwanted in case["must_not"] if collapsed(unwanted) in text] == []
    assert ("cell 1" in caplog.text) == ("should_warn" in case or name in ALSO_WARN)
    if words := case.get("one_line"):
        assert any(all(word in line["text"] for word in words) for line in lines)
    if word := case.get("indented"):
        start, rest = (next(line for line in lines if part in line["text"]) for part in ("total =", word))
        assert rest["x0"] > start["x0"] + 10


@pytest.mark.parametrize(
    ("cell", "cause", "mark"),
    [
        ("![](gone.png)", "gone.png is missing", "gone.png"),
        ("![](attachment:a.png)", "a.png is missing", "a.png"),
        ("![A plot](https://example.invalid/a.png)", "on the web", "A plot: https://example.invalid/a.png"),
        ("![](data:image/png;base64,AAAA)", "cannot be read", "cannot be read"),
        (f"![]({BROKEN_PNG})", "cannot be read", "cannot be read"),
        ("\U0010fffd or \u0378", r"U\+0378", "[U+10FFFD][U+0378]"),
        ("[the plot](#curve)", "nothing is named #curve", "#curve"),
        ("<iframe src='https://example.invalid/v'></iframe>", "<iframe>", "https://example.invalid/v"),
        ("<div>" * 1200, "nested too deeply", "nested too deeply"),
        ("> " * 90 + "x", "cannot be typeset", "cannot be typeset"),
        (showing({"text/html": "<div id='p'></div><script>draw()</script>"}), "script", "script"),
        (showing({"application/javascript": "element.append('a')"}), "script", "script"),
        (showing({"application/vnd.plotly.v1+json": {}}), "plotly", "plotly"),
        (showing({VIEW: {"model_id": "x"}, "text/plain": "0%"}), "widget was not saved", "widget"),
        (showing({"text/plain": 5}), "malformed", "malformed"),
        ("$$\na\n\n+ b\n$$", "blank line", "blank line"),
    ],
    ids=range(16),
)
def test_a_gap_is_marked_in_place_but_stops_a_build(cell, cause, mark, caplog, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    pdf = export("before", cell, "after")
    assert squeezed(mark) in red_text(pdf) and "markedinredonpage1" in red_text(pdf)
    text = pdf_text(pdf)
    assert text.index("before") < text.index("[") < text.index("after")
    assert "Notebook.ipynb, cell 2: " in caplog.text
    with pytest.raises(ReportError, match=rf"^Notebook.ipynb, cell 2: .*{cause}.*\Z"):
        export("before", cell, exporter=FOR_A_BUILD)


@pytest.mark.parametrize(
    ("source", "is_broken"),
    [
        ("$$a\n \nb$$ and $$c$$", True),
        ("$$\n    a\n\n    b\n    $$", True),
        ("$$\n\\begin{aligned}a\\end{aligned}\n\n$$", True),
        ("\\begin{align*}a\n\nb\\end{align*}", True),
        ("$$\\frac{a$$", True),
        ("$$a$$\n\n$$b$$", False),
        ("costs \\$\\$\n\nor \\$\\$, and `$$` or $$", False),
        ("```\n$$a\n\nb$$\n```", False),
        ("|price|\n|-|\n|$$|\n\n|price|\n|-|\n|$$|", False),
    ],
)
def test_a_display_that_is_left_as_text(source, is_broken):
    assert bool(from_markdown(source).find(GAP)) == is_broken


def prose_cell(source, made_from):
    cell = showing({"text/markdown": made_from}, {"source": made_from}, jupyter={"source_hidden": True})
    cell.source = f"%%answer\n{source}\n"
    return cell


def test_the_first_page_names_the_cells_in_doubt(caplog):
    error = new_output("error", ename="KeyError", evalue="k", traceback=[])
    no_magic = new_output("stream", name="stderr", text="UsageError: Cell magic `%%say` not found.")
    cells = [
        new_markdown_cell("gone", metadata={"tags": ["remove-cell"]}),
        prose_cell("same", "same"),
        new_code_cell("meant", outputs=[error], metadata={"tags": ["raises-exception"]}),
        new_code_cell("a", outputs=[error]),
        r"\newpage",
        prose_cell("new", "old"),
        new_code_cell("%%say", outputs=[no_magic]),
        new_code_cell("b", metadata={"jupyter": {"source_hidden": True}}),
        new_code_cell(" "),
    ]
    notice = "Failed: cell 4 (page 1) and cell 7 (page 2). Out of date: cell 6 (page 2)."
    notice += "Never run: cell 8 (page 2)."
    pdf = export(*cells)
    assert squeezed(notice) in pdf_text(pdf, slice(1))
    marks = "[Cell 4: failed][Cell 6: out of date][Cell 7: failed][Cell 8: never run]"
    assert red_text(pdf) == squeezed(notice + marks)
    assert "cell 6: it is out of date" in caplog.text
    assert red_text(export(*cells, exporter=FOR_A_BUILD)) == ""


def test_the_longest_notice_fits_above_the_text():
    error = new_output("error", ename="E", evalue="", traceback=[])
    early = partial(new_code_cell, "e", execution_count=1)
    cells = [
        cell
        for _ in range(14)
        for cell in (new_code_cell("a"), new_code_cell("b", outputs=[error]), prose_cell("c", "d"), early())
        for cell in (cell, r"![](gone.png) \newpage")
    ]
    with open_pdf(export(*cells)) as document:
        head = document.pages[0].within_bbox((0, 12, 612, 64)).extract_text()
    assert head.startswith("Failed") and head.count("12 more") == 4 and head.endswith("more.")


@pytest.mark.parametrize(
    ("address", "is_badge"),
    [
        ("https://colab.research.google.com/assets/colab-badge.svg", True),
        ("https://kaggle.com/static/images/open-in-kaggle.svg", True),
        ("https://mybinder.org/badge_logo.svg", True),
        ("https://img.shields.io/badge/python-3.12-blue", True),
        ("https://example.invalid/badge-counts.png", False),
        ("https://example.invalid/badges/plot.svg", False),
        ("badge.svg", False),
    ],
)
def test_only_a_badge_is_dropped(address, is_badge):
    assert (pdf_text(export(f"a [![Open]({address})](https://example.invalid) b")) == "ab1") == is_badge


@pytest.mark.parametrize(
    ("data", "count", "warns"),
    [
        ({"text/plain": "line\n" * 250}, 1, False),
        ({"text/plain": "word " * 8000}, 1, True),
        ({"text/plain": "line\n" * 100}, 4, True),
        ({"text/html": "<table>" + "<tr><td>1" * 400}, 1, True),
    ],
    ids=["short", "one line", "many outputs", "table"],
)
def test_a_long_output_warns(data, count, warns, caplog, tmp_path):
    cell = showing(data)
    cell.outputs *= count
    FOR_A_BUILD.chapter(new_notebook(cells=[cell]), "n", tmp_path)
    assert ("cell 1: it prints about" in caplog.text) == warns


def test_a_broken_image_costs_only_itself():
    text = pdf_text(export(f"left ![]({BROKEN_PNG}) right"))
    assert "left[animagecannotberead]right" in text


def test_links_that_lead_somewhere_are_no_gaps():
    links = "[a](#Part-1) [b](#n) [c](#) [d](other.ipynb#x)"
    assert pdf_text(export(links, "# Part 1", "<a name='n'></a>", exporter=FOR_A_BUILD)) == "abcdPart11"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "/home/jo/env/lib/python3.12/site-packages/sklearn/base.py:4: Warning",
            "sklearn/base.py:4: Warning",
        ),
        (r"C:\Users\Jo Li\env\Lib\site-packages\numpy\a.py:9: Warning", r"numpy\a.py:9: Warning"),
        ("File ~/my env/dist-packages/a/b.py:3, in f", "File a/b.py:3, in f"),
        ('File "/Users/jo/My Course/hw.py", line 2', 'File "hw.py", line 2'),
        (f"no file {Path.home()}/data.csv", "no file ~/data.csv"),
        pytest.param(f"run {sys.prefix}/bin/pip", "run …/bin/pip", id="environment"),
        ("3/8 [2 it/s] a / b https://a.org/x/y.py", "3/8 [2 it/s] a / b https://a.org/x/y.py"),
    ],
)
def test_private_paths(text, expected):
    assert without_private_paths(text) == expected


def test_no_warning_or_gap_prints_a_private_path():
    path = "/home/jo/env/site-packages/a.py"
    outputs = [
        new_output("stream", name="stderr", text=f"{path}:1: UserWarning"),
        new_output("error", ename="E", evalue="", traceback=[f"File \x1b[32m{path}:2"]),
    ]
    text = pdf_text(export(new_code_cell("", outputs=outputs), r"![C:\home\jo\b.png](/home/jo/b.png)"))
    assert "a.py:1" in text and "a.py:2" in text and "b.png" in text and "home" not in text


def test_a_chapter_lists_the_files_that_it_asks_for(tmp_path):
    notebook = new_notebook(cells=[new_markdown_cell("![](a%20b.png) ![](https://example.invalid/c.png)")])
    assert EXPORTER.chapter(notebook, "n", tmp_path).images == {tmp_path / "a b.png"}


@pytest.mark.parametrize(("paper", "size"), [("letter", (612, 792)), ("a4", (595, 842))])
def test_paper(paper, size):
    with open_pdf(compile_pdf([Chapter([("here", "x")])], "", "", print, paper)) as document:
        assert (round(document.pages[0].width), round(document.pages[0].height)) == size
