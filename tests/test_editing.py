"""Edit, save, run: in a live kernel, in a fresh process, and in JupyterLab."""

import json
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from building import rerun, results
from jupyter_client.manager import start_new_kernel
from playwright.sync_api import expect
from support import course_report, pdf_text, run, write_notebook
from test_jupyterlab import browser, choose, lab, new_notebook, page, visit  # noqa: F401

from course_report.init import init

pytestmark = pytest.mark.slow
IMPORTS = "import helpers as h\nfrom helpers import show"
COMPILED = """\
import numba
from .constants import STEP

@numba.njit(cache=True)
def step():
    return STEP
"""


UPDATE, DOUBLED = "w += y * x", "w += 2 * y * x"  # from w = 0, this doubles every weight
WEIGHTS = """\
import json
import numpy as np
import helpers as h

X, y = [[1, 2], [1, 1], [2, 3], [2, 1]], [1, -1, 1, -1]
fits = [h.Perceptron(passes=20, shuffle=False, average=average).fit(X, y) for average in (False, True)]
trace = h.trace_perceptron(X, y)
print(json.dumps(np.hstack([*(fit.coef_.ravel() for fit in fits), list(map(float, trace.weights))]).tolist()))
"""


def edit(path, old, new):
    """Save with the file's time unchanged, as a second save within a tick of the clock would."""
    text, before = path.read_text("utf-8"), path.stat()
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


class Notebook:
    """Calling it runs a cell, and gives all that the cell showed."""

    def __init__(self, client, project):
        self.client, self.helpers, self.folder = client, project / "helpers", project / "notebooks/hw1"

    def __call__(self, code):
        self.outputs = []
        self.client.execute_interactive(
            code, output_hook=lambda m: self.outputs.append(m["content"]), stop_on_error=False, timeout=300
        )
        parts = [
            output.get("text")
            or output.get("data", {}).get("text/markdown")
            or (f"{output['ename']}: {output['evalue']}" if "ename" in output else "")
            for output in self.outputs
        ]
        return "\n".join(part.strip() for part in parts if part)

    def value(self, expression):
        return self(f"print({expression})").splitlines()[-1]


@contextmanager
def notebook_in(project):
    manager, client = start_new_kernel(cwd=project / "notebooks/hw1")
    try:
        yield Notebook(client, project)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """One kernel for the tests that need no other. Each has files of its own."""
    project = tmp_path_factory.mktemp("project")
    init(project, empty=True)
    with notebook_in(project) as notebook:
        assert notebook(IMPORTS) == ""
        yield notebook


def test_the_fit_the_average_and_the_trace_follow_the_rule(live):
    before = json.loads(live(WEIGHTS).splitlines()[-1])
    edit(live.helpers / "models/perceptron.py", UPDATE, DOUBLED)
    after = json.loads(live(WEIGHTS).splitlines()[-1])
    assert all(before) and after == pytest.approx([2 * weight for weight in before])
    assert json.loads(run(sys.executable, "-c", WEIGHTS, cwd=live.folder).stdout) == after


def test_the_trace_follows_a_rule_with_a_root(tmp_path):
    init(tmp_path, empty=True)
    edit(tmp_path / "helpers/models/perceptron.py", UPDATE, "w += y * x / np.linalg.norm(x)")
    weights = json.loads(run(sys.executable, "-c", WEIGHTS, cwd=tmp_path).stdout)
    assert weights[-2:] == pytest.approx(weights[:2]) and weights[0] % 1


def test_compiled_code_follows_a_constant_of_another_file(live):
    (live.helpers / "constants.py").write_text("STEP = 1")
    (live.helpers / "stepping.py").write_text(COMPILED)
    code = "from helpers.stepping import step\nprint(step())"
    assert live(code).endswith("1") and list(live.helpers.rglob("stepping.*.nbi"))
    edit(live.helpers / "constants.py", "1", "2")
    assert live(code).endswith("2")
    (live.helpers / "constants.py").write_text("STEP = 30")
    assert run(sys.executable, "-c", code, cwd=live.folder).stdout == "30\n"


def test_a_new_name_a_base_class_and_a_renamed_function(live):
    (live.helpers / "parent.py").write_text("class Parent:\n    size = 1\ndef old(): pass")
    (live.helpers / "child.py").write_text("from .parent import Parent\nclass Child(Parent): pass")
    live(IMPORTS)
    edit(live.helpers / "__init__.pyi", "__all__ =", "from .child import Child\n__all__ =")
    assert live.value("h.Child.size") == "1"
    edit(live.helpers / "parent.py", "size = 1\ndef old", "size = 2\ndef new")
    notice, size = live("print(h.Child.size)").splitlines()
    assert size == "2" and "Reloaded" in notice and "parent.py" in notice
    assert live("from helpers.parent import old").startswith("ImportError")


def test_a_syntax_error_stops_the_old_code(live):
    (live.folder / "broken.py").write_text("def f(): return 1")
    live("import broken")
    edit(live.folder / "broken.py", "return 1", "return (")
    assert "NameError" in live("broken.f()")
    assert live("import broken").startswith("SyntaxError")
    edit(live.folder / "broken.py", "return (", "return 2")
    assert live("import broken\nprint(broken.f())") == "2"


