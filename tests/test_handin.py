"""What goes into a hand-in: its zip, its appendix and its title block."""

import ast
import re
import shutil
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import nbformat
import pytest
from building import build, record, results, unzipped, with_metadata, write
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import ROOT, open_pdf, pdf_text, squeezed, write_notebook

from course_report import ReportError
from course_report.build.calls import Calls, nested
from course_report.build.cells import shows_code
from course_report.build.code_pages import source_file
from course_report.build.excerpts import Module
from course_report.build.privacy import Shortener, is_credential
from course_report.build.settings import Settings, assignment_settings
from course_report.build.typesetting import PARTS
from course_report.pdf.chapter import Chapter
from course_report.pdf.document import compile_pdf
from course_report.protocol import plain

slow = pytest.mark.slow
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@slow
def test_the_zip_holds_what_a_rerun_needs_and_nothing_private(project):
    private = [
        "kaggle.json",
        "notes.txt",
        "env/conda-meta/x",
        ".env",
        "course/a.txt",
        "default.csv",
        "unused.py",
    ]
    for name in [*private, "table.csv", "extra/b.txt", "figs/old.txt", "../../outside.csv", "../../data/x"]:
        write(f"notebooks/one/{name}", "PRIVATE" if name not in ("table.csv", "extra/b.txt") else "1")
    write("notebooks/utils.py", "def shared():\n    return 3\n")
    write("notebooks/img/s.svg", SVG)
    write(
        "notebooks/report.toml", "[assignments.one]\ninclude = ['extra']\n[assignments.b]\ntitle = 'PRIVATE'"
    )
    Path("notebooks/one/link.csv").symlink_to("../../outside.csv")
    names = "['table.csv', 'link.csv', '../../outside.csv', '.env', 'kaggle.json', "
    Path("notebooks/one/far").symlink_to("../../data")
    write("notes.txt", "PRIVATE")
    names += "'far/../notes.txt', other_file, data_path + '/a.txt']"
    write_notebook(
        Path("notebooks/one/q1.ipynb"),
        "import os, sys, warnings; sys.path.append('..'); import numpy, utils",
        f"for name in {names}: open(name).read()\nfor name in os.listdir(): os.path.isfile(name)",
        "with open('figs/new.txt', 'w') as file: file.write('x')\nopen('figs/new.txt').read()",
        "warnings.warn('mine'); numpy.mean([]); print(data_path, os.getcwd(), numpy); utils.shared()",
        parameters="data_path = None\nother_file = 'default.csv'",
        prose="# Q\n\n![](../img/s.svg)",
    )
    said = build("-p", "data_path", "notebooks/one/course")
    files = unzipped("build/one.zip")
    own = {
        "one/q1.ipynb",
        "one/table.csv",
        "one/extra/b.txt",
        "one/figs/",
        "utils.py",
        "img/s.svg",
        "report.toml",
    }
    assert set(files) == {"README.md", "one.pdf", "results.json"} | {f"notebooks/{name}" for name in own}
    assert "table.csv" in said and "left out, as named by a parameter: a.txt, default.csv" in said
    texts = [content.decode() for name, content in files.items() if name != "one.pdf"] + [
        pdf_text("build/one.pdf")
    ]
    for text in texts:
        assert not re.search(f"PRIVATE|{re.escape(str(project))}|site-packages|ipykernel_", text)
    assert "numpy/_core/fromnumeric.py" in texts[-1] and "UserWarning:mine" in texts[-1]


@slow
def test_the_build_names_what_one_might_expect_in_the_zip_and_include_adds_it(project):
    for name in ("extra/kaggle.json", "extra/b.txt", "answer_key.csv"):
        write(f"notebooks/one/{name}", "1")
    write("notebooks/one/api_keys.py", "KEY = 'PRIVATE'")
    write("notebooks/report.toml", "include = ['extra', '*.py', 'answer_key.csv', 'wanted.csv']")
    writing = "for name in ('wanted.csv', 'scratch.csv'): open(name, 'w').close()"
    write_notebook(Path("notebooks/one/q1.ipynb"), "import api_keys; open('answer_key.csv').close()", writing)
    said = build("one")
    own = {name.removeprefix("notebooks/one/") for name in unzipped("build/one.zip") if "one/" in name}
    assert own == {"q1.ipynb", "extra/b.txt", "answer_key.csv", "wanted.csv"}
    assert "credential: kaggle.json, api_keys.py\n" in said and "(include adds them): scratch.csv\n" in said
    assert "PRIVATE" not in pdf_text("build/one.pdf")


