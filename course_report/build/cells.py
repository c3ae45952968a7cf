"""Which cells' code a PDF prints, inline or in its appendix."""

from nbformat import NotebookNode

from ..pdf.chapter import is_collapsed
from ..protocol import PROSE_MAGICS
from .runs import tags_of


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