def test_a_save_while_the_importing_cell_runs(live):
    (live.folder / "slow.py").write_text("N = 1")
    live("import pathlib, slow\npathlib.Path('slow.py').write_text('N = 2');")
    assert live.value("slow.N") == "2"


def test_a_folder_without_an_init_file_and_worker_processes(live):
    (live.folder / "tools").mkdir()
    (live.folder / "tools/count.py").write_text("def f(): return 1")
    code = "import joblib\nfrom tools import count\nprint(count.f(), joblib.Parallel(2)([(count.f, (), {})]))"
    assert live(code) == "1 [1]"
    edit(live.folder / "tools/count.py", "1", "2")
    assert live(code).endswith("2 [2]")


def test_source_is_current_and_links_to_its_file(live):
    (live.helpers / "my rules").mkdir()
    path = live.helpers / "my rules/shown.py"
    path.write_text("import numba\n@numba.njit\ndef f():\n    return '```1'\n")
    live("import importlib\nshown = importlib.import_module('helpers.my rules.shown')")
    edit(path, "1", "2")
    text = live("show.source(shown.f)")
    assert "(../../helpers/my%20rules/shown.py)" in text and str(live.helpers) not in text
    assert "``````python\n@numba.njit\ndef f():\n    return '```2'\n``````" in text
    assert "not in this project" in live("import json\nshow.source(json.JSONDecoder)")


def test_recall_refuses_what_other_code_made(live):
    (live.folder / "study.py").write_text("N = 1")
    (live.helpers / "unused.py").write_text("N = 1")
    imports, keep = f"{IMPORTS}\nimport study, helpers.paths", "show.keep('n', n=study.N)"
    recall = "show.recall('n', 'q1.ipynb')"
    for path, old, new in [
        (live.folder / "study.py", "1", "2"),
        (live.helpers / "paths.py", "Where", "where"),
    ]:
        live(imports), live(keep)
        edit(live.helpers / "unused.py", "N", "NN")
        assert live.value(recall).startswith("{'n': ")
        edit(path, old, new)
        assert "Run q1.ipynb again" in live.value(recall) and path.name in live.value(recall)
        live(keep)  # alone, it keeps what the cells above it made before the edit
        assert "Run q1.ipynb again" in live.value(recall)
    live(imports), live(keep)
    assert live.value(recall) == "{'n': 2}"
    assert str(live.helpers.parent) not in (live.folder / "notebook-output/n.json").read_text()


def test_a_module_of_ones_own_called_helpers(tmp_path):
    init(tmp_path, empty=True)
    (tmp_path / "notebooks/hw1/helpers.py").write_text("N = 1")
    with notebook_in(tmp_path) as notebook:
        assert notebook("import helpers\nfrom course_report import show") == ""
        edit(notebook.folder / "helpers.py", "1", "2")
        assert notebook("%%say\nIt is <<helpers.N>>.").endswith("It is 2.")


def test_a_build_hands_over_and_prints_only_the_source_asked_for(tmp_path):
    folder = tmp_path / "notebooks/hw1"
    imports = "import mine\nfrom course_report import show"
    write_notebook(folder / "q1.ipynb", imports, "show.keep('n', n=mine.printed())")
    cells = ["show.source(mine.printed, in_pdf=True)", "show.source(mine.on_screen)"]
    cells += ["show.headline('Done.', **show.recall('n', 'q1.ipynb'))"]
    write_notebook(folder / "q2.ipynb", imports, *cells, needs=["q1.ipynb"])
    (folder / "mine.py").write_text("def printed():\n    return 4321\ndef on_screen():\n    return 0\n")
    (tmp_path / "notebooks/report.toml").write_text('code = "none"')
    result = course_report("build", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    text = pdf_text(tmp_path / "build/hw1.pdf")
    assert "defprinted():" in text and "defon_screen" not in text
    assert results(tmp_path / "build")["hw1/q2"]["n"] == 4321
    edit(folder / "mine.py", "4321", "56789")
    assert rerun(cwd=tmp_path) == ["hw1/q1.ipynb", "hw1/q2.ipynb"]
    assert results(tmp_path / "build")["hw1/q2"]["n"] == 56789


def test_follow_the_link_edit_save_and_run_all(lab, page):  # noqa: F811
    trace = "print(*h.trace_perceptron([[3, 4], [-3, -4]], [1, -1]).weights, sep='|')"
    name = new_notebook(lab, "editing.ipynb", IMPORTS, "show.source(h.Perceptron)", trace)
    notebook = visit(lab, page, name)
    choose(page, "Run", "Run All Cells")
    expect(notebook).to_contain_text("1|3|4")

    notebook.get_by_role("link", name="helpers/models/perceptron.py").click()
    editor = page.get_by_role("tabpanel", name="perceptron.py").locator(".cm-content")
    expect(editor).to_contain_text(UPDATE)
    editor.press("ControlOrMeta+a")
    rule = Path(lab["root_dir"], "helpers/models/perceptron.py").read_text("utf-8")
    page.keyboard.insert_text(rule.replace(UPDATE, DOUBLED))
    with page.expect_response(lambda response: response.request.method == "PUT" and ".py" in response.url):
        editor.press("ControlOrMeta+s")

    page.get_by_role("tab", name=name).click()
    choose(page, "Run", "Run All Cells")
    expect(notebook).to_contain_text("2|6|8")
