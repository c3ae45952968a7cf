"""What goes into a hand-in: its zip, its appendix and its title block."""

import io
import re
import shutil
import tomllib
import zipfile
from pathlib import Path

import nbformat
import pytest
from building import build, link, output_file, record, results, unzipped, with_metadata, write
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import ROOT, open_pdf, pdf_text, squeezed, write_notebook

from course_report import ReportError
from course_report.build.appendix import place_of_code
from course_report.build.patterns import is_excluded
from course_report.build.privacy import Shortener, is_credential
from course_report.build.settings import Settings, assignment_settings
from course_report.build.typesetting import PARTS
from course_report.pdf.chapter import Chapter
from course_report.pdf.document import compile_pdf
from course_report.pdf.listings import highlighted
from course_report.protocol import plain

slow = pytest.mark.slow
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


def lacking(readme):
    return [line.strip() for line in readme.partition("from this folder:")[2].strip().splitlines()]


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
    link("notebooks/one/link.csv", "../../outside.csv")
    names = "['table.csv', 'link.csv', '../../outside.csv', '.env', 'kaggle.json', "
    link("notebooks/one/far", "../../data")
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
    assert "table.csv" in said and "left out, as given with -p: course/a.txt\n" in said
    assert "a parameter's data (include adds them): default.csv" in said
    texts = [content.decode() for name, content in files.items() if name != "one.pdf"] + [
        pdf_text("build/one.pdf")
    ]
    for text in texts:
        assert not re.search(f"PRIVATE|{re.escape(str(project))}|site-packages|ipykernel_", text)
    assert "numpy/_core/fromnumeric.py" in texts[-1] and "UserWarning:mine" in texts[-1]


@slow
def test_the_build_names_what_one_might_expect_in_the_zip_and_include_adds_it(project):
    for name in ("extra/kaggle.json", "extra/b.txt", "cipher_key.csv"):
        write(f"notebooks/one/{name}", "1")
    write("notebooks/one/api_keys.py", "KEY = 'PRIVATE'")
    write("notebooks/report.toml", "include = ['extra', '*.py', 'cipher_key.csv', 'wanted.csv']")
    writing = "for name in ('wanted.csv', 'scratch.csv'): open(name, 'w').close()"
    write_notebook(Path("notebooks/one/q1.ipynb"), "import api_keys; open('cipher_key.csv').close()", writing)
    said = build("one")
    own = {name.removeprefix("notebooks/one/") for name in unzipped("build/one.zip") if "one/" in name}
    assert own == {"q1.ipynb", "extra/b.txt", "cipher_key.csv", "wanted.csv"}
    assert (
        "exact path): api_keys.py, extra/kaggle.json\n" in said
        and "(include adds them): scratch.csv\n" in said
    )
    assert "PRIVATE" not in pdf_text("build/one.pdf")


def test_a_credential_is_told_from_data_by_the_words_of_its_name():
    private = """kaggle.json api_key.txt apiKeys.py OPENAI_KEY hf_token.txt token.pickle secrets_local.py
    id_rsa client_secret_12.json awscredentials.csv db-password.txt service-account.json server.key a.pem
    prod.env auth.json db_pass.txt pwd secret_config.py password2.txt answer_key_password.txt"""
    data = """token_counts.csv tokenizer.py keypoints.npy monkey.png secretary.csv kaggle_train.csv
    secret_sharing.py password_strength.csv answer_key.csv forward_pass.py pass_rates.csv authors.csv"""
    names = private.split() + data.split()
    assert [name for name in names if is_credential(name)] == private.split()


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
def test_a_private_file_stays_out_by_any_part_of_its_path(project):
    data = [".private/notes.txt", "secrets/key.json", "secrets/a.csv", "data/.cache/b.csv"]
    for name in data:
        write(f"notebooks/hw-keys/{name}", "PRIVATE")
    for name in (".env.py", ".private/tools.py", "secrets/config.py", "../../.home/shared.py"):
        write(f"notebooks/hw-keys/{name}", "VALUE = 'PRIVATE'")
    cells = [
        f"for name in {[*data, 'a.csv']}: open(name).close()",
        "%run .env.py",
        "import sys; sys.path += ['.private', 'secrets', '../../.home']; import config, shared, tools",
    ]
    write("notebooks/hw-keys/a.csv", "1")
    write_notebook(Path("notebooks/hw-keys/q1.ipynb"), *cells)
    build("hw-keys")
    own = {name.removeprefix("notebooks/") for name in unzipped("build/hw-keys.zip")}
    assert own == {
        "README.md",
        "hw-keys.pdf",
        "results.json",
        "report.toml",
        "hw-keys/q1.ipynb",
        "hw-keys/a.csv",
    }
    assert "PRIVATE" not in pdf_text("build/hw-keys.pdf")


