"""The real notebooks, through each way in which people run them."""

import json
import os
import re
import shutil
import sys
import sysconfig
import zipfile

import nbformat
import numpy as np
import pypdfium2 as pdfium
import pytest
from building import unzipped
from support import BIN, NOTEBOOKS, ROOT, code_cells, course_report, open_pdf, pdf_text, run

from helpers import load_model

pytestmark = pytest.mark.slow
ASSIGNMENTS = ["cmsc678-a2", "cmsc678-hw2", "cse151-pa3", "sta414-hw2", "eece5644-hw3"]


def results_in(folder):
    return json.loads((folder / "results.json").read_text("utf-8"))


def prose_of(notebook):
    outputs = [output for cell in nbformat.read(notebook, 4).cells for output in cell.get("outputs", [])]
    return " ".join(output.data.get("text/markdown", "") for output in outputs if "data" in output)


def build(*arguments, cwd):
    result = course_report("build", *arguments, cwd=cwd)
    assert result.returncode == 0, result.stderr
    return cwd / "build"


def test_headline_numbers(full_build):
    results = results_in(full_build)
    assert len(results) == 14
    by_hand = results["cmsc678-a2/q1-perceptron-by-hand"]
    assert {rule: (run["updates"], run["weights"]) for rule, run in by_hand["with_bias"].items()} == {
        "mistake": (17, [1, 2.5, 3]),
        "positive": (10, [0, 2, 2]),
        "negative": (17, [1, 2.5, 3]),
    }
    assert by_hand["no_bias"]["positive"] == {"outcome": "converges", "updates": 1, "weights": [1, 1]}
    assert by_hand["no_bias"]["mistake"]["outcome"] == by_hand["no_bias"]["negative"]["outcome"] == "cycles"
    assert results["cmsc678-a2/q2-softmax-cross-entropy"]["finite_difference_error"] < 1e-8
    experiments = results["cmsc678-a2/q4-perceptron-experiments"]
    assert experiments["dev_accuracy"][experiments["winner"]] >= 0.993
    assert experiments["checks_passed"] == 4
    assert results["cmsc678-a2/q5-test-set"]["configuration"] == experiments["winner"]
    assert results["cmsc678-a2/q5-test-set"]["test_accuracy"] > 0.994
    assert results["sta414-hw2/q2-gda"]["test_accuracy"] == 0.8665
    assert (
        results["sta414-hw2/q2-gda"]["softmax_test_accuracy"]
        == results["sta414-hw2/q1-softmax-regression"]["test_accuracy"]
    )
    mlp = results["eece5644-hw3/q1-mlp-order-selection"]
    assert 0.1 < mlp["optimal_error"] < 0.2 and mlp["test_error"]["5000"] - mlp["optimal_error"] < 0.003


def test_the_saved_model_scores_what_the_report_says(full_build, mnist):
    model = load_model(full_build / "cmsc678-a2/models/final-perceptron.npz")
    assert (
        model.score(mnist.X_test, mnist.y_test)
        == results_in(full_build)["cmsc678-a2/q5-test-set"]["test_accuracy"]
    )


def test_the_pdfs(full_build):
    for name in ASSIGNMENTS:
        assert "Contents" in pdf_text(full_build / f"{name}.pdf", slice(1))
    front = pdf_text(full_build / "report.pdf", slice(1))
    assert "86.65%" in front and "EECE5644Homework3" in front and "Contents" not in front
    answers, _, appendix = pdf_text(full_build / "cse151-pa3.pdf", slice(1, None)).partition("Appendix")
    assert "Figure1.2." in answers and not any(raw in answers for raw in ("\\", "$", "**", "import"))
    assert "classOneVsAll" in appendix and "classGDA" not in appendix
    with open_pdf(full_build / "report.pdf") as document:
        assert len(list(document.doc.get_outlines())) > 60


