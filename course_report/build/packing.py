"""Choosing the files that a hand-in needs, from the records of its runs."""

import glob
import logging
from pathlib import Path

from ..project import BUNDLED
from .catalogue import source_files
from .parameters import named_paths
from .paths import is_housekeeping
from .patterns import is_excluded
from .places import Places, tidy
from .runs import Run
from .settings import SETTINGS, assignment_settings
from .stamps import entries, stamp

SUMS = "MD5SUMS"
HELPERS_SOURCES = (".py", ".pyi", ".typed")
GIVEN = "given with -p"
UNSEEN = "not seen to be read (include adds them)"
ADDABLE = " (include adds them)"
log = logging.getLogger("course-report")


class Packing(Places):
    def __init__(self, runs: list[Run], images: list[str], outputs: set[Path]) -> None:
        """`images` are those that the PDF shows. `outputs` are the files that builds wrote."""
        super().__init__(runs)
        self.runs, self.settings = runs, assignment_settings(self.folder)
        self.files: dict[str, Path] = {}  # by their names in the zip
        self.made = {name: content for run in runs for name, content in run.made.items()}
        self.omitted: dict[Path, str] = {}  # what one might expect to find, and why it is not there
        self.withheld: dict[str, str] = {}  # the same, for what was made
        self.images = tidy(images)
        self.spelled_out = tidy(self.folder / pattern for pattern in self.settings.include)
        self.needed = {*self.used("read"), *self.used("imported"), *self.images} - set(self.used("wrote"))
        # The stamps of the files that were read or appended to, as the notebooks met them.
        met = (item for run in runs for item in (run.record.extended | run.record.read).items())
        self.before = {tidy([path])[0]: state for path, state in met}
        self.named = [path for run in runs for path in named_paths(run.question, run.values)]
        # A named file's labels may lie beside it.
        self.named += [p.parent for p in self.named if p.is_file() and self.folder in p.parent.parents]
        self.add_code_and_images()
        self.add_data()
        self.add_included(outputs)
        self.screen()
        if any(run.record.unseen for run in runs):
            notebooks = {*self.folder.glob("*.ipynb"), self.folder / SETTINGS}
            for path in sorted({*source_files(self.folder)} - {*self.omitted, *notebooks, *outputs}):
                self.omitted[path] = self.objection(path) or UNSEEN
        packed = set(self.files.values())
        self.omitted = {path: why for path, why in self.omitted.items() if path not in packed}
        self.missing = [path for path, why in self.omitted.items() if path in self.needed or why == UNSEEN]

    def used(self, kind: str) -> list[Path]:
        return sorted(tidy(path for run in self.runs for path in getattr(run.record, kind) if stamp(path)))

    def changed(self) -> list[Path]:
        """The files that a rerun would not meet as this run did."""
        changed = [path for path, state in self.before.items() if state and state != stamp(path)]
        return [path for path in changed if self.name_of(path) and not is_housekeeping(path, self.folder)]

    def is_given(self, path: Path) -> bool:
        return any(path.resolve().is_relative_to(data) for data in self.given)

    def is_named(self, path: Path) -> bool:
        return any(path.resolve().is_relative_to(data) for data in self.named)

    def pack(self, path: Path, objection: str | None = None) -> None:
        if (name := self.name_of(path)) and not objection:
            self.files[name] = path
        else:
            self.omitted[path] = objection or "outside the project"

    def add_code_and_images(self) -> None:
        helpers = source_files(self.helpers) if self.helpers else []
        code = [*self.used("imported"), *(path for path in helpers if path.suffix in HELPERS_SOURCES)]
        for path in filter(Path.is_file, [*code, *self.images]):
            self.pack(path)

    def add_data(self) -> None:
        read, code = [path for path in self.used("read") if self.before[path]], self.used("imported")
        for path in self.used("wrote"):
            if self.folder in path.parents and path.is_file() and path not in read:
                self.omitted[path] = "a notebook wrote them" + ADDABLE
        for path in read:
            if not path.is_file() or path in code:
                continue
            if self.is_named(path) and path.name != SUMS:
                self.pack(path, GIVEN if self.is_given(path) else "a parameter's data" + ADDABLE)
            elif self.is_built_in(path.parent):
                self.add_built_in(path)
            elif self.folder in path.resolve().parents or (self.helpers in path.parents):
                self.pack(path)
            elif not is_housekeeping(path, self.folder):
                self.pack(path, "outside the assignment" + ADDABLE if self.name_of(path) else None)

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
        packed = [*self.made, *map(self.from_assignment, self.files)]
        if not names and not any(is_excluded(name, [pattern]) for name in packed):
            log.warning("%s: nothing in %s matches %r.", key, self.folder.name, pattern)
        return tidy(self.folder / name for name in sorted(names))

    def add_included(self, outputs: set[Path]) -> None:
        for pattern in self.settings.include:
            for match in self.matching("include", pattern):
                for path in source_files(match) if match.is_dir() else [match]:
                    if path.is_file() and path.resolve() not in outputs:
                        self.pack(path, GIVEN if self.is_given(path) else None)

    def objection(self, path: Path, name: str | None = None) -> str | None:
        if is_excluded(name or path.relative_to(self.folder).as_posix(), self.settings.exclude):
            return "excluded"
        why = None if path in self.spelled_out else self.privacy(path)
        return why and f"{why} (include adds one by its exact path)"

    def screen(self) -> None:
        """The one gate, whichever way a file came."""
        for pattern in self.settings.exclude:
            self.matching("exclude", pattern)  # warns of a misspelling
        for name, path in list(self.files.items()):
            if why := self.objection(path, self.from_assignment(name)):
                self.omitted[self.files.pop(name)] = why
        for name in list(self.made):
            if why := self.objection(self.folder / name):
                del self.made[name]
                self.withheld[name] = why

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