@slow
def test_an_excluded_notebook_is_neither_run_nor_handed_in(project):
    write("notebooks/report.toml", "exclude = ['scratch*']")
    write_notebook(Path("notebooks/one/scratch.ipynb"), "1 / 0")
    write_notebook(Path("notebooks/one/q1.ipynb"), "1")
    assert "nothing in one matches" not in build("one")
    assert not [name for name in zipfile.ZipFile("build/one.zip").namelist() if "scratch" in name]
    write("notebooks/report.toml", "exclude = ['*.ipynb']")
    assert "leaves one no notebook" in build("one", succeeds=False)


@slow
def test_the_zip_opens_on_the_students_work_and_says_what_it_lacks(project, monkeypatch):
    write(".cache/library/table", "")
    write("site/fancy_net-2.1.dist-info/METADATA", "Name: fancy-net\nVersion: 2.1+cpu\n")
    write("site/fancy_net-2.1.dist-info/top_level.txt", "fancy\n")
    monkeypatch.syspath_prepend(project / "site")
    for name in ("runs/1.txt", "runs/2.txt", "whole/1.txt", "big.csv", "config.py"):
        write(f"notebooks/one/{name}", "'PRIVATE'")
    settings = "author = 'Ada'\nstudent_id = 123\ninclude = ['whole', '*.csv']\n"
    write("notebooks/report.toml", settings + "exclude = ['big.csv', 'config.py', '*.ckpt', 'bgi.csv']")
    cells = [
        "import config, os, pandas; pandas.Timestamp(0, tz='Asia/Tokyo'); open('big.csv').close()",
        "open('../../.cache/library/table').close()",
        "def later():\n    import yaml, fancy.layers as layers",
        f"os.listdir('runs'), os.listdir('whole'), {output_file('a.ckpt')}.write_text('1')",
    ]
    write_notebook(Path("notebooks/one/q1.ipynb"), *cells, parameters="seed = 0\nsizes = [1, 2]")
    said = build("one", "-p", "seed", "4")
    assert "listed runs/, and" in said and "include" in said and said.count("nothing in one matches") == 1
    with zipfile.ZipFile("build/one.zip") as archive:
        names = {name.removeprefix("one/") for name in archive.namelist() if not name.endswith("/")}
        readme, tool = archive.read("one/README.md").decode(), archive.read("one/tool/course-report.zip")
    assert names == {
        *("one.pdf", "README.md", "results.json", "tool/course-report.zip", "tool/constraints.txt"),
        *("notebooks/report.toml", "notebooks/one/q1.ipynb", "notebooks/one/whole/1.txt"),
    }
    assert not [name for name in zipfile.ZipFile(io.BytesIO(tool)).namelist() if "/helpers/" in name]
    assert "Ada · 123" in readme and "seed = 4; sizes = [1, 2]" in readme
    assert readme.count("tool/course-report.zip fancy-net==2.1\n") == 2
    assert lacking(readme) == [
        "notebooks/one/big.csv",
        "notebooks/one/config.py",
        "the rest of notebooks/one/runs/",
    ]
    assert not re.search("&&|source|python3", readme) and "PRIVATE" not in pdf_text("build/one.pdf")
    assert Path("build/one/a.ckpt").is_file()


@slow
def test_outputs_and_images_pass_the_same_gate_and_all_that_is_left_out_is_named(project):
    private = [".env", "kaggle.json", *(f"secrets/{number}.txt" for number in range(30))]
    for name in [*private, "a.txt", "cipher_key.txt"]:
        write(f"notebooks/one/cfg/{name}", "1")
    write("notebooks/one/.private/p.svg", SVG)
    write("notebooks/report.toml", "include = ['cfg', 'snap/cipher_key.txt']")
    copy = f"import shutil; shutil.copytree('cfg', {output_file('snap')})"
    write_notebook(Path("notebooks/one/q1.ipynb"), copy, prose="# Q\n\n![](.private/p.svg)")
    said, files = build("one"), unzipped("build/one.zip")
    own = {name for name in files if re.search("cfg/.|snap/|private", name)}
    assert own == {"notebooks/one/cfg/a.txt", "snap/a.txt", "snap/cipher_key.txt"}
    assert ".private/p.svg (which the PDF shows)" in said and "nothing in one matches" not in said
    assert all(f"snap/{name}" in said and Path("build/one/snap", name).is_file() for name in private)
    assert {f"notebooks/one/cfg/{name}" for name in private} < set(lacking(files["README.md"].decode()))


