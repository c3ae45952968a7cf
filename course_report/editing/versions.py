"""Which of the student's code is in use, and what its files hold now."""

import hashlib
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ..project import helpers_folder, in_project, root


@cache
def own_name(file: str) -> str | None:
    """A source file's name in the project, which is the same on every machine. A library's has none."""
    path = Path(file).resolve()
    if path.suffix not in (".py", ".pyi"):
        return None
    if path.is_relative_to(helpers_folder()):
        return f"helpers/{path.relative_to(helpers_folder()).as_posix()}"
    return path.relative_to(root()).as_posix() if in_project(path) else None


def own_file(name: str) -> Path:
    folder, _, rest = name.partition("/")
    return helpers_folder() / rest if folder == "helpers" else root() / name


def imported() -> dict[str, str]:
    """The student's modules in this process, each with its file's name."""
    found = {}
    for module_name, module in sys.modules.copy().items():
        file = getattr(module, "__file__", None)
        if isinstance(file, str) and not module_name.startswith("__") and (name := own_name(file)):
            found[module_name] = name
    return found


def digest(path: Path) -> str | None:
    """Of the lines, so that git's change of line ends is no edit."""
    return hashlib.sha256(b"\n".join(path.read_bytes().splitlines())).hexdigest() if path.is_file() else None


def digests(names: Iterable[str]) -> dict[str, str | None]:
    return {name: digest(own_file(name)) for name in sorted(names)}


def changed(earlier: dict[str, str | None]) -> list[str]:
    return [name for name, now in digests(earlier).items() if now != earlier[name]]
