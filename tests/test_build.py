"""The build, on tiny notebooks of its own."""

import ast
import gzip
import os
import re
import shlex
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import nbformat
import psutil
import pytest
from building import build, output_file, record, rerun, results, snapshot, unzipped, with_metadata, write
from hypothesis import given
from hypothesis import strategies as st
from support import BIN, ROOT, course_report, pdf_text, write_notebook

from course_report import ReportError
from course_report.build import kernels
from course_report.build.catalogue import Question, select
from course_report.build.cli import parse
from course_report.build.output_folder import OutputFolder
from course_report.build.parameters import as_typed, distribute, literal
from course_report.build.schedule import longest_first
from course_report.build.settings import Settings, assignment_settings

SPAWN = """import os, subprocess, sys, time
child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(90)'], start_new_session=True)
open('../../pid', 'w').write(f'{os.getpid()} {child.pid}')"""
slow = pytest.mark.slow


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_notebook(Path("notebooks/one/q1.ipynb"), record("{'value': seed}"), parameters="seed = 0  # a = b")
    return tmp_path


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_parameters_arrive_typed_and_as_text(project):
    write_notebook(
        Path("notebooks/two/q1.ipynb"),
        record("{'got': [seed, flag, sizes, name, open(data_path).read()]}"),
        parameters="seed = 0\nflag = True\nsizes = [1]\nname = 'x'\ndata_path = None",
    )
    Path("data.txt").write_text("found")
    name = '"); raise SystemExit  # {x} \\ $é\n'
    build(
        "-p",
        "seed",
        "-3",
        "-p",
        "flag",
        "false",
        "-p",
        "sizes",
        "[[1, 2.5]]",
        "-p",
        "name",
        name,
        "-p",
        "data_path",
        "data.txt",
    )
    assert results()["one/q1"]["value"] == -3
    assert results()["two/q1"]["got"] == [-3, False, [[1, 2.5]], name, "found"]
    with zipfile.ZipFile("build/two.zip") as archive:
        assert not any(str(project).encode() in archive.read(member) for member in archive.namelist())
    assert project.name not in pdf_text("build/two.pdf")


@slow
def test_wrong_parameters_are_refused_before_anything_runs(project):
    assert "Did you mean 'seed'?" in build("-p", "sede", "1", succeeds=False)
    assert "seed must be a whole number" in build("-p", "seed", "one", succeeds=False)
    assert not Path("build").exists()
    assert course_report("list").stdout == "one/q1.ipynb\n    seed = 0  # a = b\n"


