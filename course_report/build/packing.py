"""Choosing the files that a hand-in needs, from the records of its runs."""

import glob
import logging
from pathlib import Path

from ..project import BUNDLED
from .catalogue import source_files
from .parameters import named_paths
from .paths import is_housekeeping
from .places import Places, is_excluded, tidy
from .runs import Run
from .settings import assignment_settings
from .stamps import entries, stamp

SUMS = "MD5SUMS"
HELPERS_SOURCES = (".py", ".pyi", ".typed")
NAMED = "named by a parameter"
log = logging.getLogger("course-report")


class Packing(Places):
    def __init__(self, runs: list[Run], images: list[str], outputs: set[Path]) -> None:
        """`images` are those that the PDF shows. `outputs` are the files that builds wrote."""
        super().__init__(runs)
        self.runs, self.settings = runs, assignment_settings(self.folder)
        self.files: dict[str, Path] = {}  # by their names in the zip
        self.made = {name: content for run in runs for name, content in run.made.items()}
        self.omitted: dict[Path, str] = {}  # what one might expect to find, and why it is not there
        self.needed = {*self.used("read"), *self.used("imported")} - set(self.used("wrote"))
        self.named = [path for run in runs for path in named_paths(run.question, run.values)]
        # A named file's labels may lie beside it.
        self.named += [p.parent for p in self.named if p.is_file() and self.folder in p.parent.parents]
        self.add_code()
        self.add_data()
        for path in filter(Path.is_file, tidy(images)):
            self.pack(path)
        self.add_included(outputs)
        self.drop_excluded()
        packed = set(self.files.values())
        self.omitted = {path: why for path, why in self.omitted.items() if path not in packed}

    def used(self, kind: str) -> list[Path]:
        return sorted(tidy(path for run in self.runs for path in getattr(run.record, kind) if stamp(path)))

    def is_named(self, path: Path) -> bool:
        return any(path.resolve().is_relative_to(data) for data in self.named)

    def pack(self, path: Path, objection: str | None = None) -> None:
        name = self.name_of(path)
        if name and not objection:
            self.files[name] = path
        else:
            self.omitted[path] = objection or "outside the project"

    def add_code(self) -> None:
        helpers = source_files(self.helpers) if self.helpers else []
        for path in [*self.used("imported"), *(p for p in helpers if p.suffix in HELPERS_SOURCES)]:
            if path.is_file():
                self.pack(path, self.privacy(path))

    def add_data(self) -> None:
        read, code = self.used("read"), self.used("imported")
        for path in self.used("wrote"):
            if self.folder in path.parents and path.is_file() and path not in read:
                self.omitted[path] = "a rerun makes them (include adds them)"
        for path in read:
            if not path.is_file() or path in code:
                continue
            if self.is_named(path) and path.name != SUMS:
                self.pack(path, NAMED)
            elif self.is_built_in(path.parent):
                self.add_built_in(path)
            elif self.folder in path.resolve().parents or (self.helpers in path.parents):
                self.pack(path, self.privacy(path))
            elif not is_housekeeping(path, self.folder):
                self.pack(path, "outside the assignment")

    def is_built_in(self, folder: Path) -> bool:
        homes = [BUNDLED.resolve(), *([self.helpers.parent] if self.helpers else [])]
        is_described = (folder / SUMS).is_file() and (folder / "README.md").is_file()
        return is_described and any(folder.resolve().parent == home / "data" for home in homes)

    def add_built_in(self, path: Path) -> None:
        """A set is the files that its MD5SUMS lists, and a licence. The list alone serves to tell others."""
        listed = [f"{name}.gz" for name in path.with_name(SUMS).read_text("utf-8").split()[1::2]]
        if path.name not in (*listed, SUMS):
            return self.pack(path, "outside the assignment")
        for name in [SUMS] if path.name == SUMS else [*listed, SUMS, "README.md"]:
            if path.with_name(name).is_file():
                self.files[f"data/{path.parent.name}/{name}"] = path.with_name(name)

    def matching(self, key: str, pattern: str) -> list[Path]:
        # Unlike pathlib's, this * leaves hidden files alone.
        names = glob.glob(pattern, root_dir=self.folder, recursive=True)  # noqa: PTH207
        if not names:
            log.warning("%s: nothing in %s matches %r.", key, self.folder.name, pattern)
        return tidy(self.folder / name for name in sorted(names))

    def add_included(self, outputs: set[Path]) -> None:
        given = [value for run in self.runs for value in run.values.values() if isinstance(value, Path)]
        for pattern in self.settings.include:
            for match in self.matching("include", pattern):
                for path in source_files(match) if match.is_dir() else [match]:
                    if any(path.resolve().is_relative_to(data) for data in given):
                        self.pack(path, NAMED)
                    elif path.is_file() and path.resolve() not in outputs:
                        is_spelled_out = path in tidy([self.folder / pattern])
                        self.pack(path, None if is_spelled_out else self.privacy(path))

    def drop_excluded(self) -> None:
        names = [*self.made, *map(self.from_assignment, self.files)]
        for pattern in self.settings.exclude:
            if not any(is_excluded(name, [pattern]) for name in names):
                self.matching("exclude", pattern)  # warns of a misspelling
        for name in list(self.files):
            if is_excluded(self.from_assignment(name), self.settings.exclude):
                self.omitted[self.files.pop(name)] = "excluded"
        for name in list(self.made):
            if is_excluded(name, self.settings.exclude):
                del self.made[name]
                self.omitted[Path(name)] = "excluded"

    def folders(self) -> list[str]:
        """Those that a notebook expects to find, even empty: it lists them or writes into them."""
        wrote = self.used("wrote")
        found = {*self.used("listed"), *(path.parent for path in wrote)}.difference(wrote)
        inside = [path for path in sorted(found) if self.folder in path.parents and path.is_dir()]
        return [f"{self.name_of(path)}/" for path in inside if not self.privacy(path)]

    def listed_in_part(self) -> list[Path]:
        """The folders in which a rerun would find other entries."""
        kept = [*self.files.values(), *self.used("wrote"), *(run.question.path for run in self.runs)]
        there = {place for path in kept for place in (path, *path.parents)} | {*self.used("listed")}
        return [
            folder
            for folder in self.used("listed")
            if not self.is_named(folder)
            and not self.is_built_in(folder)
            and not is_housekeeping(folder, self.folder)
            and not (self.helpers and folder.is_relative_to(self.helpers))
            and any(path not in there and not path.name.startswith(".") for path in entries(folder))
        ]
