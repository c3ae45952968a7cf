"""One notebook's run: the notebook as it goes to the kernel, and all that comes back."""

import base64
import copy
import logging
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from papermill.translators import translate_parameters

from ..protocol import KEY, results_of
from .catalogue import Question
from .parameters import declared, portable
from .record import Record
from .watching import GIVEN

INJECTED = "injected-parameters"
log = logging.getLogger("course-report")


def tags_of(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def prepared(question: Question, values: dict[str, Any]) -> NotebookNode:
    """The notebook with these parameters injected, and no others. Each cell remembers its number."""
    notebook = copy.deepcopy(question.notebook)
    notebook.metadata.papermill = {}
    notebook.metadata.pop("widgets", None)
    for number, cell in enumerate(notebook.cells, start=1):
        cell.metadata.update(source_number=number, tags=cell.metadata.get("tags", []))
    if not values and any(INJECTED in tags_of(cell) for cell in notebook.cells):
        log.warning("%s runs with its defaults, not an earlier run's %s cell.", question.name, INJECTED)
    notebook.cells = [cell for cell in notebook.cells if INJECTED not in tags_of(cell)]
    if values:
        place = next(index for index, cell in enumerate(notebook.cells) if "parameters" in tags_of(cell))
        cell = nbformat.v4.new_code_cell(assignments(values), id=INJECTED, metadata={"tags": [INJECTED]})
        notebook.cells.insert(place + 1, cell)
    return notebook


def assignments(values: dict[str, Any]) -> str:
    """The injected cell, as papermill writes it."""
    texts = {name: str(value) if isinstance(value, Path) else value for name, value in values.items()}
    return translate_parameters("python3", "python", texts, GIVEN)


def notebook_bytes(notebook: NotebookNode) -> bytes:
    """Without timings, so that the file changes only when its results do."""
    notebook = copy.deepcopy(notebook)
    for part in (notebook, *notebook.cells):
        for key in ("papermill", "execution", "source_number"):
            part.metadata.pop(key, None)
        if not part.metadata.get("tags"):
            part.metadata.pop("tags", None)
    return (nbformat.v4.writes(notebook) + "\n").encode()


def notes_of(outputs: list[NotebookNode], key: str) -> list[Any]:
    notes = [output.get("metadata", {}).get(KEY, {}) for output in outputs]
    return [note[key] for note in notes if key in note]


@dataclass(eq=False)
class Run:
    question: Question
    values: dict[str, Any]  # the parameters that were given
    notebook: NotebookNode
    made: dict[str, bytes] = field(default_factory=dict)  # by their names in the assignment's output folder
    record: Record = field(default_factory=Record)
    mark: str | None = None  # the hash of its inputs, if they are all known
    is_reused: bool = False

    @cached_property
    def shareable(self) -> NotebookNode:
        """The executed notebook, with each path among its parameters cut to a name."""
        notebook = copy.deepcopy(self.notebook)
        for cell in notebook.cells:
            if INJECTED in tags_of(cell):
                cell.source = assignments(portable(self.values))
        return notebook

    @property
    def outputs(self) -> list[NotebookNode]:
        return [output for cell in self.notebook.cells for output in cell.get("outputs", [])]

    def printed(self, key: str) -> list[str]:
        """What the outputs noted under `key`, except in cells that are kept out of the PDF."""
        cells = [cell for cell in self.notebook.cells if not {"remove-cell", "remove-output"} & tags_of(cell)]
        return notes_of([output for cell in cells for output in cell.get("outputs", [])], key)

    @property
    def parameters(self) -> dict[str, Any]:
        defaults = {name: p.default for name, p in declared(self.question).items() if p.default is not ...}
        return portable(defaults | self.values)

    @property
    def results(self) -> dict[str, Any]:
        return {"parameters": self.parameters, **results_of(self.notebook)}

    def figures(self) -> dict[str, bytes]:
        files: dict[str, bytes] = {}
        drawn = [
            output for output in self.outputs if {"image/svg+xml", "image/png"} & set(output.get("data", {}))
        ]
        for number, output in enumerate(drawn, start=1):
            name = re.sub(r"[^\w-]", "-", str(output.metadata.get(KEY, {}).get("name", number)))
            stem = f"figures/{self.question.path.stem}-{name}"
            if {f"{stem}.svg", f"{stem}.png"} & set(files):
                stem += f"-{number}"
            if svg := output.data.get("image/svg+xml"):
                files[f"{stem}.svg"] = svg.encode()
            else:
                files[f"{stem}.png"] = base64.b64decode(output.data["image/png"])
        return files