@slow
def test_letters_that_a_windows_pipe_lacks_do_not_stop_the_command(project):
    write_notebook(Path("notebooks/one/q1.ipynb"), parameters="penalty = 1  # λ")
    listed = course_report("list", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert listed.stdout.endswith("penalty = 1  # \\u03bb\n")


@slow
def test_a_part_never_replaces_the_report_and_a_full_build_clears_only_its_own_files(project):
    extra = write_notebook(Path("notebooks/new #panic()/q1.ipynb"), "print('EXTRA')", prose="No heading")
    build()
    assert "EXTRA" in pdf_text("build/new #panic().pdf") and "EXTRA" in pdf_text("build/report.pdf")
    report = Path("build/report.pdf").read_bytes()
    assert "report.pdf: from an earlier run of one/q1" in build("notebooks/one", "-p", "seed", "1")
    message = build("notebooks/one/q1.ipynb", "-p", "seed", "2")
    assert "one.pdf and one.zip: from an earlier run" in message and "panic().pdf" not in message
    assert Path("build/report.pdf").read_bytes() == report and "seed=2" in pdf_text("build/one-q1.pdf")
    assert len(results()) == 2 and results()["one/q1"]["value"] == 2
    extra.unlink()
    Path("build/one/mine.txt").write_text("mine")
    assert "earlier run" not in build()
    names = {
        path.relative_to("build").as_posix() for path in snapshot() if ".course-report" not in path.parts
    }
    assert names == {"report.pdf", "results.json", "one.pdf", "one.zip", "one/q1.ipynb", "one/mine.txt"}


def test_files_that_no_build_wrote_are_never_overwritten(project):
    before = Path("notebooks/one/q1.ipynb").read_bytes()
    assert "was not written by a build" in build("-o", "notebooks", succeeds=False)
    assert Path("notebooks/one/q1.ipynb").read_bytes() == before


@slow
def test_every_failure_is_named_and_the_last_build_stays(project):
    build()
    before = snapshot()
    write_notebook(Path("notebooks/one/q2.ipynb"), "x = 1", "1 / 0", parameters="seed = 0")
    write_notebook(Path("notebooks/one/q3.ipynb"), "import psutil; psutil.Process().kill()")
    write_notebook(Path("notebooks/one/q4.ipynb"), "1", needs=["q2.ipynb"])
    write_notebook(Path("notebooks/one/q5.ipynb"), "raise SystemExit(0)", "print('never')")
    write_notebook(Path("notebooks/one/q6.ipynb"), "import ctypes; ctypes.string_at(0)")
    refusal = "raise ValueError(f'splits must be at least 1, not {splits}.')"
    write_notebook(Path("notebooks/one/q7.ipynb"), refusal, parameters="splits = 9")
    message = build("-p", "seed", "5", "-p", "splits", "0", succeeds=False)
    if os.name == "posix":
        assert "Segmentation fault" in message and message.count("out of memory") == 1
    assert "one/q7.ipynb refuses -p splits 0\n  splits must be at least 1, not 0." in message
    assert "one/q2.ipynb, cell 4" in message and "ZeroDivisionError" in message
    assert "one/q3.ipynb, cell 2" in message and "one/q6.ipynb, cell 2" in message
    assert "one/q4.ipynb did not run" in message and "one/q5.ipynb, cell 2" in message
    assert "Traceback" not in message and snapshot() == before


@pytest.mark.parametrize("stop", ["interrupt", "terminate", "kill"] if os.name == "posix" else ["kill"])
@slow
def test_a_stopped_build_leaves_the_old_results_and_no_kernel(project, stop):
    build()
    before, waits = snapshot(), write_notebook(Path("notebooks/one/q2.ipynb"), SPAWN, "time.sleep(90)")
    with subprocess.Popen(
        [BIN / "course-report", "build", "-p", "seed", "1"],
        stderr=subprocess.DEVNULL,
        # Tests run as a background job would hand down an ignored SIGINT. A terminal does not.
        preexec_fn=(lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) if os.name == "posix" else None,
    ) as process:
        try:
            wait_until(lambda: Path("pid").exists() and Path("pid").read_text())
            family = [psutil.Process(int(pid)) for pid in Path("pid").read_text().split()]
            assert "Another build" in build(succeeds=False)
        finally:
            process.send_signal(signal.SIGINT) if stop == "interrupt" else getattr(process, stop)()
        assert process.wait(30) != 0
    wait_until(lambda: all(has_ended(member.pid) for member in family))
    assert all(path.read_bytes() == content for path, content in before.items())
    waits.unlink()
    build()
    assert set(snapshot()) == set(before)


def publish(files):
    with OutputFolder(Path("build").resolve()).opened() as folder:
        folder.add("all", Path("notebooks").resolve(), files)
        folder.publish(lambda owner, course: True)


def test_a_full_disk_changes_nothing(project, monkeypatch):
    def write_half(path, content, *_):
        with path.open("wb") as file:
            file.write(b"half")
        raise OSError("No space left on device")

    publish({"a.pdf": b"old"})
    before = snapshot()
    for writer in ("write_bytes", "write_text"):
        with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
            patch.setattr(Path, writer, write_half)
            publish({"a.pdf": b"new"})
        assert snapshot() == before


def test_a_build_killed_between_two_moves_is_finished_by_the_next(project, monkeypatch):
    def die_at_b(path, target):
        if path.name == "b.pdf" and path != target:  # on Windows, a move onto itself comes first
            raise SystemExit
        os.replace(path, target)  # noqa: PTH105

    publish({"a.pdf": b"old", "b.pdf": b"old"})
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", die_at_b)
        publish({"a.pdf": b"new", "b.pdf": b"new"})
    with OutputFolder(Path("build").resolve()).opened():
        assert Path("build/a.pdf").read_bytes() == Path("build/b.pdf").read_bytes() == b"new"


def test_init_copies_but_never_overwrites(project):
    assert course_report("init", "mine").returncode == 0
    assert len(list(Path("mine/notebooks").glob("*/q*.ipynb"))) == 14
    Path("mine/notebooks/report.toml").write_text("author = 'me'")
    assert "already exists" in course_report("init", "mine").stderr
    assert Path("mine/notebooks/report.toml").read_text() == "author = 'me'"


@pytest.mark.parametrize(
    ("default", "text", "expected"),
    [
        *[("x = 0", text, None) for text in ("1.0", "0.5", "true", "1e3", "[1]", "one")],
        *[
            ("x = 0.1", "true", None),
            ("x = [1]", "0.5", [0.5]),
            ("y, x = 1, 2", "3", 3),
            ("y, x = 1, 2", "0.5", None),
            ("x = True", "1", None),
        ],
        *[("x = 0", "-3", -3), ("x = 0.1", "2", 2), ("x: float = 1", "0.5", 0.5), ("x = None", "0.5", 0.5)],
        *[
            ("x = [1]", "[[1/3, 1], (-2 / 7, 'a/b')]", [["1/3", 1], ["-2/7", "a/b"]]),
            ("x = [1]", "[a/3]", None),
        ],
        *[("x = 0.1", "1/3", None), ("x = [1]", "[1+2]", None), ("x = None", "2026/1", "2026/1")],
    ],
)
def test_a_value_must_have_its_defaults_type(project, default, text, expected):
    questions = select([write_notebook(Path("notebooks/one/q1.ipynb"), parameters=default)]).questions
    if expected is None:
        with pytest.raises(ReportError, match="x must be"):
            distribute([["x", text]], questions)
    else:
        assert distribute([["x", text]], questions) == {questions[0]: {"x": expected}}


@slow
def test_a_rebuilt_hand_in_reports_what_ran(project):
    build("-p", "seed", "7")
    assert "course-reportbuildnotebooks/one-pseed7" in pdf_text("build/one.pdf")
    with zipfile.ZipFile("build/one.zip") as archive:
        archive.extractall("copy")
    assert "runs with its defaults" in build(cwd="copy/one")
    assert results("copy/one/build")["one/q1"] == {"parameters": {"seed": 0}, "value": 0}
    build("-p", "seed", "7", cwd="copy/one")
    assert results("copy/one/build") == results()


@slow
def test_reuse_never_mixes_two_runs(project):
    write_notebook(
        Path("notebooks/one/q1.ipynb"), f"import time; {output_file('t')}.write_text(str(time.time_ns()))"
    )
    cells = [f"value = {output_file('t')}.read_text(); print(value)", record("{'t': value}")]
    write_notebook(Path("notebooks/one/q2.ipynb"), *cells, needs=["q1.ipynb"])
    build()
    assert "one/q2.ipynb: its results rest on an earlier run" in build("notebooks/one/q1.ipynb")
    assert rerun() == ["one/q2.ipynb"]
    value = Path("build/one/t").read_text()
    assert results()["one/q2"]["t"] == value == unzipped("build/one.zip")["t"].decode()
    assert value in pdf_text("build/one.pdf") and value in pdf_text("build/report.pdf")


@slow
def test_two_notebooks_cannot_write_one_file_or_race_for_it(project):
    for name in ("q1", "q2"):
        write_notebook(Path(f"notebooks/one/{name}.ipynb"), f"{output_file('m.txt')}.write_text({name!r})")
    assert "one/q1.ipynb and one/q2.ipynb both write one/m.txt" in build(succeeds=False)
    write("notebooks/one/shared.txt", "old")
    write_notebook(Path("notebooks/one/q1.ipynb"), "open('shared.txt').read()")
    write_notebook(Path("notebooks/one/q2.ipynb"), "with open('shared.txt', 'w') as file: file.write('new')")
    assert "q1.ipynb read shared.txt, and one/q2.ipynb then rewrote it" in build("-j", "1", succeeds=False)


@slow
@pytest.mark.parametrize("needs", [None, ["q1.ipynb"]])
def test_a_reader_that_only_happened_to_follow_its_writer_is_told(project, needs):
    write_notebook(Path("notebooks/one/q1.ipynb"), "with open('shared.txt', 'w') as file: file.write('new')")
    write_notebook(Path("notebooks/one/q2.ipynb"), "open('shared.txt').read()", needs=needs)
    assert ("one/q1.ipynb wrote it, but may run later" in build("one", "-j", "1")) == (not needs)


@slow
def test_a_cell_that_quits_is_named_as_the_only_cause(project):
    write_notebook(Path("notebooks/one/q1.ipynb"), "import os; os._exit(0)")
    assert build(succeeds=False).rstrip().endswith("calls exit() or quit()")


@slow
def test_two_courses_share_an_output_folder(project):
    for path in ("ml/a1", "stats/s1", "other/a1"):
        write_notebook(Path(path, "q1.ipynb"), f"print({path!r})")
    build("ml", "-o", "out")
    first = {path: content for path, content in snapshot("out").items() if path.suffix != ".json"}
    for _ in range(2):
        build("stats", "-o", "out")
    assert "was built from" in build("other", "-o", "out", succeeds=False)
    assert first.items() <= snapshot("out").items()
    assert "stats/s1" in pdf_text("out/report-stats.pdf") and list(results("out")) == ["a1/q1", "s1/q1"]


@slow
def test_an_edited_output_is_never_overwritten(project):
    build()
    for name in ("one.pdf", "report.pdf", "one.zip", "one/q1.ipynb", "results.json"):
        path = Path("build", name)
        original = path.read_bytes()
        path.write_bytes(original + b" signed")
        assert f"{name} was changed after a build wrote it" in build("--reuse", succeeds=False)
        assert path.read_bytes().endswith(b" signed")
        path.write_bytes(original)


@slow
def test_an_assignment_can_be_its_own_output_folder(project):
    write_notebook(Path("hw/q1.ipynb"), "1")
    write("report.toml", "include = ['*']")
    build(".", "-o", ".", cwd="hw")
    first = set(unzipped("hw/hw.zip"))
    build(".", "-o", ".", cwd="hw")
    assert set(unzipped("hw/hw.zip")) == first and not Path("hw/report.pdf").exists()


@pytest.mark.parametrize(
    ("typed", "stray"),
    [
        *[(".", "Untitled.ipynb"), (".", "scratch.ipynb"), ("notebooks", "notebooks/scratch.ipynb")],
        *[("ml", "ml/Untitled2.ipynb"), ("ml", "ml/one/Untitled.ipynb"), ("ml/one", "ml/one/old/q1.ipynb")],
    ],
)
def test_a_stray_notebook_changes_no_selection(project, typed, stray):
    write_notebook(Path("ml/one/q1.ipynb"))
    write_notebook(Path(stray))
    assert [question.name for question in select([Path(typed)]).questions] == ["one/q1.ipynb"]


@pytest.mark.parametrize(("folder", "typed"), [("hw", []), ("hw", ["."]), ("notebooks/one", ["."])])
def test_an_assignment_may_hold_its_own_settings(project, monkeypatch, folder, typed):
    path = write_notebook(project / folder / "q1.ipynb")
    write("notebooks/report.toml", "author = 'Course'\n[assignments.one]\ntitle = 'Table'")
    write(path.with_name("report.toml"), "author = 'Own'\ntitle = 'Mine'")
    monkeypatch.chdir(folder)
    assert select([*map(Path, typed)]).folders == [path.parent]
    assert assignment_settings(path.parent) == Settings(title="Mine", author="Own")


def test_taking_the_built_in_notebooks_over_those_at_hand_is_said(project, monkeypatch, caplog):
    select([])
    assert not caplog.text
    monkeypatch.chdir("notebooks/one")
    assert select([]).root == ROOT / "notebooks" and "Taking the built-in notebooks" in caplog.text


def test_questions_with_different_names_have_different_labels():
    stems = ["q1-trace", "q2a", "Q2b_proof", "q10ridge", "part-1", "part-2"]
    labels = [Question(Path(f"{stem}.ipynb")).label for stem in stems]
    assert labels == ["Q1", "Q2a", "Q2b", "Q10", "part-1", "part-2"]


def test_a_folder_that_could_be_either_kind_is_refused(project):
    write_notebook(Path("ml/one/q1.ipynb"))
    write_notebook(Path("ml/scratch.ipynb"))
    with pytest.raises(ReportError, match="holds both scratch"):
        select([Path("ml")])


@pytest.mark.parametrize("text", ["", '{"a": {"fil', "[]", '{"a": 1}', '{"a": {}}', "null"])
def test_a_damaged_manifest_is_named(project, text):
    write("build/.course-report/manifest.json", text)
    with pytest.raises(ReportError, match=r"manifest\.json is damaged"):
        publish({})


def test_a_pdf_that_is_held_open_is_named_and_replaced_once_closed(project, monkeypatch):
    def as_on_windows(path, target):
        if Path(target).name == "a.pdf":
            raise PermissionError(13, "Access is denied")
        os.replace(path, target)  # noqa: PTH105

    publish({"a.pdf": b"old"})
    with monkeypatch.context() as patch, pytest.raises(ReportError, match=r"a\.pdf cannot be .* close it"):
        patch.setattr(Path, "replace", as_on_windows)
        publish({"a.pdf": b"new"})
    publish({"a.pdf": b"newer"})
    assert Path("build/a.pdf").read_bytes() == b"newer"


@slow
def test_a_kernel_that_cannot_start_shows_its_own_words(project, monkeypatch):
    monkeypatch.setattr(kernels, "LAUNCH", "import no_such_library")
    assert re.search(r"(?s)could not start.*No module named 'no_such_library'", build(succeeds=False))


@slow
def test_output_that_never_ends_is_named(project, monkeypatch):
    monkeypatch.setattr(kernels, "OUTPUT_SECONDS", 1)
    never_idle = "get_ipython().kernel._publish_status = lambda *_, **__: None"
    write_notebook(Path("notebooks/one/q1.ipynb"), never_idle)
    assert re.search(r"(?s)q1.ipynb, cell 2.*output was still arriving", build(succeeds=False))


@slow
def test_a_cells_subprocess_ends_with_a_build_that_succeeds(project):
    write_notebook(Path("notebooks/one/q1.ipynb"), SPAWN)
    build()
    wait_until(lambda: all(has_ended(int(pid)) for pid in Path("pid").read_text().split()))


def test_the_longest_chain_starts_first(project):
    for name, needs in (("q2", None), ("q3", ["q1.ipynb"])):
        write_notebook(Path(f"notebooks/one/{name}.ipynb"), needs=needs)
    first, second, third = select([]).questions
    assert longest_first({second: 5, third: 4, first: 2}) == [first, second, third]


@slow
@pytest.mark.parametrize("own", ["helpers.py", "helpers/__init__.py"])
def test_a_students_own_helpers_breaks_nothing(project, monkeypatch, own):
    write(f"notebooks/one/{own}", "def twice(x):\n    return 2 * x\n")
    first = "import sys; sys.path.insert(0, '')"  # where it is unless PYTHONPATH names this project
    write_notebook(Path("notebooks/one/q1.ipynb"), first, "import helpers", record("{'x': helpers.twice(2)}"))
    build()
    assert results()["one/q1"]["x"] == 4 and f"notebooks/one/{own}" in unzipped("build/one.zip")
    assert "deftwice" in pdf_text("build/one.pdf")
    write_notebook(Path("notebooks/one/q1.ipynb"), first, "from helpers import show")
    write_notebook(Path("notebooks/one/q2.ipynb"), first, "import helpers as h", "h.Perceptron")
    write_notebook(Path("notebooks/one/q3.ipynb"), first, "import helpers", "helpers.twice(None)")
    assert build(succeeds=False).count("If that hides the one") == 2


@slow
def test_files_left_open_are_handed_in_whole(project):
    write(
        "notebooks/one/logs.py",
        "from course_report.show import output_path\nlog = open(output_path('log'), 'w')",
    )
    cells = [
        "import gzip, logs; from course_report.show import output_path",
        "plain, packed = open(output_path('runs/a/x.csv'), 'w'), gzip.open(output_path('x.gz'), 'wt')",
        "for n in range(3000):\n    for file in (plain, packed, logs.log): print(n, file=file)",
    ]
    write_notebook(Path("notebooks/one/q1.ipynb"), *cells)
    build("one")
    files = unzipped("build/one.zip")
    for content in (files["runs/a/x.csv"], gzip.decompress(files["x.gz"]), files["log"]):
        assert list(map(int, content.split())) == list(range(3000))


@slow
def test_a_thread_that_keeps_python_running_is_named(project, monkeypatch):
    monkeypatch.setattr(kernels, "EXIT_SECONDS", 1)
    waits = "import threading, time; threading.Thread(target=time.sleep, args=[90]).start()"
    write_notebook(Path("notebooks/one/q1.ipynb"), waits)
    assert "End the threads" in build(succeeds=False)


@slow
def test_a_failed_shell_command_stops_the_build_unless_allowed(project):
    write("notebooks/one/train.py", "raise SystemExit('no such data')")
    path = write_notebook(
        Path("notebooks/one/q1.ipynb"), "import sys", '!"{sys.executable}" train.py\n!echo next'
    )
    said = build("one", succeeds=False)
    assert "cell 3" in said and "no such data" in said and "raises-exception" in said
    local = "def greet(name):\n    !echo hello {name}\ngreet('you')"
    write_notebook(path, "import sys", '!"{sys.executable}" train.py || echo failed', "!exit 3", local)
    with_metadata(path, c3={"tags": ["raises-exception"]})
    build("one")
    assert "helloyou" in pdf_text("build/one.pdf")


@slow
def test_a_new_machines_notices_are_not_printed(project):
    notice = "Matplotlib is building the font cache; this may take a moment."
    cell = (
        f"import logging; logging.getLogger('a').warning({notice!r}); logging.getLogger('a').warning('mine')"
    )
    path = write_notebook(Path("notebooks/one/q1.ipynb"), cell)
    build(path)
    assert [output.text for output in nbformat.read("build/one/q1.ipynb", 4).cells[1].outputs] == ["mine\n"]


@pytest.mark.parametrize(
    ("cell", "options", "cause"),
    [
        ("n = 10\nhalf = n // 2", "n 50", "'half = n // 2' would not follow -p n"),
        ("n = 0\nrandom.seed(n)", "n 50", "would not follow -p n"),
        ("n = 10\nhalf = n // 2", "n 50 half 3", None),
        ("n = 10\nhalf = n // 2", "half 3", None),
        ("n = 10\ndef f(k=n):\n    return k", "n 50", r"'def f\(k=n\):' would not follow -p n"),
        *[(f"{name} = ''", f"{name} abc123", "rename it") for name in ("db_pass", "auth", "pwd")],
        ("pad_token = ''\nuse_auth = False", "pad_token <pad> use_auth true", None),
        ("api_key = ''", "api_key abc123", "os.environ"),
        ("password = None", "password 123", "os.environ"),
        ("url = ''", "url db://me:abc123@host", "os.environ"),
        ("key = 0\ntoken_file = None", "key 1 token_file t.txt", None),
    ],
)
def test_a_value_that_would_be_lost_or_leaked_is_refused(project, cell, options, cause):
    questions = select([write_notebook(Path("notebooks/one/q1.ipynb"), parameters=cell)]).questions
    pairs = list(zip(options.split()[::2], options.split()[1::2], strict=True))
    if cause:
        with pytest.raises(ReportError, match=cause) as refusal:
            distribute(pairs, questions)
        assert "123" not in str(refusal.value)
    else:
        assert set(distribute(pairs, questions)[questions[0]]) == set(dict(pairs))


@slow
def test_a_later_cell_may_convert_a_given_value_but_not_replace_it(project):
    write("notebooks/one/cfg.py", "n = 10")
    replacing = [
        "n, m = 10, 3",
        "if True:\n    n = 10",
        "from cfg import *",
        "%run cfg.py",
        "%%capture\nn = 3",
        "n = int(n); n = 3",
    ]
    for number, cell in enumerate(replacing):
        write_notebook(Path(f"notebooks/one/q{number}.ipynb"), "", "print(n)", cell, parameters="n = 10")
    assert build("-p", "n", "50", succeeds=False).count("cell 5 undoes -p n") == len(replacing)
    keeping = [
        "from course_report import show\nn = show.parameter('n', float)",
        "n += 1",
        "if rate is None:\n    rate = 2",
        "def f(n=3): return [n for n in range(n)]\nf()",
        record("{'got': [n, lo, rate]}"),
    ]
    write_notebook(Path("notebooks/two/q1.ipynb"), *keeping, parameters="n, lo = 10, 0.0\nrate = 1")
    build("two", "-p", "n", "50", "-p", "lo", "-1e-3", "-p", "rate", "none")
    assert results()["two/q1"]["got"] == [51, -0.001, 2]


@slow
def test_a_script_that_fails_under_run_stops_the_build(project):
    write("notebooks/one/t.py", "import sys; sys.exit(int(sys.argv[1]))")
    write_notebook(Path("notebooks/one/q1.ipynb"), "%run t.py 0", "%run -e t.py 3", "%run t.py 3", "1")
    assert "cell 4 (%run t.py 3)\n  SystemExit: 3" in build(succeeds=False)


def test_two_parameters_cells_are_refused(project):
    path = write_notebook(Path("notebooks/one/q1.ipynb"), "m = n = 2", parameters="n = 1")
    with_metadata(path, c2={"tags": ["parameters"]})
    assert "more than one cell tagged" in build("-p", "n", "5", succeeds=False)


NUMBERS = st.integers() | st.floats(allow_nan=False) | st.booleans()


@given(NUMBERS | st.lists(st.integers() | st.text("a'\" $/,\\") | st.none()))
def test_the_command_that_is_printed_gives_the_same_value(value):
    ((_, text),) = parse(["build", *shlex.split(as_typed({"x": value}))]).parameters
    assert literal(text) == value


def test_no_module_of_the_build_imports_helpers():
    for path in ROOT.glob("course_report/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
                assert not any(name.partition(".")[0] == "helpers" for name in names), path
