"""Finding the notebooks, their assignments, and the settings in report.toml."""

import logging
import re
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from .. import ReportError
from ..project import BUNDLED
from ..protocol import KEY
from .output_folder import STATE
from .patterns import is_excluded
from .settings import SETTINGS, assignment_settings, nearest, read_settings

NOT_SOURCES = {"__pycache__", "notebook-output", "_bundled"}
NOT_SOURCE_MARKS = (STATE, "pyvenv.cfg", "conda-meta")
UNTITLED = re.compile(r"Untitled\d*(-Copy\d+)?")
log = logging.getLogger("course-report")


def source_files(folder: Path) -> list[Path]:
    """The files below `folder`, less hidden ones, caches, environments and output folders."""
    found = []
    for path in sorted(folder.glob("*"), key=natural_order):
        if path.name.startswith(".") or path.name in NOT_SOURCES:
            continue
        if path.is_file():
            found.append(path)
        elif not path.is_symlink() and not any((path / mark).exists() for mark in NOT_SOURCE_MARKS):
            found += source_files(path)
    return found


def natural_order(path: Path) -> list[Any]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]


@dataclass(frozen=True)
class Question:
    path: Path

    @property
    def assignment(self) -> str:
        return self.path.parent.name

    @property
    def name(self) -> str:
        return f"{self.assignment}/{self.path.name}"

    @property
    def number(self) -> str:
        """The 1 of q1-topic.ipynb, or the 2b of q2b.ipynb. Other names have none."""
        found = re.match(r"q(\d+(?:[a-z](?![a-z]))?)", self.path.name, re.IGNORECASE)
        return found[1] if found else ""

    @property
    def label(self) -> str:
        return f"Q{self.number}" if self.number else self.path.stem

    @property
    def is_excluded(self) -> bool:
        return is_excluded(self.path.name, assignment_settings(self.path.parent).exclude)

    @cached_property
    def notebook(self) -> NotebookNode:
        try:
            return nbformat.reads(self.path.read_text("utf-8-sig"), as_version=4)
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise ReportError(
                f"{self.name} is not a readable notebook: {str(error).splitlines()[0]}"
            ) from None

    @cached_property
    def needs(self) -> list["Question"]:
        names = self.notebook.metadata.get(KEY, {}).get("needs", [])
        needed = [Question(self.path.parent / name) for name in names]
        if missing := [
            other for other in needed if not other.path.is_file() or other.path.parent != self.path.parent
        ]:
            raise ReportError(f"{self.name} needs {missing[0].path.name}, which is not in its folder.")
        if excluded := [other.path.name for other in needed if other.is_excluded]:
            raise ReportError(f"{self.name} needs {excluded[0]}, which exclude in {SETTINGS} leaves out.")
        return needed


@dataclass
class Selection:
    questions: list[Question]
    folders: list[Path]  # the assignments that were chosen whole
    root: Path | None  # set when all of its assignments were chosen

    def with_needs(self) -> list[Question]:
        """Everything that must run."""
        found = list(self.questions)
        for question in found:
            found += [other for other in question.needs if other not in found]
        try:
            TopologicalSorter({question: question.needs for question in found}).prepare()
        except CycleError as error:
            raise ReportError(
                f"These need each other: {', '.join(q.name for q in error.args[1][1:])}."
            ) from None
        return found


def default_root() -> Path:
    """The notebooks in or around the current folder, or else the built-in ones."""
    here = Path.cwd()
    if (here / "notebooks").is_dir():
        return here / "notebooks"
    return next(
        (folder for folder in (here, here.parent) if (folder / SETTINGS).is_file()), BUNDLED / "notebooks"
    )


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.ipynb"), key=natural_order)


def titled(notebooks: list[Path]) -> list[Path]:
    return [path for path in notebooks if not UNTITLED.fullmatch(path.stem)]


