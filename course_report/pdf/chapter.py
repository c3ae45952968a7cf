"""One notebook as a run of Typst sections, each of which knows the cell that it came from."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bs4 import Tag
from nbformat import NotebookNode

from .elements import Elements
from .gaps import Gaps
from .images import Images
from .markup import STATE, from_markdown, from_raw, holding, lost, verbatim
from .outputs import Outputs
from .states import Inspector
from .widgets import saved_models

# What a cell or output raises if it breaks the notebook format, or is nested without end.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
SILENCED = "outputs_removed"  # in a cell's metadata


@dataclass
class Chapter:
    sections: list[tuple[str, str]]  # place, markup
    preamble: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    images: set[Path] = field(default_factory=set)  # the local files that it asked for, found or not

    @property
    def markup(self) -> str:
        return "#[" + self.preamble + "\n\n".join(markup for _, markup in self.sections) + "]"


def is_collapsed(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("jupyter", {}).get("source_hidden"))


def malformed(error: Exception) -> str:
    return (
        "this is nested too deeply"
        if isinstance(error, RecursionError)
        else f"this is malformed ({error!r:.80})"
    )


def cell_trees(cell: NotebookNode, outputs: Outputs, language: str, show: set[str]) -> Iterator[Tag]:
    if cell.cell_type not in show:
        return
    with_source = cell.source.strip() and not cell.metadata.get("transient", {}).get("remove_source")
    try:
        if cell.cell_type == "code":
            if with_source and "input" in show and not is_collapsed(cell):
                yield verbatim(cell.source, "code", language)
            yield from outputs.trees(cell.get("outputs", []) if "output" in show else [])
        elif with_source:
            yield from_markdown(cell.source) if cell.cell_type == "markdown" else from_raw(cell.source)
    except MALFORMED as error:
        yield lost(malformed(error), advice="")


def to_chapter(
    notebook: NotebookNode,
    name: str,
    folder: Path,
    show: set[str],
    warn: Callable[[str], None],
    prefix: str = "",
    strict: bool = False,
) -> Chapter:
    """`show` holds cell types, "input", "output" and "notes". `prefix` starts the numbers of figures."""
    gaps, images = Gaps(warn, strict), Images(folder)
    outputs = Outputs(saved_models(notebook.metadata), gaps, with_notes="notes" in show)
    language = notebook.metadata.get("language_info", {}).get("name", "python")
    parsed, inspector = [], Inspector(gaps.warn)
    for position, cell in enumerate(notebook.cells, start=1):
        number = cell.metadata.get("source_number", position)
        gaps.place = f"{name}, cell {number}"
        trees = list(cell_trees(cell, outputs, language, show))
        if cell.cell_type == "code" and {"code", "output"} <= show and not cell.metadata.get(SILENCED):
            with suppress(*MALFORMED):  # its trees already say so
                if (state := inspector.inspect(cell, trees)) and "notes" in show:
                    trees.insert(0, holding(STATE, state, number=str(number)))
        parsed += [(gaps.place, cell.get("attachments", {}), tree) for tree in trees]
    parsed += [(f"{name}, legend", {}, holding("small", from_markdown(legend))) for legend in outputs.legends]
    trees = [tree for _, _, tree in parsed]
    elements = Elements(trees, name, prefix, images, gaps)
    sections = []
    for gaps.place, images.attachments, tree in parsed:
        try:
            sections.append((gaps.place, elements.convert(tree)))
        except MALFORMED as error:
            sections.append((gaps.place, gaps.mark(malformed(error))))
    if any("#exhibit(" in markup for _, markup in sections):
        sections.append((name, "#place.flush()"))
    return Chapter(sections, "", images.files, images.paths)