TOO_LONG = pytest.mark.xfail(strict=True, reason="the files that it imports fill more pages than its answers")


@pytest.mark.parametrize(
    "name",
    [
        "eece5644-hw3",
        pytest.param("cmsc678-hw2", marks=TOO_LONG),
        *(pytest.param(name, marks=TOO_LONG) for name in ("cmsc678-a2", "cse151-pa3", "sta414-hw2")),
    ],
)
def test_the_appendix_is_no_longer_than_the_answers(name, full_build):
    pages = [page.get_textpage().get_text_range() for page in pdfium.PdfDocument(full_build / f"{name}.pdf")]
    opening = re.compile(r"Appendix\s+Code for Q\d\s+\S+\.ipynb")
    answers = next(number for number, page in enumerate(pages) if opening.search(page))
    assert len(pages) - answers <= answers


def noted(notebook, key):
    outputs = [output for cell in code_cells(nbformat.read(notebook, 4)) for output in cell.outputs]
    notes = [output.get("metadata", {}).get("course_report", {}) for output in outputs]
    return [note[key] for note in notes if key in note]


def percentages(text):
    return [float(number) for number in re.findall(r"(\d+\.\d+)(?:%| points)", text)]


@pytest.mark.parametrize("stored", NOTEBOOKS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_stored_outputs_are_todays(stored, full_build):
    """If this fails, run `make refresh`. Another processor rounds differently, which can turn a verdict."""
    fresh = full_build / stored.parent.name / stored.name
    then, now = (noted(path, "headline")[0] for path in (stored, fresh))
    assert percentages(then) == pytest.approx(percentages(now), abs=1.5)
    assert noted(stored, "name") == noted(fresh, "name")
    if noted(stored, "results") == noted(fresh, "results"):
        assert len({re.sub(r"[\d.,−⁰¹²³⁴⁵⁶⁷⁸⁹-]", "", prose_of(path)) for path in (stored, fresh)}) == 1


def test_the_readmes_results_are_the_stored_runs():
    rows = re.findall(
        r"^\| \[.*?\]\(notebooks/([\w-]+)\) (.*)", (ROOT / "README.md").read_text("utf-8"), re.M
    )
    assert [assignment for assignment, _ in rows] == ASSIGNMENTS
    for assignment, row in rows:
        headlines = [noted(path, "headline")[0] for path in NOTEBOOKS if path.parent.name == assignment]
        assert percentages(row) and set(percentages(row)) <= set(percentages(" ".join(headlines)))


def test_other_data_points_and_seed(mnist, tmp_path):
    np.savetxt(
        tmp_path / "few.csv", np.column_stack([mnist.y_train[:120], 255 * mnist.X_train[:120]]), "%.0f", ","
    )
    points = ["-p", "points", "[[0,0],[1,1],[0,1],[1,0]]", "-p", "labels", "[1,1,-1,-1]"]
    output = build(
        "cmsc678-a2",
        "cmsc678-hw2",
        "sta414-hw2",
        *points,
        "-p",
        "mnist_path",
        "few.csv",
        "-p",
        "seed",
        "3",
        cwd=tmp_path,
    )
    assert results_in(output)["cmsc678-hw2/q1-perceptron-trace"]["mistake"]["outcome"] == "cycles"
    assert "no line at all separates" in prose_of(output / "cmsc678-a2/q1-perceptron-by-hand.ipynb")
    final = prose_of(output / "cmsc678-a2/q5-test-set.ipynb")
    assert "few.csv" in final and "held out" in final and "MNIST" not in final and "SVM" not in final


def test_the_courses_newsgroups_reproduce_the_hints(course_data, tmp_path):
    output = build("cse151-pa3", "-p", "newsgroups_path", course_data / "newsgroups-two-class", cwd=tmp_path)
    numbers = results_in(output)["cse151-pa3/q1-newsgroups"]
    assert numbers["perceptron_error"]["1"]["train"] == pytest.approx(45 / 1090)
    assert numbers["logistic_error"]["2"]["train"] == pytest.approx(542 / 1090)
    prose = prose_of(output / "cse151-pa3/q1-newsgroups.ipynb")
    assert "On the supplied files" in prose and "recorded" not in prose and "rebuilt" not in prose


def test_the_recorded_newsgroups_lead_parts_1_to_4(full_build):
    prose = prose_of(full_build / "cse151-pa3/q1-newsgroups.ipynb")
    assert prose.count("**Answer.** *On the course’s files (recorded):*") == 4


def test_plain_papermill(tmp_path):
    def papermill(name, *options):
        return run(BIN / "papermill", ROOT / "notebooks" / name, "out.ipynb", *options, cwd=tmp_path)

    points = ["-p", "points", "[[-1,1],[-1,-1],[0.5,0.5],[1,-1],[0.5,-1]]", "-p", "labels", "[1,-1,1,1,-1]"]
    assert papermill("cmsc678-hw2/q1-perceptron-trace.ipynb", *points).returncode == 0
    assert "converges to (1, 2.5, 3)" in " ".join(prose_of(tmp_path / "out.ipynb").split())
    assert "Run q4-perceptron-experiments.ipynb first" in papermill("cmsc678-a2/q5-test-set.ipynb").stderr


def environment_with(source, folder):
    """Installs the project alone into a new environment that borrows this one's libraries, offline."""
    assert run(sys.executable, "-m", "venv", "--without-pip", folder).returncode == 0
    site = next(folder.glob("**/site-packages"))
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    result = run(folder / BIN.name / "python", "-m", "pip", "install", *offline, *source)
    assert result.returncode == 0, result.stderr
    return site


def test_a_zip_reruns_elsewhere_with_the_same_results(full_build, tmp_path):
    with zipfile.ZipFile(full_build / "cse151-pa3.zip") as archive:
        archive.extractall(tmp_path)
    project = tmp_path / "cse151-pa3"
    environment_with([project / "tool/course-report.zip"], project / ".venv")
    lines = (project / "README.md").read_text("utf-8").splitlines()
    program, *words = next(line for line in lines if f"{BIN.name}{os.sep}course-report build" in line).split()
    result = run(project / program, *words, cwd=project)
    assert result.returncode == 0, result.stderr
    assert results_in(project / "build") == results_in(project)
    with zipfile.ZipFile(project / "build/cse151-pa3.zip") as again:
        assert set(again.namelist()) == set(archive.namelist())


def test_a_wheel_builds_outside_the_checkout(full_build, tmp_path):
    assert (
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT).returncode
        == 0
    )
    site = environment_with(tmp_path.glob("*.whl"), tmp_path / "venv")
    bundled = site / "course_report" / "_bundled"
    before = {path: path.stat().st_mtime_ns for path in bundled.rglob("*")}
    (empty := tmp_path / "empty").mkdir()
    shutil.copytree(ROOT / "notebooks/cse151-pa3", tmp_path / "cse151-pa3")  # a lone folder, beside venv/
    shutil.copy(ROOT / "notebooks/report.toml", tmp_path)
    result = run(tmp_path / "venv" / BIN.name / "course-report", "build", "../cse151-pa3", cwd=empty)
    assert result.returncode == 0, result.stderr
    assert results_in(empty / "build").items() <= results_in(full_build).items()
    assert unzipped(empty / "build/cse151-pa3.zip").keys() == unzipped(full_build / "cse151-pa3.zip").keys()
    assert run(tmp_path / "venv" / BIN.name / "course-report", "init", "copy", cwd=empty).returncode == 0
    assert (
        len(list(empty.glob("copy/notebooks/*/q*.ipynb"))) == 14
        and len(list(bundled.glob("data/mnist/*.gz"))) == 4
    )
    assert {path: path.stat().st_mtime_ns for path in bundled.rglob("*")} == before