def test_a_credential_is_told_from_data_by_the_words_of_its_name():
    private = """kaggle.json api_key.txt apiKeys.py OPENAI_KEY hf_token.txt token.pickle secrets_local.py
    id_rsa client_secret_12.json awscredentials.csv db-password.txt service-account.json server.key a.pem
    prod.env"""
    data = "token_counts.csv tokenizer.py keypoints.npy monkey.png secretary.csv kaggle_train.csv"
    names = private.split() + data.split()
    assert [name for name in names if is_credential(Path(name))] == private.split()


@slow
def test_built_in_data_is_packed_only_when_it_is_what_was_read(project):
    load = "import helpers as h; h.load_newsgroups(newsgroups_path)"
    write_notebook(Path("notebooks/one/q1.ipynb"), load, parameters="newsgroups_path = None")
    build("one")
    files = {name.removeprefix("data/newsgroups/") for name in unzipped("build/one.zip") if "data/" in name}
    assert files == {"MD5SUMS", "README.md", "pa3train.txt.gz", "pa3test.txt.gz", "pa3dictionary.txt.gz"}
    shutil.copytree(ROOT / "data/newsgroups", "data/course")
    build("one", "-p", "newsgroups_path", "data/course")
    assert not any(name.endswith(".gz") for name in unzipped("build/one.zip"))


@slow
def test_the_appendix_prints_what_ran_in_a_graders_order(project):
    write("notebooks/one/mine.py", "def my_kernel(x):\n    return x\n")
    write("notebooks/one/idle.py", "def never_called():\n    pass\n")
    say = "display(Markdown(f'{}{{1}}'))".format
    path = write_notebook(
        Path("notebooks/one/q1.ipynb"),
        "import helpers as h, idle, mine; from helpers import GDA; from IPython.display import Markdown",
        f"h.load_model({str(ROOT / 'tests/fixtures/models-v1/softmax.npz')!r}); h.MLP(3)",
        "model = h.Perceptron().fit(mine.my_kernel([[0.0], [1.0]]), [0, 1])",
        say("PROSE"),
        "print('COLLAPSED'.lower())",
        "print('REMOVED')",
        record("{}", headline="WITHDRAWN"),
    )
    with_metadata(
        path,
        c5={"jupyter": {"source_hidden": True}},
        c6={"tags": ["remove-output"]},
        c7={"tags": ["remove-cell"]},
    )
    build("one")
    text = pdf_text("build/one.pdf")
    order = [
        text.rindex(part) for part in ("classPerceptron", "defone_pass", "defmy_kernel", "model=h.Perceptron")
    ]
    assert max(order[:2]) < order[2] < order[3] and text.count("PROSE") == 1 and "collapsed" in text
    absent = "classGDA classSoftmax classMLP defcheck_ defload_model never_called COLLAPSED REMOVED WITHDRAWN"
    assert [word for word in absent.split() if word in text] == []
    assert nbformat.read("build/one/q1.ipynb", 4).cells[5].metadata.jupyter.source_hidden


@slow
def test_the_appendix_keeps_each_rule_and_drops_the_machinery(project):
    fit = "h.{}().fit([[0.0], [1.0], [2.0], [3.0]], [0, 1, 0, 1]).predict([[0.0]])".format
    write_notebook(
        Path("notebooks/one/q1.ipynb"), "import helpers as h", fit("SoftmaxRegression"), fit("GDA")
    )
    build("one")
    text = pdf_text("build/one.pdf")
    kept = ["def softmax_loss", "def cross_entropy", "def lbfgs", "SUFFICIENT", "def _apply_bayes_rule"]
    dropped = [
        "class Whitening",
        "def times_inverse_hessian",
        "def combine_rows",
        "__init__",
        "def linear_scores",
    ]
    assert [words for words in kept + dropped if squeezed(words) in text] == kept


@slow
def test_a_table_of_parameters_longer_than_a_page_is_printed_whole(project):
    write_notebook(Path("notebooks/one/q1.ipynb"), "the_end = 1", parameters="sizes = [1]")
    with_metadata("notebooks/one/q1.ipynb", c1={"jupyter": {"source_hidden": True}})
    build("one", "-p", "sizes", list(range(2000)))
    table, _, code = pdf_text("build/one.pdf").partition("Howtheresults")[2].rpartition("Theexperiments")
    assert all(f"{size}," in table for size in range(1999)) and "the_end" in code


