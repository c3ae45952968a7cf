"""Telling the files of Python and its libraries from the student's."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from ..project import PACKAGE

LIBRARY_FOLDERS = [
    *site.getsitepackages()[os.name == "nt" :],  # on Windows, the first is the whole environment
    site.getusersitepackages(),
    *(entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))),
    sysconfig.get_path("stdlib"),
]
# Not the whole environment, which may be /usr or the project itself.
SUPPORT_FOLDERS = [
    Path(prefix, name)
    for prefix in (sys.prefix, sys.base_prefix)
    for name in ("bin", "conda-meta", "DLLs", "etc", "fonts", "lib", "Library", "Scripts", "share", "ssl")
]


def as_prefixes(folders: Iterable[str | Path]) -> tuple[str, ...]:
    forms = {form for folder in folders for form in (folder, os.path.realpath(folder))}
    return tuple(os.path.normcase(form) + os.sep for form in forms)


INSTALLED = as_prefixes([*LIBRARY_FOLDERS, *SUPPORT_FOLDERS, PACKAGE])
INSTALLED_FOR_THE_STUDENT = as_prefixes([PACKAGE / "_bundled", PACKAGE.parent / "helpers"])


def is_installed(path: str) -> bool:
    path = os.path.normcase(path) + os.sep
    return path.startswith(INSTALLED) and not path.startswith(INSTALLED_FOR_THE_STUDENT)


def is_housekeeping(path: Path, assignment: Path) -> bool:
    """Libraries read their caches and the system's tables. Nobody needs to hear of those."""
    if path.is_relative_to(assignment):
        return False
    in_system = path.parts[1:2] in (("usr",), ("etc",), ("System",), ("Windows",))
    parts = set(path.parts) - set(assignment.parts)
    return in_system or any(part.startswith(".") or part in ("Library", "AppData") for part in parts)
