"""Whole commands. The LaTeX peer needs pandoc, xelatex and inkscape on PATH, and is left out without them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat

from course_report.project import BUNDLED

from .measure import row, sampling, seconds, timed

SAMPLE = BUNDLED / "tests/fixtures/export-cases/sample-homework.ipynb"
HAS_LATEX = all(map(shutil.which, ["pandoc", "xelatex", "inkscape"]))


def wall_time(folder: Path, *command: Any, budget: float = 0.01) -> float:
    tools = [Path(sys.executable).parent, os.environ["PATH"]]
    settings = os.environ | {"PATH": os.pathsep.join(map(str, tools))}
    arguments = list(map(str, command))
    return timed(
        lambda: subprocess.run(arguments, cwd=folder, env=settings, check=True, capture_output=True), budget
    )[0]


def compare(name: str, ours: float, peer: float | None = None) -> None:
    row(name, seconds(ours), *((seconds(peer), f"{peer / ours:.1f}×") if peer else ("", "")))


def export(folder: Path) -> None:
    command = ["jupyter-nbconvert", SAMPLE, "--output-dir", folder, "--to"]
    ours = wall_time(folder, *command, "typst-pdf", budget=10)
    peer = wall_time(folder, *command, "pdf", budget=20) if HAS_LATEX else None
    start = wall_time(folder, "jupyter-nbconvert", "--version", budget=8)
    compare("export the sample notebook", ours, peer)
    compare("the same, less nbconvert's own start-up", ours - start, peer and peer - start)


def one_after_another(folder: Path) -> float:
    """Papermill, then nbconvert's LaTeX route, for each question."""
    total = 0.0
    for notebook in sorted(folder.glob("notebooks/*/*.ipynb")):
        total += wall_time(notebook.parent, "papermill", notebook, folder / "peer.ipynb")
        total += wall_time(folder, "jupyter-nbconvert", "--to", "pdf", "peer.ipynb")
    return total


def peak_gigabytes(folder: Path, assignment: str) -> float:
    """Of the build and its kernel together, which is what a hub limits."""
    with sampling(lambda sizes: sum(sizes[1:])) as samples:
        wall_time(folder, "course-report", "build", assignment, "-j", 1)
    return max(samples) / 1e9


def run() -> None:
    row("command", "ours", "peer", "ratio", header=True)
    with TemporaryDirectory() as name:
        folder, build = Path(name), ["course-report", "build"]
        compare("--help", wall_time(folder, "course-report", "--help", budget=1))
        export(folder)
        wall_time(folder, "course-report", "init", ".")
        notebooks = sorted(folder.glob("notebooks/*/*.ipynb"))
        assignments = list(dict.fromkeys(path.parent.name for path in notebooks))
        peaks = {name: peak_gigabytes(folder, name) for name in assignments}  # also fills numba's cache
        whole = wall_time(folder, *build)
        unchanged = wall_time(folder, *build, assignments[0], "--reuse", budget=6)
        notebook = nbformat.read(notebooks[0], 4)
        notebook.cells[0].source += "\n\nAn edit."
        nbformat.write(notebook, notebooks[0])
        edited = wall_time(folder, *build, assignments[0], "--reuse")
        compare(f"--reuse of {assignments[0]}, unchanged", unchanged)
        compare("the same, after a prose edit", edited)
        compare("the whole report", whole, one_after_another(folder) if HAS_LATEX else None)
    print()
    row("assignment", "peak memory with -j 1", header=True)
    for name, peak in peaks.items():
        row(name, f"{peak:.2f} GB")
