"""Choosing the files that a hand-in needs, from the records of its runs."""

import glob
import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .catalogue import source_files
from .parameters import named_paths
from .paths import HELPERS, PACKAGE, PROJECT, is_in_helpers
from .privacy import is_credential
from .runs import Run
from .stamps import FOLDER

PROJECT_FILES = ("pyproject.toml", "constraints.txt", "LICENSE")
SUMS = "MD5SUMS"
HELPERS_SOURCES = (".py", ".pyi", ".typed", ".toml")
LIKE_A_CREDENTIAL = "named like a credential"
log = logging.getLogger("course-report")


def tidy(paths: Iterable[str | Path]) -> list[Path]:
    """Without `..`. Links stay as they are named, unless a `..` follows one."""

    def tidied(path: Path) -> Path:
        short = Path(os.path.normpath(path))
        return short if short == path or short.resolve() == path.resolve() else path.resolve()

    return sorted({tidied(Path(path)) for path in paths})


def tools() -> dict[str, Path]:
    """What installs course-report elsewhere."""
    sources = [path for path in source_files(HELPERS) if path.suffix in HELPERS_SOURCES]
    packages = {path.relative_to(PACKAGE.parent).as_posix(): path for path in sources + source_files(PACKAGE)}
    return {name: PROJECT / name for name in PROJECT_FILES} | packages


def built_in_sets() -> list[set[Path]]:
    """A built-in data set is the files that its MD5SUMS lists, with that list and its licence."""
    sets = []
    for sums in PROJECT.glob(f"data/*/{SUMS}"):
        if (licence := sums.with_name("README.md")).is_file():
            listed = [
                sums.with_name(f"{name}.gz") for name in sums.read_text("utf-8", "replace").split()[1::2]
            ]
            sets.append({sums, licence, *filter(Path.is_file, listed)})
    return sets


