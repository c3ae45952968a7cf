"""--reuse against its oracle, a fresh build."""

import os
import random
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from building import build, link, output_file, record, rerun, results, snapshot, unzipped, write
from support import pdf_text, write_notebook

from course_report.build import reuse

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="20"><text y="15">PICTURE{}</text></svg>'
# What a notebook evaluates, and the file that then changes.
READS = {
    "open(os.path.expanduser('~/v.csv')).read()": "home/v.csv",
    "open('no' + 'extension').read()": "notebooks/one/noextension",
    "open('linked/x').read()": "elsewhere/x",
    "open('linked/../beside').read()": "beside",
    "[p.read_text() for p in pathlib.Path('../../digits').iterdir()]": "digits/{}",
    "sorted(glob.glob('found/**/*.txt', recursive=True))": "notebooks/one/found/{}/a.txt",
    "[entry.stat().st_size for entry in os.scandir('sized')]": "notebooks/one/sized/a",
    "os.path.getsize('measured')": "notebooks/one/measured",
    "os.path.getsize('../../data/measured')": "data/measured",
    "sorted(glob.glob('../../data/g/*/f0'))": "data/g/{}/f0",
    "__import__('helpers').VALUE": "helpers/__init__.py",
    "[os.path.exists(f'flag{n}') for n in range(40)]": "notebooks/one/flag{}",
    "__import__('utils').VALUE": "notebooks/utils.py",
    "[bool(importlib.util.find_spec(f'extra{n}')) for n in range(40)]": "notebooks/extra{}.py",
    "runpy.run_path('script.py')['VALUE']": "notebooks/one/script.py",
}
IMPORTS = "import glob, importlib.util, os, pathlib, runpy, sys; sys.path.append('..')"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    return tmp_path


def change(pattern, step):
    write(pattern.format(step), f"VALUE = {'1' * (step + 1)}")


def write_readers(expressions, prose="# First", made="1"):
    values = f"values = [seed, os.getenv('FLAVOUR'), {', '.join(expressions)}]"
    save = f"{output_file('kept.txt')}.write_text(str([values[:3], {made}]))"
    cells = [IMPORTS, values, save, record("{'values': values}")]
    prose += "\n\n![](../img/s.svg)"
    write_notebook(Path("notebooks/one/q1.ipynb"), *cells, parameters="seed = 0", prose=prose)
    shown = f"print({output_file('kept.txt')}.read_text())"
    write_notebook(Path("notebooks/one/q2.ipynb"), shown, needs=["q1.ipynb"])


def set_up_reads():
    for pattern in READS.values():
        change(pattern, 0)
    link("notebooks/one/linked", "../../elsewhere")
    write("notebooks/img/s.svg", SVG.format(0))
    write_readers(READS)


def readable(name, content):
    return pdf_text(content) if name.endswith(".pdf") else content


def published(folder):
    files = {path.relative_to(folder).as_posix(): content for path, content in snapshot(folder).items()}
    files |= {f"zip/{name}": content for name, content in unzipped(f"{folder}/one.zip").items()}
    return {
        name: readable(name, content)
        for name, content in files.items()
        if not name.startswith((".course-report", "one.zip", "one-q"))
    }


