"""The state of a file or folder, in a form that is quick to take and to compare."""

import hashlib
import os
from os import stat  # bound here, before the recorder wraps it
from stat import S_ISDIR
from typing import Any

FOLDER = "folder"


def digest(*parts: Any) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def stamp(path: str | os.PathLike) -> str | None:
    """None if there is nothing. Size and times spare reading large data files; any write changes ctime."""
    try:
        status = stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    if S_ISDIR(status.st_mode):
        return FOLDER
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def names_in(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name != "__pycache__")  # noqa: PTH208
    except (OSError, ValueError):
        return []


def listing(folder: str) -> str:
    """Holds each entry's stamp, since os.scandir hands out sizes and times without a trace."""
    return digest(stamp(folder), [(name, stamp(f"{folder}{os.sep}{name}")) for name in names_in(folder)])
