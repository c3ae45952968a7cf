"""The record of CSE 151's answers on the course's own files, which cannot ship."""

import hashlib
import json
import re
import shutil
import sys

import nbformat
import numpy as np
import pytest
from scipy.special import expit
from support import BIN, ROOT, code_cells, course_report, run

from helpers import load_newsgroups

FOLDER = ROOT / "notebooks" / "cse151-pa3"
TEXT = (FOLDER / "course-record.json").read_text("utf-8")
RECORD = json.loads(TEXT)
RESULTS = RECORD["results"]


@pytest.fixture(scope="module")
def files(course_data):
    return course_data / "newsgroups-two-class"


@pytest.fixture(scope="module")
def posts(files):
    """Read without the project's loader, as the models below use none of its code."""
    tables = {part: np.loadtxt(files / f"pa3{part}.txt") for part in ("train", "test")}
    return {part: (table[:, :-1], np.where(table[:, -1] == 1, 1, -1)) for part, table in tables.items()}


def errors(w, posts):
    return {part: np.mean((X @ w > 0) != (y > 0)) for part, (X, y) in posts.items()}


def assert_extremes(recorded, w, files):
    dictionary = (files / "pa3dictionary.txt").read_text("utf-8").split()
    for side, sign in (("highest", 1), ("lowest", -1)):
        ranked = sorted(range(len(w)), key=lambda j: -sign * w[j])
        assert w[ranked[2]] != w[ranked[3]] and recorded[side]["tied"] == []
        assert recorded[side]["words"] == [
            {"word": dictionary[j], "coordinate": j + 1, "weight": pytest.approx(w[j], rel=1e-4)}
            for j in ranked[:3]
        ]


def test_the_record_meets_both_hints():
    assert RESULTS["perceptron_error"]["1"]["train"] == 45 / 1090
    assert RESULTS["logistic_error"]["2"]["train"] == 542 / 1090


def test_the_record_holds_a_few_labelled_results_and_no_path():
    assert RESULTS.keys() == RECORD["rebuilt_set"].keys()
    assert RECORD["rebuilt_set"]["checksum"] == load_newsgroups().checksum() != RESULTS["checksum"]
    assert len(TEXT) < 10_000
    assert not any(word.startswith(("/", "~")) or "\\" in word for word in TEXT.replace('"', " ").split())
    assert (ROOT / RECORD["command"].split()[1]).is_file()


def test_the_record_describes_the_courses_files(files, posts):
    checksums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files.glob("pa3*.txt")}
    assert RECORD["sha256"] == checksums
    assert RESULTS["posts"] == {part: len(y) for part, (_, y) in posts.items()}
    assert RESULTS["empty_posts"] == np.sum(posts["train"][0].sum(axis=1) == 0)


def test_a_plain_perceptron_gives_the_record(files, posts):
    X, y = posts["train"]
    w = np.zeros(X.shape[1])
    for passes in "1234":
        for i in range(len(y)):
            if y[i] * (w @ X[i]) <= 0:
                w += y[i] * X[i]
        assert RESULTS["perceptron_error"][passes] == errors(w, posts)
        if passes == "3":
            assert_extremes(RESULTS["perceptron_extremes"], w, files)


def test_plain_gradient_descent_gives_the_record(files, posts):
    (X, y), rate = posts["train"], 0.001
    path = [np.zeros(X.shape[1])]
    for _ in range(100):
        path.append(path[-1] + rate * X.T @ (y * expit(-y * (X @ path[-1]))))
    assert RESULTS["logistic_error"] == {str(t): errors(path[t], posts) for t in (2, 10, 50, 100)}
    assert_extremes(RESULTS["logistic_extremes"], path[50], files)
    scores = np.array(path[:21]) @ X.T
    expected = {
        "times_limit": rate * np.linalg.eigvalsh(X.T @ X)[-1] / 8,
        "loss": np.logaddexp(0, -y * scores).sum(axis=1),
        "score": abs(scores).max(),
        "positive": np.mean(scores[1:] > 0, axis=1),
    }
    assert RESULTS["descent"] == {key: pytest.approx(value, rel=1e-4) for key, value in expected.items()}


def remake(folder, output):
    return run(sys.executable, FOLDER / "make_record.py", folder, "-o", output)


def test_other_files_cannot_become_the_record(tmp_path):
    for name in RECORD["sha256"]:
        (tmp_path / name).write_text("1 2\n")
    result = remake(tmp_path, tmp_path / "record.json")
    assert result.returncode and "not the course's" in result.stderr
    assert not (tmp_path / "record.json").exists()


@pytest.mark.slow
def test_the_command_remakes_the_record(files, tmp_path):
    """If this fails after a change to the notebook, run the record's command."""
    result = remake(shutil.copytree(files, tmp_path / "my copy"), tmp_path / "record.json")
    assert result.returncode == 0, result.stderr
    remade = json.loads((tmp_path / "record.json").read_text("utf-8"))
    assert remade == json.loads(TEXT, parse_float=lambda digits: pytest.approx(float(digits), rel=1e-4))


def data_of_answers(notebook):
    """For the answers to parts 1 to 4, the data sets that each speaks of, in order."""
    outputs = [output for cell in code_cells(nbformat.read(notebook, 4)) for output in cell.outputs]
    texts = [output.get("data", {}).get("text/markdown", "") for output in outputs]
    return [re.findall(r"\*On the (.*?):\*", text) for text in texts if text.startswith("> **Answer")][:4]


@pytest.mark.slow
def test_the_record_leads_until_the_rule_that_made_it_is_edited(tmp_path):
    assert course_report("init", "mine", cwd=tmp_path).returncode == 0
    rule, folder = tmp_path / "mine/helpers/models/perceptron.py", tmp_path / "mine/notebooks/cse151-pa3"
    rule.write_text(rule.read_text("utf-8").replace("w += y * x", "w += y * np.sign(x)"), "utf-8")
    result = run(BIN / "papermill", "q1-newsgroups.ipynb", tmp_path / "out.ipynb", cwd=folder)
    assert result.returncode == 0, result.stderr
    perceptron, logistic = ["rebuilt set"], ["course’s files (recorded)", "rebuilt set"]
    assert data_of_answers(tmp_path / "out.ipynb") == [perceptron, logistic, perceptron, logistic]
