"""Where a file goes in a hand-in, and the rules that keep one out. The appendix follows them too."""

import os
import posixpath
from collections.abc import Iterable
from pathlib import Path

from ..project import BUNDLED, INSTALLED_HELPERS
from .privacy import is_credential
from .runs import Run


def tidy(paths: Iterable[str | Path]) -> list[Path]:
    """Each once, without `..`. Links stay as they are named, unless a `..` follows one."""

    def tidied(path: Path) -> Path:
        short = Path(os.path.normpath(path))
        return short if short == path or short.resolve() == path.resolve() else path.resolve()

    return list(dict.fromkeys(tidied(Path(path)) for path in paths))


class Places:
    """A zip mirrors the project: the assignment is notebooks/NAME, and its neighbours keep their places."""

    def __init__(self, runs: list[Run]) -> None:
        self.folder = runs[0].question.path.parent
        self.project = self.folder.parent.parent
        found = tidy(folder for run in runs for folder in run.record.helpers)
        self.helpers = next((path for path in found if not self.is_among_notebooks(path)), None)
        self.given = [value for run in runs for value in run.values.values() if isinstance(value, Path)]
        self.homes = {self.folder.parent: "notebooks", self.project: ""}
        if self.helpers:
            self.homes = {self.helpers: "helpers"} | self.homes

    def is_among_notebooks(self, helpers: Path) -> bool:
        """Then it is a module like any other. An environment may lie there too."""
        return helpers.is_relative_to(self.folder.parent) and helpers.resolve() != INSTALLED_HELPERS

    def name_of(self, path: Path) -> str | None:
        for home, name in self.homes.items():
            if path.is_relative_to(home):
                return posixpath.join(name, *path.relative_to(home).parts)
        return None

    def place_of(self, path: Path) -> str:
        """Where a rerun looks for it, from the zip's top. No folder outside the project is told."""
        start = next((data for data in self.given if path.is_relative_to(data)), path).parent
        return self.name_of(path) or path.relative_to(start).as_posix()

    def from_assignment(self, name: str) -> str:
        return posixpath.relpath(f"/{name}", f"/notebooks/{self.folder.name}")

    def privacy(self, path: Path) -> str | None:
        """Why it is private, by any part of its path or of the one that it links to."""
        forms = (path, path.resolve())
        parts = [part for form in forms for part in form.relative_to(self.nearest_home(form)).parts]
        if any(part.startswith(".") for part in parts):
            return "hidden"
        return "named like a credential" if any(map(is_credential, parts)) else None

    def nearest_home(self, path: Path) -> Path:
        """The folders above the project, and the assignment's own name, say nothing of a file."""
        homes = {self.folder, *self.homes, *self.project.parents, BUNDLED, BUNDLED.resolve()}
        return next((home for home in (path, *path.parents) if home in homes), Path(path.anchor))