@slow
def test_the_settings_shape_the_pdf(project):
    legend = "display({'text/plain': 'x'}, raw=True, metadata={'course_report': {'legend': 'A *TICK*.'}})"
    both = f"display({{'image/svg+xml': {SVG!r}, 'image/png': 'AAAA'}}, raw=True)"
    for name in ("one", "two"):
        write_notebook(Path(f"notebooks/{name}/q1.ipynb"), f"code_of_{name} = 1", legend, legend, both)
    with_metadata("notebooks/one/q1.ipynb", **{f"c{n}": {"jupyter": {"source_hidden": True}} for n in (2, 3)})
    write(
        "notebooks/report.toml",
        """author = '#panic()'\nstudent_id = 1234\ndate = 2026-03-01
        discussed_with = ['A', 'B']\ncode = 'none'
        [assignments.one]\ncourse = 'ML 1'\npaper = 'A4'\ncode = 'inline'
        resources = 'Ours'\nnote = '*GAP*'""",
    )
    assert "No author" not in build()
    one, two, report = (pdf_text(f"build/{name}.pdf") for name in ("one", "two", "report"))
    assert one.startswith("ML1one#panic()·1234·2026-03-01Discussedwith:A,BResourcesused:Ours")
    assert "Resourcesused:notstated" in two and "Resourcesused:ML1one:Ours.two:notstated." in report
    assert one.count("code_of_one") == 1 and "code_of_one" in one.rpartition("Appendix")[0]
    assert "code_of_two" not in two + report and ["GAP" in text for text in (one, two, report)] == [1, 0, 1]
    assert (
        one.count("ATICK.")
        == report.count("ATICK.")
        == pdf_text("build/one.pdf", slice(1)).count("TICK")
        == 1
    )
    for name, width in (("one", 595), ("two", 612)):
        with open_pdf(f"build/{name}.pdf") as document:
            assert {round(page.width) for page in document.pages} == {width}
    assert [path.suffix for path in Path("build/one/figures").iterdir()] == [".svg"]


@slow
def test_a_cell_tagged_show_input_prints_once_where_it_stands(project):
    settings = ("appendix", "inline", "none")
    for name in settings:
        write_notebook(path := Path(f"notebooks/{name}/q1.ipynb"), "tagged = 1", "ordinary = 2")
        with_metadata(path, c1={"tags": ["show-input"]})
    write("notebooks/report.toml", "".join(f"[assignments.{name}]\ncode = '{name}'\n" for name in settings))
    build()
    parts = [pdf_text(f"build/{name}.pdf").rpartition("Appendix")[::2] for name in settings]
    counts = {word: [[part.count(word) for part in pdf] for pdf in parts] for word in ("tagged", "ordinary")}
    assert counts == {"tagged": [[1, 0], [1, 0], [0, 0]], "ordinary": [[0, 1], [1, 0], [0, 0]]}


@slow
def test_a_missing_author_warns_once_and_a_missing_figure_stops_the_build(project):
    write_notebook(Path("notebooks/one/q1.ipynb"), "1")
    write_notebook(Path("notebooks/two/q1.ipynb"), "1")
    assert build().count("No author") == 1
    before = results()
    write_notebook(Path("notebooks/two/q1.ipynb"), "1", prose="# Q\n\nSee [the figure](#nowhere).")
    said = build("--reuse", succeeds=False)
    assert "two/q1.ipynb, cell 1" in said and "nowhere" in said and results() == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("autor = 'x'", "Did you mean 'author'"),
        ("[assignments.other]\nstudentid = 1", "Did you mean 'student_id'"),
        ("[assignment.one]\ntitle = 'x'", "Did you mean 'assignments'"),
        ("paper = 'a5'", "paper must be 'letter' or 'a4'"),
        ("code = false", "code must be"),
        ("include = ['/etc']", "from the assignment's folder"),
        ("assignments = ['one']", "a table of its own"),
    ],
)
def test_a_wrong_setting_is_refused(project, text, cause):
    write("report.toml", text)
    with pytest.raises(ReportError, match=cause):
        assignment_settings(project / "one")


@pytest.mark.parametrize(
    ("source", "output", "tags", "shown"),
    [
        ("say(f'{x}')", "text/markdown", [], False),
        ("%%answer\nIt is {x}.", "text/markdown", [], False),
        ("if tied:\n    say('A tie.')", None, [], False),
        ("x = fit(); say(f'{x}')", "text/markdown", ["remove-output"], False),
        ("x = fit(); say(f'{x}')", "text/markdown", [], True),
        ("model.fit(X, verbose=True)", "text/plain", ["remove-output"], True),
        ("np.save('a.npy', x)", None, [], True),
        ("read_csv('a.csv')", "text/html", [], True),
        ("%%time\nfit()", "text/plain", [], True),
    ],
)
def test_prose_is_told_from_an_experiment(source, output, tags, shown):
    outputs = [nbformat.v4.new_output("display_data", {output: "x"})] if output else []
    assert shows_code(nbformat.v4.new_code_cell(source, outputs=outputs, metadata={"tags": tags})) == shown


