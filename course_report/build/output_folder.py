"""The output folder. Files are staged, then moved in together; only a build's own, unedited, are touched."""

import hashlib
import json
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from .. import ReportError
from ..project import BUNDLED

STATE = ".course-report"
MANIFEST = f"{STATE}/manifest.json"
BUILT_IN = "the built-in notebooks"


def checksum_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checksum(path: Path) -> str | None:
    return checksum_of(path.read_bytes()) if path.is_file() else None


@contextmanager
def uninterrupted() -> Iterator[None]:
    previous = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def move(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except PermissionError:
        raise ReportError(
            f"{target} cannot be replaced. If a program has it open, close it, and build again."
        ) from None


class OutputFolder:
    """Each file has an owner, such as a notebook or a PDF, from one course: a folder of assignments.

    The manifest holds, for each owner, its course, its files' checksums and what the build noted about it.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.state = path, path / STATE
        self.scratch, self.staging = self.state / "scratch", self.state / "staging"
        self.commit = self.state / "commit.json"
        self.old: dict[str, Any] = {}
        self.new: dict[str, Any] = {}
        self.adding = threading.Lock()

    @contextmanager
    def opened(self) -> Iterator["OutputFolder"]:
        self.state.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.state / "lock", timeout=0).acquire()
        except Timeout:
            raise ReportError(
                f"Another build is writing to {self.path}. Wait, or choose another -o."
            ) from None
        with lock:
            self.read_manifest()
            if self.commit.exists():  # finish what a killed build had committed
                self.move_in()
                self.read_manifest()
            self.clear()
            try:
                yield self
            finally:
                if not self.commit.exists():
                    self.clear()

    def damaged(self, path: Path) -> ReportError:
        return ReportError(
            f"{path} is damaged, so the build cannot tell its own files from yours. "
            f"Save what you need from {self.path} and delete it, or choose another -o."
        )

    def read_manifest(self) -> None:
        if (manifest := self.path / MANIFEST).exists():
            try:
                self.old = json.loads(manifest.read_text("utf-8"))
                self.written()
            except (ValueError, TypeError, KeyError, AttributeError):
                raise self.damaged(manifest) from None

    def written(self) -> dict[str, str]:
        """The checksum of each file that earlier builds wrote."""
        return {name: value for entry in self.old.values() for name, value in entry["files"].items()}

    def clear(self) -> None:
        for folder in (self.scratch, self.staging):
            shutil.rmtree(folder, ignore_errors=True)

    def label(self, course: Path) -> str:
        """Relative, so that it survives moving a project with its output."""
        if course == BUNDLED.resolve() / "notebooks":
            return BUILT_IN
        with suppress(ValueError):  # on another drive
            return os.path.relpath(course, self.path)
        return str(course)

    def adopt(self, course: Path, assignments: set[str]) -> None:
        """Let a copy of the built-in notebooks carry on in the folder where those were built."""
        entries = {
            owner: entry for owner, entry in self.old.items() if entry.get("course") in (None, BUILT_IN)
        }
        if assignments & {owner.partition("/")[0] for owner in entries}:
            for entry in entries.values():
                entry["course"] = self.label(course)

    def other_course(self, name: str, course: Path) -> str | None:
        """The course that wrote the file `name`, if it is there and that was not `course`."""
        for entry in self.old.values():
            is_there = name in entry["files"] and (self.path / name).exists()
            if is_there and entry.get("course") != self.label(course):
                label = entry.get("course", BUILT_IN)
                return label if label == BUILT_IN else os.path.normpath(self.path / label)
        return None

    def refuse_other_course(self, names: list[str], course: Path) -> None:
        for name in names:
            if other := self.other_course(name, course):
                raise ReportError(
                    f"{self.path / name} was built from {other}. Move it, or choose another -o."
                )

    def refuse_foreign(self, names: list[str]) -> None:
        written = self.written()
        for name in names:
            target = self.path / name
            if not os.path.lexists(target):
                continue
            if name not in written or target.is_dir():
                raise ReportError(f"{target} was not written by a build. Move it, or choose another -o.")
            if checksum(target) != written[name]:
                raise ReportError(
                    f"{target} was changed after a build wrote it. Move or delete it, or choose another -o."
                )
            if os.name == "nt":
                move(target, target)  # fails if a viewer holds it open

    def add(self, owner: str, course: Path, files: dict[str, bytes], **notes: Any) -> None:
        sums = {name: checksum_of(content) for name, content in files.items()}
        with self.adding:
            for other, entry in self.new.items():
                if both := [name for name in sums if entry["files"].get(name, sums[name]) != sums[name]]:
                    writers = " and ".join(sorted([owner, other]))
                    raise ReportError(f"{writers} both write {both[0]}. Give each file a name of its own.")
            for name, content in files.items():
                (self.staging / name).parent.mkdir(parents=True, exist_ok=True)
                (self.staging / name).write_bytes(content)
            self.new[owner] = {"course": self.label(course), "files": sums, **notes}

    def reusable(self, owner: str, mark: str) -> dict[str, bytes] | None:
        """The owner's files, if they came from the same inputs and nobody has changed them."""
        entry = self.old.get(owner, {})
        if entry.get("mark") != mark or not all((self.path / name).is_file() for name in entry["files"]):
            return None
        files = {name: (self.path / name).read_bytes() for name in entry["files"]}
        return files if {name: checksum_of(files[name]) for name in files} == entry["files"] else None

    def entries(self, is_replaced: Callable[[str, str | None], bool]) -> dict[str, Any]:
        """The manifest to be. `is_replaced` takes an owner and its course's label."""
        staged = {name: value for entry in self.new.values() for name, value in entry["files"].items()}
        kept = {
            owner: entry
            | {"files": {name: staged.get(name, value) for name, value in entry["files"].items()}}
            for owner, entry in self.old.items()
            if not is_replaced(owner, entry.get("course"))
        }
        for owner, entry in kept.items():
            if entry["files"] != self.old[owner]["files"]:  # another owner has overwritten one of them
                entry.pop("mark", None)
        return kept | self.new

    def publish(self, is_replaced: Callable[[str, str | None], bool]) -> None:
        """Move the staged files in. Remove the replaced owners' other files, unless someone edited them."""
        manifest = self.entries(is_replaced)
        staged = list(dict.fromkeys(name for entry in self.new.values() for name in entry["files"]))
        self.refuse_foreign(staged)
        current = {name for entry in manifest.values() for name in entry["files"]}
        stale = {name: value for name, value in self.written().items() if name not in current}
        for name in staged:  # all that needs disk space happens before the first move
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.staging / STATE).mkdir()
        (self.staging / MANIFEST).write_text(json.dumps(manifest), "utf-8")
        (self.staging / STATE / "commit").write_text(json.dumps([[*staged, MANIFEST], stale]), "utf-8")
        with uninterrupted():
            (self.staging / STATE / "commit").replace(self.commit)
            self.move_in(checked=True)

    def move_in(self, checked: bool = False) -> None:
        try:
            staged, stale = json.loads(self.commit.read_text("utf-8"))
            staged, stale = [name for name in staged if (self.staging / name).exists()], dict(stale)
        except (ValueError, TypeError):
            raise self.damaged(self.commit) from None
        if not checked:
            self.refuse_foreign([name for name in staged if name != MANIFEST])
        for name in staged:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            move(self.staging / name, self.path / name)
        for name, written in stale.items():
            target = self.path / name
            if target.resolve().is_relative_to(self.path) and checksum(target) == written:
                target.unlink()
        self.commit.unlink()
