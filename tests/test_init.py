"""`course-report init`, and which `helpers` a project's code then gets."""

import json
import shutil
import sys

import nbformat
import pytest
from support import BIN, ROOT, code_cells, course_report, pdf_text, run, squeezed, write_notebook

from course_report import ReportError
from course_report.init import init

WHERE = "import helpers as h\nprint(h.__file__)"


@pytest.fixture
def project(tmp_path):
    init(tmp_path / "mine", empty=True)
    return tmp_path / "mine"


def helpers_seen(*arguments, cwd):
    result = run(sys.executable, *arguments, cwd=cwd)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def test_init_copies_notebooks_and_helpers_and_overwrites_nothing(tmp_path):
    init(tmp_path, empty=False)
    for name in ("notebooks/start.ipynb", "notebooks/report.toml", "helpers/models/perceptron.py"):
        assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()
    assert not list(tmp_path.rglob("__pycache__"))
    shutil.rmtree(tmp_path / "notebooks")
    with pytest.raises(ReportError, match="already exists"):
        init(tmp_path, empty=True)
    assert not (tmp_path / "notebooks").exists()


@pytest.mark.slow
def test_an_empty_project_builds_with_its_own_helpers(tmp_path):
    assert course_report("init", tmp_path, "--empty").returncode == 0
    with (tmp_path / "helpers/models/perceptron.py").open("a") as file:
        file.write("\nPerceptron.score = lambda *_: 0.125\n")
    result = course_report("build", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    text = pdf_text(tmp_path / "build/hw1.pdf")
    for part in ("Answer. It makes", "Figure 1", "Table 1", "✓", "gets 12.5%"):
        assert squeezed(part) in text
    assert "0.125" in json.dumps(json.loads((tmp_path / "build/results.json").read_text("utf-8")))


def test_the_first_question_reads_its_parameters(shown):
    cells = code_cells(nbformat.read(ROOT / "course_report/starter/hw1/q1-example.ipynb", 4))
    imports, defaults, fit = (cell.source for cell in cells[:3])
    exec("\n".join([imports, defaults, "points = 1e3", fit]), names := {})
    assert names["X"].shape == (1000, 2)
    with pytest.raises(ValueError, match="passes must be a whole number"):
        exec("\n".join([imports, defaults, "passes = 0.5", fit]), {})


@pytest.mark.parametrize("folder", [".", "notebooks", "notebooks/hw1", "scripts"])
def test_the_copy_is_found_from_within_the_project(project, folder):
    (project / "scripts").mkdir()
    assert helpers_seen("-c", WHERE, cwd=project / folder) == str(project / "helpers/__init__.py")


def test_a_script_and_its_workers_get_the_copy_from_anywhere(project, tmp_path):
    script = project / "notebooks/hw1/script.py"
    script.write_text(
        "from joblib import Parallel, delayed\n"
        "import helpers.paths\n"
        "where = lambda: __import__('helpers').__file__\n"
        "print(helpers.paths.__file__, *Parallel(2)([delayed(where)()]), sep='\\n')\n"
    )
    seen = helpers_seen(script, cwd=tmp_path).splitlines()
    assert seen == [str(project / "helpers/paths.py"), str(project / "helpers/__init__.py")]


@pytest.mark.parametrize("folder", ["downloads/other", "other/notebooks/hw1"])
def test_an_unrelated_package_further_up_is_left_alone(tmp_path, folder):
    for name in ("helpers", "notebooks", folder):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "helpers/__init__.py").touch()
    assert helpers_seen("-c", WHERE, cwd=tmp_path / folder) == str(ROOT.resolve() / "helpers/__init__.py")


@pytest.mark.slow
@pytest.mark.parametrize("told", [True, False])
def test_papermill_from_elsewhere_gets_the_copy_or_says_that_it_did_not(project, tmp_path, told):
    path = write_notebook(project / "notebooks/hw1/q2.ipynb", WHERE)
    options = ["--cwd", path.parent] if told else []
    result = run(BIN / "papermill", path, tmp_path / "out.ipynb", "-k", "python3", *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    *notes, printed = nbformat.read(tmp_path / "out.ipynb", 4).cells[-1].outputs
    assert printed.text.startswith(str(project)) == told
    assert ("installed `helpers`" in str(notes)) == ("installed `helpers`" in result.stderr) == (not told)
