"""`course-report init`: a project of the student's own, with `helpers` beside `notebooks`."""

import os
import shutil
from pathlib import Path

from . import ReportError
from .project import BUNDLED, PACKAGE

NOT_COPIED = {"__pycache__", "notebook-output", "build"}


def sources(folder: Path) -> list[Path]:
    """The files below `folder`, relative to it, less hidden ones and what running leaves there."""
    files = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    return [path for path in files if not any(part[0] == "." or part in NOT_COPIED for part in path.parts)]


def init(project: Path, empty: bool) -> None:
    originals = {
        "notebooks": PACKAGE / "starter" if empty else BUNDLED / "notebooks",
        "helpers": PACKAGE.parent / "helpers",
    }
    copies = {
        project / name / path: folder / path for name, folder in originals.items() for path in sources(folder)
    }
    if taken := [target for target in copies if os.path.lexists(target)]:
        raise ReportError(f"{taken[0]} already exists, so nothing was copied. Choose another folder.")
    for target, source in copies.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
