"""What one run read, listed and imported. Reuse, the zip and the appendix all follow this record."""

import json
import os
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from .paths import PACKAGE
from .stamps import digest, listing, names_in, stamp

# Python and the C libraries below it read these without a trace.
ALWAYS_READ = ["PYTHON*", "LANG*", "LC_*", "TZ", "LD_*", "DYLD_*", "OMP_*", "OPENBLAS_*", "MKL_*", "NPY_*"]


@cache
def installation() -> str:
    """Stands for all that the recorder leaves out: Python, the libraries and this package."""
    installed = [
        Path(folder, name, inner)
        for folder in sys.path
        for name in names_in(folder)
        for ending, inner in ((".dist-info", "METADATA"), (".egg-info", "PKG-INFO"), (".pth", ""))
        if name.endswith(ending)
    ]
    own = [path for path in sorted(PACKAGE.rglob("*")) if "__pycache__" not in path.parts]
    return digest(sys.version, sys.executable, [(str(path), stamp(path)) for path in installed + own])


@dataclass
class Record:
    """Each dictionary maps full paths to their state: before the first use, or for `wrote`, at the end."""

    read: dict[str, Any] = field(default_factory=dict)
    probed: dict[str, Any] = field(default_factory=dict)
    listed: dict[str, Any] = field(default_factory=dict)
    wrote: dict[str, Any] = field(default_factory=dict)
    imported: list[str] = field(default_factory=list)  # the files that ran as code
    ran: list[str] = field(default_factory=list)  # their functions that did, as "file:qualified name"
    sought: dict[str, list[str]] = field(default_factory=dict)  # for each folder, the modules looked for
    variables: list[str] = field(default_factory=list)  # a final * stands for any ending
    escapes: list[str] = field(default_factory=list)  # the ways in which it may have read unseen
    surroundings: str = ""  # a digest, so that no variable's value is stored

    @classmethod
    def from_log(cls, log: Path) -> "Record":
        notes: dict[str, dict[str, Any]] = defaultdict(dict)
        for kind, subject, state in map(json.loads, log.read_bytes().splitlines()):
            notes[kind].setdefault(subject, state)
        record = cls(notes["read"], notes["probed"], notes["listed"])
        record.wrote = {path: stamp(path) for path in notes["wrote"]}
        record.imported, record.escapes = list(notes["imported"]), list(notes["escape"])
        record.ran = [name for name in notes["ran"] if name.rpartition(":")[0] in notes["imported"]]
        record.variables = [*ALWAYS_READ, *notes["variable"]]
        for folder, module in map(os.path.split, notes["sought"]):
            record.sought.setdefault(folder, []).append(module)
        record.surroundings = record.surroundings_now()
        return record

    def surroundings_now(self) -> str:
        """The variables that it read, and whatever could answer one of its imports."""
        starts = tuple(name.removesuffix("*") for name in self.variables if name.endswith("*"))
        names = {name.upper() for name in self.variables}
        values = [
            item for item in os.environ.items() if item[0].upper() in names or item[0].startswith(starts)
        ]
        found = [
            (folder, name, stamp(Path(folder, name, "__init__.py")))
            for folder, modules in self.sought.items()
            for name in names_in(folder)
            if name in modules or (name.endswith((".py", ".so", ".pyd")) and name.split(".")[0] in modules)
        ]
        return digest(sorted(values), found)

    def holds(self) -> bool:
        """Whether a run would meet today all that this one met."""
        files = [*self.read.items(), *self.probed.items(), *self.wrote.items()]
        return (
            not self.escapes
            and all(stamp(path) == state for path, state in files)
            and all(listing(path) == state for path, state in self.listed.items())
            and self.surroundings_now() == self.surroundings
        )