@pytest.mark.slow
def test_each_kind_of_read_is_followed_and_nothing_else(project, monkeypatch):
    set_up_reads()
    Path("notebooks/one/q2.ipynb").unlink()
    build("one")
    for step, pattern in enumerate(READS.values(), start=1):
        before = results()
        change(pattern, step)
        assert rerun("one") == ["one/q1.ipynb"] and results() != before, pattern
    for unread in ("notebooks/notes.txt", "notebooks/two/unused.py", "home/other.csv"):
        write(unread, "x")
    write("notebooks/img/s.svg", SVG.format(1))
    assert rerun() == []
    assert "PICTURE1" in pdf_text("build/one.pdf") and "PICTURE1" in pdf_text("build/report.pdf")
    monkeypatch.setenv("FLAVOUR", "sweet")
    assert rerun() == ["one/q1.ipynb"]
    assert "sweet" in results()["one/q1"]["values"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEQUENCES", 1))))
def test_after_any_edits_and_builds_reuse_gives_what_a_fresh_build_gives(project, monkeypatch, seed):
    rng = random.Random(seed)
    set_up_reads()
    actions = [
        *[lambda step: change(rng.choice(list(READS.values())), step)] * 3,
        lambda step: write("notebooks/img/s.svg", SVG.format(step)),
        lambda step: write("notebooks/report.toml", f"author = 'A{step}'\ncode = 'inline'"),
        lambda step: write_readers(READS, prose=f"# Edit {step}"),
        lambda step: write_readers(rng.sample(list(READS), 8), made=step),
        lambda step: monkeypatch.setenv("FLAVOUR", str(step)),
        lambda step: build("notebooks/one/q1.ipynb", "-p", "seed", step),
        lambda step: build("one", "--reuse", "-p", "seed", step),
        lambda step: Path("build/one", rng.choice(["kept.txt", "q2.ipynb"])).unlink(missing_ok=True),
    ]
    build()
    for step in range(1, 7):
        rng.choice(actions)(step)
        if step % 3 == 0:
            build("--reuse")
            build("-o", f"fresh{step}")
            assert published("build") == published(f"fresh{step}")


@pytest.mark.slow
def test_a_read_that_could_escape_the_record_means_a_rerun(project):
    with closing(sqlite3.connect("a.db")) as database, socket.create_server(("127.0.0.1", 0)) as server:
        database.execute("create table t (x)")
        escapes = [
            "!echo 1",
            "import subprocess; subprocess.run([sys.executable, '-V'])",
            "import sqlite3; sqlite3.connect('../../a.db')",
            f"import socket; socket.create_connection({server.getsockname()}).close()",
            "import ctypes.util; ctypes.CDLL(ctypes.util.find_library('m') or 'msvcrt')",
            "import multiprocessing as m\nwith m.get_context('spawn').Pool(1) as pool: pool.map(abs, [1])",
            "import typst",  # any compiled library that is not known to be transparent
            "with open('log.txt', 'a') as log: log.write('a line')",
        ]
        clean = "import tempfile, numpy\nwith tempfile.TemporaryDirectory() as d: numpy.save(d + '/a', [1])"
        for number, code in enumerate([clean, *escapes]):
            write_notebook(Path(f"notebooks/a{number}/q1.ipynb"), "import sys", code)
        write_notebook(Path("notebooks/two/q1.ipynb"), "import matplotlib.figure, numba")  # lists the fonts
        said = build()
        assert "cannot see what q1.ipynb read through sqlite" in said
        assert said.count("cannot see") == len(escapes) - 1  # the log is seen, and differs each time
        assert rerun() == [f"a{number + 1}/q1.ipynb" for number in range(len(escapes))]


@pytest.mark.slow
def test_a_file_that_changes_during_a_run_is_not_taken_for_what_ran(project):
    write("notebooks/one/a.txt", "old")
    edit = "import os; os.path.getsize('a.txt'); os.truncate('a.txt', 1)"  # as an editor would, unrecorded
    write_notebook(Path("notebooks/one/q1.ipynb"), edit)
    write_notebook(Path("notebooks/two/q1.ipynb"), "with open('plot.png', 'w') as file: file.write('x')")
    build()
    assert rerun() == ["one/q1.ipynb"]


def test_a_changed_library_changes_the_installation(project, monkeypatch):
    def mark(version):
        write(f"site/fake-{version}.dist-info/METADATA", "")
        return reuse.installation.__wrapped__()

    monkeypatch.syspath_prepend(project / "site")
    assert mark("1") == reuse.installation.__wrapped__() != mark("1.1")
