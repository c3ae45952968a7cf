"""The appendix: how the results were made, the algorithms that ran, the user's modules, the experiments."""

import os
import platform
import sys
import tokenize
import tomllib
from fnmatch import fnmatchcase
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from ..protocol import APPENDIX_RULES, plain
from .cells import place_of_code
from .escapes import WORKERS
from .excerpts import Module
from .paths import HELPERS, is_in_helpers
from .privacy import is_credential
from .runs import Run, notes_of

PACKAGES = ["course-report", "numpy", "scipy", "numba", "scikit-learn", "pandas", "matplotlib", "sympy"]
Listing = tuple[str, str]  # a name, and its code


@cache
def versions() -> str:
    return ", ".join([f"Python {platform.python_version()}", *(f"{p} {version(p)}" for p in PACKAGES)])


def provenance(runs: list[Run]) -> str:
    """As Markdown."""
    data = " data |" if any(notes_of(run.outputs, "data") for run in runs) else ""
    rows = [f"| notebook | parameters |{data}", "|---|---|" + ("---|" if data else "")]
    for run in runs:
        settings = "; ".join(
            f"{name} = {value}" for name, value in run.parameters.items() if value is not None
        )
        name = plain(f"{run.question.assignment} {run.question.label}")
        rows.append(f"| {name} | {plain(settings)} | {'; '.join(notes_of(run.outputs, 'data'))} |")
    return f"{versions()}.\n\n" + "\n".join(rows)


def source_of(path: Path) -> str:
    with tokenize.open(path) as file:
        return file.read()


def functions_run(runs: list[Run]) -> dict[Path, set[str] | None]:
    """For each file that was imported, what ran. None if a worker process may have run any of it."""
    found: dict[Path, set[str] | None] = {}
    for run in runs:
        ran = [name.rpartition(":") for name in run.record.ran]
        for file in run.record.imported:
            path, names = Path(os.path.normpath(file)), {name for where, _, name in ran if where == file}
            known = found.get(path, set())
            found[path] = None if known is None or WORKERS in run.record.escapes else known | names
    return found


def algorithms(runs: list[Run]) -> list[Listing]:
    """The functions of `helpers` that ran, and that its rules call algorithms."""
    rules = tomllib.loads((HELPERS / APPENDIX_RULES).read_text("utf-8"))

    def listing(path: Path, ran: set[str] | None) -> Listing:
        file = path.relative_to(HELPERS).as_posix()

        def is_in(key: str, name: str) -> bool:
            return any(fnmatchcase(f"{file}:{name}", pattern) for pattern in rules[key])

        def is_wanted(name: str) -> bool:
            return is_in("algorithms", name) and not is_in("plumbing", name) and (ran is None or name in ran)

        return f"helpers/{file}", Module(source_of(path)).excerpt(is_wanted, partial(is_in, "outlined"))

    files = {path: ran for path, ran in functions_run(runs).items() if is_in_helpers(path)}
    return [found for path, ran in files.items() if (found := listing(path, ran))[1]]


def own_modules(runs: list[Run]) -> list[Listing]:
    """Printed whole. A library that is installed from its source folder is not the user's work."""
    root, listings = runs[0].question.path.parents[1], []
    project = root.parent
    for path, ran in functions_run(runs).items():
        is_library = project not in path.parents and any(
            Path(entry) in path.parents for entry in sys.path[1:]
        )
        if (
            is_library
            or is_in_helpers(path)
            or is_credential(path)
            or path.suffix != ".py"
            or not path.is_file()
        ):
            continue
        module = Module(source := source_of(path))
        if source.strip() and (ran is None or not module.is_idle(ran)):
            home = next((folder for folder in (root, project) if folder in path.parents), path.parent)
            listings.append((path.relative_to(home).as_posix(), source))
    return listings


def experiments(settings: dict[Run, str]) -> list[Listing]:
    """`settings` holds the setting `code` for each run."""
    listings = []
    for run, setting in settings.items():
        cells = [cell for cell in run.shareable.cells if place_of_code(cell, setting) == "appendix"]
        listings.append((run.question.name, "\n\n".join(cell.source.strip() for cell in cells)))
    return [(name, code) for name, code in listings if code.strip()]