def questions_in(folder: Path) -> list[Question]:
    """Beside named notebooks, an Untitled one is scratch work."""
    found = [path for path in notebooks_in(folder) if not Question(path).is_excluded]
    if not found:
        raise ReportError(f"exclude in {SETTINGS} leaves {folder.name} no notebook.")
    chosen = titled(found) or found
    for path in found:
        if path not in chosen:
            log.warning("%s/%s is left out. To hand it in, give it a name.", folder.name, path.name)
    return [Question(path) for path in chosen]


def assignments_in(root: Path) -> list[Path]:
    """Those that report.toml lists come first, in its order."""
    listed = list(read_settings(root)[1])
    folders = [path for path in sorted(root.glob("[!.]*"), key=natural_order) if notebooks_in(path)]
    if (root / STATE).is_dir():  # an assignment that is its own output folder
        folders = [path for path in folders if path.name != root.name]
    return sorted(folders, key=lambda path: [*listed, path.name].index(path.name))


def holds_assignments(path: Path) -> bool:
    """Whether `path` is a folder of assignments, as against an assignment."""
    own, inner = titled(notebooks_in(path)), assignments_in(path)
    if (inner and (path / SETTINGS).is_file()) or not notebooks_in(path):
        return True
    if not inner or (path.parent / SETTINGS).is_file() or path.parent.name == "notebooks":
        return False
    if not own or path.name == "notebooks":
        return True
    if any(Question(notebook).number for notebook in own):
        return False
    raise ReportError(
        f"{path} holds both {own[0].name} and the folder of notebooks {inner[0].name}. "
        f"Put a {SETTINGS}, even an empty one, inside it if it holds assignments, or beside it if it is one."
    )


def warn_of_misnamed_tables(root: Path, folders: list[Path]) -> None:
    tables = read_settings(root)[1]
    unlisted = [folder.name for folder in folders if folder.name not in tables]
    for name in tables:
        if not (root / name).is_dir() and (guess := nearest(name, unlisted, cutoff=0.8)):
            log.warning("%s has [assignments.%s], but no such folder. Is it for %s?", SETTINGS, name, guess)


def is_project(path: Path) -> bool:
    inner = path / "notebooks"
    return (inner / SETTINGS).is_file() or (not (path / SETTINGS).is_file() and bool(assignments_in(inner)))


def warn_of_unbuilt_notebooks() -> None:
    """They are not run unasked: this may be a folder of downloads."""
    here = Path.cwd()
    if not here.is_relative_to(BUNDLED) and default_root() == BUNDLED / "notebooks" and notebooks_in(here):
        log.warning("Taking the built-in notebooks. For those in this folder, give the path '.'.")


def select(paths: list[Path]) -> Selection:
    if not paths:
        warn_of_unbuilt_notebooks()
    selection = Selection([], [], None)
    for typed in paths or [default_root()]:
        path = (typed if typed.exists() else default_root() / typed).resolve()
        path = path / "notebooks" if is_project(path) else path
        if path.is_file():
            selection.questions.append(Question(path))
            continue
        if not path.is_dir():
            raise ReportError(f"There is no notebook or folder {typed}.")
        is_root = bool(not paths and assignments_in(path)) or holds_assignments(path)
        folders = assignments_in(path) if is_root else [path]
        if not folders:
            raise ReportError(f"{typed} holds no folder of notebooks.")
        warn_of_misnamed_tables(folders[0].parent, folders)
        selection.root = path if is_root else selection.root
        selection.folders += [folder for folder in folders if folder not in selection.folders]
        selection.questions += [question for folder in folders for question in questions_in(folder)]
    selection.questions = list(dict.fromkeys(selection.questions))
    assignments = {question.path.parent for question in selection.questions}
    names = ["report", *(folder.name for folder in assignments)]
    if clash := [name for name in names if names.count(name) > 1]:
        raise ReportError(f"Two outputs would be named {clash[0]}.pdf. Rename the folder {clash[0]}.")
    return selection
