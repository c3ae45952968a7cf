"""Which cells' code a PDF prints, inline or in its appendix."""

import ast

from nbformat import NotebookNode

from ..pdf.chapter import is_collapsed
from ..protocol import PROSE_MAGICS
from .runs import tags_of


def is_saying(node: ast.stmt) -> bool:
    """Whether the statement does nothing but call functions on a written text."""
    if isinstance(node, ast.If):
        return all(map(is_saying, node.body + node.orelse))
    value = node.value if isinstance(node, ast.Expr) else None
    while isinstance(value, ast.Call) and value.args:
        value = value.args[0]
    is_text = isinstance(value, ast.Constant) and isinstance(value.value, str)
    return is_text or isinstance(value, ast.JoinedStr)


def is_prose(cell: NotebookNode) -> bool:
    """Whether its code would only repeat its words, or bring back words that the PDF does not show."""
    if cell.source.split(maxsplit=1)[:1] in ([magic] for magic in PROSE_MAGICS):
        return True
    try:
        statements = ast.parse(cell.source).body
    except SyntaxError:  # a magic
        statements = []
    only_says = bool(statements) and all(map(is_saying, statements))
    in_markdown = ["text/markdown" in output.get("data", {}) for output in cell.outputs]
    if "remove-output" in tags_of(cell):  # but an experiment that only hides its log keeps its code
        return only_says or any(in_markdown)
    if not cell.outputs:
        return only_says and all(isinstance(node, ast.If) for node in statements)
    return only_says and all(in_markdown)


def place_of_code(cell: NotebookNode, setting: str) -> str:
    """Where the cell's code prints, given the setting `code`: "inline", "appendix" or "none"."""
    is_removed = {"remove-cell", "remove-input"} & tags_of(cell)
    if setting == "none" or cell.cell_type != "code" or is_removed or is_prose(cell):
        return "none"
    if is_collapsed(cell):
        return "appendix" if setting == "all" else "none"
    return "inline" if setting == "inline" or "show-input" in tags_of(cell) else "appendix"