@slow
def test_what_would_make_a_rerun_differ_is_named_with_its_mend(project):
    for name in ("d.csv", "log.txt", "train.py"):
        write(f"notebooks/one/{name}", "1")
    cells = [
        "from pathlib import Path; Path('d.csv').write_text(Path('./d.csv').read_text() * 2)",
        "with open('log.txt', 'a') as log: log.write('x')",
        "try: Path('cache').read_text()\nexcept OSError: Path('cache').write_text('1')",
        'import sys\n!"{sys.executable}" train.py',
    ]
    write_notebook(Path("notebooks/one/q1.ipynb"), *cells)
    said, files = build("one"), unzipped("build/one.zip")
    readme = files["README.md"].decode()
    assert "changed log.txt, d.csv, so a rerun may differ" in said and "output_path" in said
    assert "may differ:\n\n    notebooks/one/log.txt\n    notebooks/one/d.csv\n" in readme
    assert "(include adds them): train.py\n" in said and lacking(readme) == ["notebooks/one/train.py"]
    assert "notebooks/one/cache" not in files


@slow
def test_with_the_files_that_it_lists_in_place_the_readmes_command_repeats_the_run(project):
    data = {"notebooks/one/data/alt.csv": "1", "notebooks/one/usual/a.csv": "2", "far/b.csv": "3"}
    for name, text in data.items():
        write(name if name.startswith("far") else f"course/{name}", text)
    reads = record("{'got': [open(p).read() for p in (data_file, usual_dir + '/a.csv', far_dir + '/b.csv')]}")
    parameters = "data_file = None\nusual_dir = 'usual'\nfar_dir = None"
    write_notebook(Path("course/notebooks/one/q1.ipynb"), reads, parameters=parameters)
    build("one", "-p", "data_file", "notebooks/one/data/alt.csv", "-p", "far_dir", "../far", cwd="course")
    shutil.unpack_archive("course/build/one.zip", "copy")
    readme = Path("copy/one/README.md").read_text("utf-8")
    for name in set(lacking(readme)) - {"far"}:
        write(f"copy/one/{name}", data[name])
    build(*re.search("bin/course-report build (.*)", readme)[1].split(), cwd="copy/one")
    assert results("copy/one/build") == results("course/build")
    assert results("course/build")["one/q1"]["got"] == ["1", "2", "3"]


@pytest.mark.parametrize("pattern", ["*.csv", "**/*.csv", "a", "a/*", "a/**/c.*", "?.txt", "*/b"])
def test_exclude_matches_what_include_matches(project, pattern):
    names = ["x.csv", "y.txt", "a/x.csv", "a/b/c.csv", "a/c.txt", "ab/b/z"]
    for name in names:
        write(name, "")
    found = set(Path().glob(pattern))
    expected = [name for name in names if found & {Path(name), *Path(name).parents}]
    assert [name for name in [*names, "../x.csv"] if is_excluded(name, [pattern])] == expected


