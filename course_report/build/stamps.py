"""The state of a file or folder, in a form that is quick to take and to compare."""

import hashlib
import os
from pathlib import Path
from stat import S_ISDIR
from typing import Any

FOLDER = "folder"


def digest(*parts: Any) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def stamp(path: str | Path) -> str | None:
    """None if there is nothing. Size and times spare reading large data files."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    if S_ISDIR(status.st_mode):
        return FOLDER
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def entries(folder: str | Path) -> list[Path]:
    try:
        return sorted(path for path in Path(folder).iterdir() if path.name != "__pycache__")
    except (OSError, ValueError):
        return []


def listing(folder: str) -> str:
    """Holds each entry's stamp, since os.scandir hands out sizes and times without an event."""
    return digest(stamp(folder), [(path.name, stamp(path)) for path in entries(folder)])
