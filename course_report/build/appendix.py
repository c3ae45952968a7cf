"""What the appendix says: each question's code, and how the results were made."""

import ast
import platform
import re
from functools import cache
from importlib.metadata import version
from importlib.util import decode_source

from nbformat import NotebookNode

from ..pdf.chapter import is_collapsed
from ..protocol import HELPERS_PLUMBING, PROSE_MAGICS, plain
from .patterns import is_excluded
from .places import Places, tidy
from .runs import Run, notes_of, tags_of
from .settings import Settings
from .wording import assigned

PACKAGES = ["course-report", "numpy", "scipy", "numba", "scikit-learn", "pandas", "matplotlib", "sympy"]


@cache
def versions() -> str:
    return ", ".join([f"Python {platform.python_version()}", *(f"{p} {version(p)}" for p in PACKAGES)])


def provenance(runs: list[Run], command: str) -> str:
    """As Markdown."""
    data = " data |" if any(notes_of(run.outputs, "data") for run in runs) else ""
    rows = [f"| notebook | parameters |{data}", "|---|---|" + ("---|" if data else "")]
    for run in runs:
        name = plain(f"{run.question.assignment} {run.question.label}")
        rows.append(
            f"| {name} | {plain(assigned(run.parameters))} | {'; '.join(notes_of(run.outputs, 'data'))} |"
        )
    rerun = "To repeat the run, install as the README in the assignment's zip says, and then:"
    block = re.sub(r"(?m)^", "    ", command)
    return "\n\n".join(["## How the results were made", f"{versions()}.", "\n".join(rows), rerun, block])


def is_prose(cell: NotebookNode) -> bool:
    """Whether its code would only repeat its words, or bring back words that the PDF does not show."""
    says = any("text/markdown" in output.get("data", {}) for output in cell.outputs)
    is_magic = cell.source.split(maxsplit=1)[:1] in ([magic] for magic in PROSE_MAGICS)
    return is_magic or (says and "remove-output" in tags_of(cell))


def place_of_code(cell: NotebookNode, setting: str) -> str:
    """Where the cell's code prints, given the setting `code`: "inline", "appendix" or "none"."""
    is_removed = {"remove-cell", "remove-input"} & tags_of(cell)
    if setting == "none" or cell.cell_type != "code" or is_removed or is_prose(cell):
        return "none"
    if is_collapsed(cell):
        return "appendix" if setting == "all" else "none"
    return "inline" if setting == "inline" or "show-input" in tags_of(cell) else "appendix"


def is_plumbing(name: str, source: str, setting: str) -> bool:
    """Whether it is a part of `helpers` that loads, draws or only lists names."""
    package, *parts = name.split("/")
    if package != "helpers":
        return False
    defines = any(isinstance(node, ast.FunctionDef | ast.ClassDef) for node in ast.parse(source).body)
    is_asked_for = setting == "all" and parts[0] in ("models", "features")
    is_left_out = is_excluded("/".join(parts), HELPERS_PLUMBING) and not is_asked_for
    return is_left_out or (parts[-1] == "__init__.py" and not defines)


def listings(run: Run, settings: Settings) -> dict[str, str]:
    """By name: the notebook's code, and then, whole, each file that it imported and that is handed in."""
    if settings.code == "none":
        return {}
    cells = [cell for cell in run.shareable.cells if place_of_code(cell, settings.code) == "appendix"]
    found = {run.question.name: "\n\n".join(cell.source.strip() for cell in cells)}
    places = Places([run])
    for path in tidy(run.record.imported):
        name = places.name_of(path)
        if not name or path.suffix != ".py" or not path.is_file() or places.privacy(path):
            continue
        source = decode_source(path.read_bytes())
        is_kept_out = is_excluded(places.from_assignment(name), settings.exclude)
        if not is_plumbing(name, source, settings.code) and not is_kept_out:
            found[name.removeprefix("notebooks/")] = source
    return {name: source.rstrip().expandtabs() for name, source in found.items() if source.strip()}