@slow
def test_the_appendix_prints_each_imported_file_whole_and_once_under_its_question(project):
    rule = "def used():\n    return 1\n\n\ndef unused():\n    return '" + "x" * 97 + "'\n"
    for name, text in {"models/rule": rule, "models/other": "OTHER = 1", "show/draw": "DRAW = 1"}.items():
        write(f"helpers/{name}.py", text)
    write("helpers/models/base.py", "SHARED = 1")
    write("helpers/__init__.py", "")
    write("notebooks/one/mine.py", "def my_kernel(x):\n    return x\n")
    write("notebooks/report.toml", "paper = 'a4'\n[assignments.two]\ncode = 'all'")
    imports = "import helpers.models.rule, helpers.models.base, helpers.show.draw"
    cells = [
        imports,
        "%%markdown\nPROSE",
        "print('COLLAPSED'.lower())",
        "display({'text/markdown': 'REMOVED'}, raw=True)",
    ]
    for name in ("one/q1", "two/q1"):
        path = write_notebook(Path(f"notebooks/{name}.ipynb"), *cells, record("{}", headline="WITHDRAWN"))
        hidden = {"jupyter": {"source_hidden": True}}
        with_metadata(path, c3=hidden, c4={"tags": ["remove-output"]}, c5={"tags": ["remove-cell"]})
    write_notebook(Path("notebooks/one/q2.ipynb"), imports, "import mine")
    build()
    one, two, report = (pdf_text(f"build/{name}.pdf") for name in ("one", "two", "report"))
    assert [text.count(squeezed(rule)) for text in (one, two, report)] == [1, 1, 1]
    assert [word for word in ("OTHER", "DRAW", "COLLAPSED", "REMOVED", "WITHDRAWN") if word in one] == []
    assert "SHARED" in two and "SHARED" not in one and "DRAW" not in two and "OTHER" not in two
    assert "COLLAPSED" in two and one.count("PROSE") == two.count("PROSE") == 1
    with open_pdf("build/one.pdf") as document:
        first, second = (page.extract_text_lines() for page in document.pages[-2:])
        number = len(document.pages) - 1
    assert "Code for Q1" in [line["text"] for line in first[:3]]
    assert "Code for Q2" in [line["text"] for line in second[:2]]
    assert any(f"helpers/models/rule.py (page {number})" in line["text"] for line in second)
    longest = next(line for line in first if "xxx" in line["text"])
    assert longest["text"].startswith("return") and longest["text"].endswith("'")
    assert min(char["size"] for char in longest["chars"]) > 7.99
    with zipfile.ZipFile("build/one.zip") as archive:
        assert archive.read("one/helpers/models/other.py") == b"OTHER = 1"


@slow
def test_a_table_of_parameters_longer_than_a_page_is_printed_whole(project):
    write_notebook(Path("notebooks/one/q1.ipynb"), "the_end = 1", parameters="sizes = [1]")
    with_metadata("notebooks/one/q1.ipynb", c1={"jupyter": {"source_hidden": True}})
    build("one", "-p", "sizes", list(range(2000)))
    code, _, table = pdf_text("build/one.pdf").rpartition("Howtheresults")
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
        ("%%answer\nIt is {x}.", "text/markdown", [], False),
        ("x = fit(); say(f'{x}')", "text/markdown", ["remove-output"], False),
        ("x = fit(); say(f'{x}')", "text/markdown", [], True),
        ("model.fit(X, verbose=True)", "text/plain", ["remove-output"], True),
        ("np.save('a.npy', x)", None, [], True),
        ("%%time\nfit()", "text/plain", [], True),
    ],
)
def test_prose_is_told_from_an_experiment(source, output, tags, shown):
    outputs = [nbformat.v4.new_output("display_data", {output: "x"})] if output else []
    cell = nbformat.v4.new_code_cell(source, outputs=outputs, metadata={"tags": tags})
    assert place_of_code(cell, "appendix") == ("appendix" if shown else "none")


def test_code_keeps_its_colours_and_every_character():
    code = 'def f(x):\n    return "#panic()" + ' + "y" * 90
    markup = f"#source-file({highlighted(code, 'python')})"
    assert "ink.keyword" in markup and "ink.string" in markup
    pdf = compile_pdf([Chapter([("a.py", markup)], PARTS)], "T", "", print, strict=True)
    assert squeezed(code) in pdf_text(pdf)


def test_a_new_assignment_makes_no_statement_of_ours():
    assert assignment_settings(ROOT / "notebooks/cse151-pa3").resources
    assert assignment_settings(ROOT / "notebooks/new").resources == ""


@given(st.text(), st.text())
def test_a_zips_settings_read_back(name, author):
    assert tomllib.loads(Settings(author=author).as_toml(name))["assignments"][name]["author"] == author


def test_a_short_folder_name_is_not_mistaken_for_a_path(monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: Path("/root"))
    text = "<root><code>(a + b)/code</code></root>"
    assert Shortener([Path("/code")], []).within(text) == text


def test_paths_are_shortened_and_their_lookalikes_are_not(monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: Path("/home/al"))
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
