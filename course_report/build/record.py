"""What one run read, wrote, listed and imported. Reuse, the zip and the appendix all follow this record."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..project import INSTALLED_HELPERS

Paths = dict[str, Any]  # full paths, each with its stamp from before the first use


@dataclass
class Record:
    read: Paths = field(default_factory=dict)
    wrote: Paths = field(default_factory=dict)
    extended: Paths = field(default_factory=dict)  # written to without being emptied first
    listed: Paths = field(default_factory=dict)
    imported: Paths = field(default_factory=dict)  # the files that ran as code
    searched: Paths = field(default_factory=dict)  # the folders on sys.path
    helpers: Paths = field(default_factory=dict)  # the folder that `import helpers` gave, if any
    unseen: dict[str, None] = field(default_factory=dict)  # the ways in which it may have read more
    replaced: dict[str, int] = field(default_factory=dict)  # given parameters, by the execution count

    @classmethod
    def from_log(cls, log: Path) -> "Record":
        record = cls()
        for kind, subject, state in map(json.loads, log.read_bytes().splitlines()):
            getattr(record, kind).setdefault(subject, state)
        if INSTALLED_HELPERS not in (Path(folder).resolve() for folder in record.helpers):
            for files in (record.read, record.imported):  # it ran only to hand over to the project's copy
                for path in [path for path in files if Path(path).resolve().parent == INSTALLED_HELPERS]:
                    del files[path]
        return record