@dataclass
class Packing:
    """The zip mirrors the project: the assignment is notebooks/NAME, and its neighbours keep their places."""

    folder: Path
    files: dict[str, Path] = field(default_factory=dict)  # by their names in the zip
    folders: set[str] = field(default_factory=set)  # that a notebook expects to find, even empty
    left_out: dict[Path, str] = field(default_factory=dict)  # what a rerun needs, and why it is not packed
    unpacked: dict[Path, str] = field(default_factory=dict)  # what else one might expect to find, and why not

    def name_of(self, path: Path) -> str | None:
        root = self.folder.parent
        if path.is_relative_to(root):
            return f"notebooks/{path.relative_to(root).as_posix()}"
        return path.relative_to(root.parent).as_posix() if path.is_relative_to(root.parent) else None

    def pack(self, path: Path) -> None:
        if name := self.name_of(path):
            self.files[name] = path
            self.left_out.pop(path, None)
        else:
            self.left_out[path] = "outside the project"

    def objection(self, path: Path, named: list[Path]) -> str | None:
        """Why a data file that was read must stay out."""
        if any(path.resolve().is_relative_to(data) for data in named):
            return "named by a parameter"
        if not path.resolve().is_relative_to(self.folder.resolve()) or self.folder not in path.parents:
            return "outside the assignment"
        if any(part.startswith(".") for part in path.relative_to(self.folder).parts):
            return "hidden"
        if is_credential(path):
            return LIKE_A_CREDENTIAL
        return None

    def omissions(self) -> dict[Path, str]:
        packed = set(self.files.values())
        return {path: why for path, why in (self.unpacked | self.left_out).items() if path not in packed}

    def add_built_in(self, read: set[Path], named: list[Path]) -> set[Path]:
        """Returns the files that it packed, resolved."""
        packed = set()
        for files in built_in_sets():
            wanted = {path for path in files if path.resolve() in read}
            if any(path.resolve().is_relative_to(data) for path in wanted for data in named):
                wanted = {path for path in wanted if path.name == SUMS}
            elif any(path.name != SUMS for path in wanted):  # the list alone is read to recognise other files
                wanted = files
            packed |= wanted
        self.files |= {path.relative_to(PROJECT).as_posix(): path for path in packed}
        return {path.resolve() for path in packed}

    def add_data(self, runs: list[Run]) -> None:
        named = [path for run in runs for path in named_paths(run.question, run.values)]
        # A named file's labels may lie beside it.
        named += [path.parent for path in named if path.is_file() and self.folder in path.parent.parents]
        products = {path for run in runs for path in tidy(run.record.wrote.keys() - run.record.read.keys())}
        beside = [path for path in products if self.folder in path.parents and path.is_file()]
        self.unpacked |= dict.fromkeys(sorted(beside), "a rerun makes them (include adds them)")
        code = tidy(path for run in runs for path in run.record.imported)
        read = set(tidy(path for run in runs for path in run.record.read)) - products - set(code)
        built_in = self.add_built_in({path.resolve() for path in read}, named)
        for path in sorted(path for path in read if path.is_file() and path.resolve() not in built_in):
            if is_in_helpers(path):
                if path.suffix not in HELPERS_SOURCES:
                    self.files[path.relative_to(HELPERS.parent).as_posix()] = path
            elif reason := self.objection(path, named):
                if reason != "outside the assignment" or not is_housekeeping(path, self.folder):
                    self.left_out[path] = reason
            else:
                self.pack(path)

    def add_folders(self, runs: list[Run]) -> None:
        wrote = {path: state for run in runs for path, state in run.record.wrote.items()}
        made = tidy(path for path, state in wrote.items() if state == FOLDER)
        listed = tidy(path for run in runs for path in run.record.listed)
        for path in {*listed, *(path.parent for path in tidy(wrote))}.difference(made):
            if self.folder in path.parents and path.is_dir() and not self.objection(path, []):
                self.folders.add(f"{self.name_of(path)}/")

    def add_included(self, runs: list[Run], patterns: tuple[str, ...], outputs: set[Path]) -> None:
        given = [value for run in runs for value in run.values.values() if isinstance(value, Path)]
        for pattern in patterns:
            # Unlike pathlib's, this * leaves hidden files alone.
            names = glob.glob(pattern, root_dir=self.folder, recursive=True)  # noqa: PTH207
            matches = tidy(self.folder / name for name in names)
            if not matches:
                log.warning("include: nothing in %s matches %r.", self.folder.name, pattern)
            for match in matches:
                for path in source_files(match) if match.is_dir() else [match]:
                    if any(path.resolve().is_relative_to(data) for data in given):
                        self.left_out[path] = "named by a parameter"
                    elif is_credential(path) and path.name != Path(pattern).name:
                        self.unpacked.setdefault(path, LIKE_A_CREDENTIAL)
                    elif path.is_file() and path.resolve() not in outputs:
                        self.pack(path)


def is_housekeeping(path: Path, folder: Path) -> bool:
    """Libraries read their caches and the system's tables. Nobody needs to hear of those."""
    if folder in path.parents:
        return False
    in_system = path.parts[1:2] in (("usr",), ("etc",), ("System",), ("Windows",))
    parts = set(path.parts) - set(folder.parts)
    return in_system or any(part.startswith(".") or part in ("Library", "AppData") for part in parts)


def choose(runs: list[Run], images: set[Path], include: tuple[str, ...], outputs: set[Path]) -> Packing:
    """`images` are those that the PDF shows. `outputs` are the files that builds wrote."""
    packing = Packing(runs[0].question.path.parent)
    packing.add_data(runs)
    packing.add_folders(runs)
    for path in tidy([*images, *(path for run in runs for path in run.record.imported)]):
        if path.suffix == ".py" and is_credential(path):
            packing.left_out[path] = LIKE_A_CREDENTIAL
        elif path.is_file() and not is_in_helpers(path):
            packing.pack(path)
    packing.add_included(runs, include, outputs)
    return packing