def test_code_keeps_its_colours_and_every_character():
    code = 'def f(x):\n    return "#panic()" + ' + "y" * 90
    markup = source_file("a.py", code)
    assert "ink.keyword" in markup and "ink.string" in markup
    pdf = compile_pdf(
        [Chapter([("a.py", markup)], PARTS + "#show: code-columns\n")], "T", "", print, strict=True
    )
    assert squeezed(code) in pdf_text(pdf)


def test_a_new_assignment_makes_no_statement_of_ours():
    assert assignment_settings(ROOT / "notebooks/cse151-pa3").resources
    assert assignment_settings(ROOT / "notebooks/new").resources == ""


@given(st.text(), st.text())
def test_a_zips_settings_read_back(name, author):
    assert tomllib.loads(Settings(author=author).as_toml(name))["assignments"][name]["author"] == author


def test_every_rule_for_the_appendix_names_something():
    names = [
        f"{path.relative_to(ROOT / 'helpers').as_posix()}:{code.co_qualname}"
        for path in ROOT.glob("helpers/**/*.py")
        for code in nested(compile(path.read_text("utf-8"), path, "exec"))
    ]
    for patterns in tomllib.loads((ROOT / "helpers/appendix.toml").read_text("utf-8")).values():
        assert [pattern for pattern in patterns if not any(fnmatchcase(n, pattern) for n in names)] == []


def test_every_excerpt_of_helpers_is_python_that_holds_its_functions():
    for path in [*ROOT.glob("helpers/models/*.py"), *ROOT.glob("helpers/features/*.py")]:
        source = path.read_text("utf-8")
        whole, excerpt = (
            {node.name for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)}
            - {"__init__"}
            for text in (source, Module(source).excerpt(lambda name: True, lambda name: False))
        )
        assert whole == excerpt, path


def test_an_excerpt_outlines_on_request_and_keeps_only_a_constructor_that_works():
    stores = "class A:\n    def __init__(self, x):\n        self.x = x\n\n"
    works, method = stores.replace("= x", "= 2 * x"), '    def f(self):\n        """Rule."""\n        '

    def excerpt(start, outlined):
        return Module(f"K = 1\n\n{start}{method}return K").excerpt(lambda name: True, outlined.__contains__)

    assert excerpt(stores, []) == f"K = 1\n\nclass A:\n{method}return K"
    assert excerpt(works, ["A.f"]) == f"{works}{method}..."


@given(st.lists(st.integers(0, 9), max_size=30))
def test_the_functions_that_ran_are_those_that_were_called(called):
    reported, scope = [], {}
    module = compile("".join(f"def f{n}(): pass\n" for n in range(10)), "made-up.py", "exec")
    calls = Calls(reported.append)
    calls.watch(module, "m")
    exec(module, scope)
    for number in called:
        scope[f"f{number}"]()
    calls.collect(scope)
    assert set(reported) == {"m:<module>", *(f"m:f{number}" for number in called)}


def test_a_short_folder_name_is_not_mistaken_for_a_path(monkeypatch):
    monkeypatch.setenv("HOME", "/root")
    text = "<root><code>(a + b)/code</code></root>"
    assert Shortener([Path("/code")], []).within(text) == text


def test_paths_are_shortened_and_their_lookalikes_are_not(monkeypatch):
    monkeypatch.setenv("HOME", "/home/al")
    shortener = Shortener([Path("/home/al/ml")], [Path("/mnt/secret/digits")])
    text = "/home/al/ml/a.py:3 '/home/al/x' /mnt/secret/digits/b /var/t/ipykernel_12/345.py:1 /home/al/ml."
    assert shortener.within(text) == "a.py:3 '~/x' digits/b cell:1 .."
    for same in ("/home/alice/x", "https://example.org/home/al/x", {"image/png": "+/home/al/"}):
        assert shortener.within(same) == same


@given(st.text(alphabet="1.) $\\*_<&#-a`[]", min_size=1).filter(str.strip))
def test_plain_text_stays_text(text):
    from bs4 import BeautifulSoup

    page = BeautifulSoup(MarkdownIt().render(plain(text)), "html5lib").body
    assert page.get_text().split() == text.split() and {tag.name for tag in page.find_all()} <= {"p", "span"}
    assert all(len(part) == 1 for part in page.strings if {"$", "\\"} & set(part))
