"""Saying why a notebook did not reach its end."""

import re
import signal
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from .parameters import as_typed
from .record import Record

STDERR_LINES = 8
# SIGKILL, which is how Linux and macOS take memory back, and Windows's two codes for having none.
OUT_OF_MEMORY = (-9, 0xC0000017, 0xC000012D)
LESS_MEMORY = "Try -j 1, close other programs, or use less data."
ALLOWING = "To allow that, end the command with '|| echo failed', or tag the cell raises-exception."


class Failure(Exception):
    """Holds the cause alone. `report` adds the place."""


def last_started(notebook: NotebookNode) -> NotebookNode | None:
    return next((cell for cell in reversed(notebook.cells) if cell.metadata.papermill.start_time), None)


def death(notebook: NotebookNode, code: int | None, stderr: str) -> str:
    if last_started(notebook) is None:
        cause = "the kernel could not start"
    elif code == 0:
        cause = "the kernel quit, as it does when this cell or an earlier one calls exit() or quit()"
    elif code in OUT_OF_MEMORY:
        cause = f"the kernel was killed, most likely because it ran out of memory. {LESS_MEMORY}"
    elif code is not None and code < 0:
        cause = f"the kernel died: {signal.strsignal(-code)}"
    else:
        cause = f"the kernel died with exit code {code}"
    return "\n    ".join([cause, *stderr.strip().splitlines()[-STDERR_LINES:]])


def exception(notebook: NotebookNode, record: Record) -> str:
    cell = last_started(notebook)
    outputs = cell.outputs if cell else []
    errors = [output for output in outputs if output.output_type == "error"]
    if not errors:  # an unknown magic, for one, only prints
        return "".join(output.get("text", "") for output in outputs).strip() or "the cell failed"
    error = errors[-1]
    cause = f"{error.ename}: {error.evalue}"
    if error.ename in ("CommandFailed", "CalledProcessError"):
        printed = "".join(output.get("text", "") for output in outputs).strip().splitlines()
        return "\n    ".join([error.evalue, *printed[-STDERR_LINES:]]) + f"\n  {ALLOWING}"
    if error.ename.endswith("MemoryError"):
        return f"{cause}\n  It ran out of memory. {LESS_MEMORY}"
    is_lookup = error.ename in ("ImportError", "ModuleNotFoundError", "AttributeError")
    if is_lookup and "'helpers" in error.evalue:
        files = [path for path in map(Path, record.imported) if path.name == "helpers.py"]
        for path in [*files, *record.helpers]:
            cause += f"\n  Here, helpers is {path}. If that hides the one that you meant, rename one."
    return cause


def report(name: str, notebook: NotebookNode, values: dict[str, Any], cause: str) -> str:
    """A ValueError that names a parameter that was given is the notebook's refusal of it."""
    kind, _, message = cause.partition(": ")
    refused = {key: value for key, value in values.items() if re.search(rf"\b{key}\b", message)}
    if kind in ("ValueError", "Refused") and refused:
        return f"{name} refuses {as_typed(refused)}\n  {message}"
    cell = last_started(notebook)
    if cell is None:
        return f"{name}: {cause}"
    first_line = cell.source.strip().partition("\n")[0][:70]
    place = f"{name}, cell {cell.metadata.get('source_number', 'of parameters')} ({first_line})"
    given = f"\n  It ran with {as_typed(values)}" if values else ""
    return f"{place}\n  {cause}{given}"
