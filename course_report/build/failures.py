"""Saying why a notebook did not reach its end."""

import re
import signal
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from .parameters import as_typed
from .paths import HELPERS
from .record import Record

STDERR_LINES = 8
KILLED = -9


class Failure(Exception):
    """Holds the cause alone. `report` adds the place."""


def last_started(notebook: NotebookNode) -> NotebookNode | None:
    return next((cell for cell in reversed(notebook.cells) if cell.metadata.papermill.start_time), None)


def death(notebook: NotebookNode, code: int | None, stderr: str) -> str:
    if last_started(notebook) is None:
        cause = "the kernel could not start"
    elif code == 0:
        cause = "the kernel quit, as it does when this cell or an earlier one calls exit() or quit()"
    elif code == KILLED:
        cause = "the kernel died; it was killed or ran out of memory"
    elif code is not None and code < 0:
        cause = f"the kernel died: {signal.strsignal(-code)}"
    else:
        cause = f"the kernel died with exit code {code}"
    return "\n    ".join([cause, *stderr.strip().splitlines()[-STDERR_LINES:]])


def hiding_helpers(record: Record) -> Path | None:
    """The user's own helpers.py or helpers/, if that is what `import helpers` gave."""
    for path in map(Path, record.imported):
        found = path.parent if path.name == "__init__.py" else path
        if found.name in ("helpers", "helpers.py") and found != HELPERS and HELPERS not in found.parents:
            return found
    return None


def exception(notebook: NotebookNode, record: Record, folder: Path) -> str:
    cell = last_started(notebook)
    outputs = cell.outputs if cell else []
    errors = [output for output in outputs if output.output_type == "error"]
    if not errors:  # an unknown magic, for one, only prints
        return "".join(output.get("text", "") for output in outputs).strip() or "the cell failed"
    error = errors[-1]
    cause = f"{error.ename}: {error.evalue}"
    is_lookup = error.ename in ("ImportError", "ModuleNotFoundError", "AttributeError")
    if is_lookup and "'helpers" in error.evalue and (own := hiding_helpers(record)):
        name = own.name if own.suffix else f"{own.name}/"
        cause += f"\n  Your {name} hides the package helpers. If the notebook needs that, rename yours."
    elif is_lookup and "'helpers" in error.evalue and (folder / "helpers").is_dir():
        cause += (
            "\n  Python takes the package helpers over your helpers/, which has no __init__.py. Rename it."
        )
    return cause


def report(name: str, notebook: NotebookNode, values: dict[str, Any], cause: str) -> str:
    """A ValueError that names a parameter that was given is the notebook's refusal of it."""
    kind, _, message = cause.partition(": ")
    refused = {key: value for key, value in values.items() if re.search(rf"\b{key}\b", message)}
    if kind == "ValueError" and refused:
        return f"{name} refuses {as_typed(refused)}\n  {message}"
    cell = last_started(notebook)
    if cell is None:
        return f"{name}: {cause}"
    first_line = cell.source.strip().partition("\n")[0][:70]
    place = f"{name}, cell {cell.metadata.get('source_number', 'of parameters')} ({first_line})"
    given = f"\n  It ran with {as_typed(values)}" if values else ""
    return f"{place}\n  {cause}{given}"
