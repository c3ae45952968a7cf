"""Where the project's files are: found by place, so that no other `helpers` is mistaken for ours."""

import os
import site
import sys
import sysconfig
from pathlib import Path

from ..project import BUNDLED, PACKAGE

HELPERS = PACKAGE.parent / "helpers"
PROJECT = BUNDLED
LIBRARY_FOLDERS = [
    *site.getsitepackages()[os.name == "nt" :],  # on Windows, the first is the whole environment
    site.getusersitepackages(),
    *(entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))),
    sysconfig.get_path("stdlib"),
    str(PACKAGE),
]
_LIBRARIES = tuple({form + os.sep for path in LIBRARY_FOLDERS for form in (path, os.path.realpath(path))})
_HELPERS = f"{HELPERS}{os.sep}"


def is_in_helpers(path: Path) -> bool:
    return path.is_relative_to(HELPERS)


def is_installed(path: str) -> bool:
    """Whether `path` belongs to Python, to a library or to this package. `helpers` counts as the user's."""
    path += os.sep
    return path.startswith(_LIBRARIES) and not path.startswith(_HELPERS)
