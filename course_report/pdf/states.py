"""What an author should know of a code cell before handing in: how it ran, and how much it prints."""

import re
from collections.abc import Callable

from bs4 import Tag
from nbformat import NotebookNode

from ..protocol import is_out_of_date
from .listings import PAGE_COLUMNS

LONG_OUTPUT = 300  # lines, or about five pages
USAGE_ERROR = re.compile("^UsageError: ", re.MULTILINE)
# The states, in the words of template.typ's notice.
FAILED, OUT_OF_DATE, NEVER_RUN, OUT_OF_ORDER = "Failed", "Out of date", "Never run", "Run out of order"
WARNINGS = {
    FAILED: "it failed",
    OUT_OF_DATE: "it is out of date, because it was edited after it ran",
    NEVER_RUN: "it never ran",
    OUT_OF_ORDER: "it ran out of order, before a cell above it, so outputs may be stale",
}


def has_failed(trees: list[Tag]) -> bool:
    """IPython reports a misused magic, such as one not yet imported, as plain text."""
    return any(
        text.get("data-kind") == "error" or USAGE_ERROR.search(text.get_text())
        for tree in trees
        for text in tree("pre", attrs={"data-kind": ["error", "output"]})
    )


def state_of(cell: NotebookNode, trees: list[Tag]) -> str | None:
    if has_failed(trees) and "raises-exception" not in cell.metadata.get("tags", []):
        return FAILED
    if is_out_of_date(cell):
        return OUT_OF_DATE
    has_run = cell.get("execution_count") or cell.get("outputs")  # Colab saves outputs without their counts
    return NEVER_RUN if cell.source.strip() and not has_run else None


def output_lines(trees: list[Tag]) -> int:
    """Roughly how many lines the outputs take on paper."""
    texts = [text.get_text() for tree in trees for text in tree("pre", attrs={"data-kind": "output"})]
    printed = sum(1 + len(line) // PAGE_COLUMNS for text in texts for line in text.split("\n"))
    return printed + sum(len(tree(["tr", "p"])) for tree in trees)


class Inspector:
    """Takes the code cells of one notebook, in order."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self.warn, self.latest_count = warn, 0

    def inspect(self, cell: NotebookNode, trees: list[Tag]) -> str | None:
        """Warn of whatever is amiss, and return the state that the PDF should name, if any."""
        state = state_of(cell, trees)
        if cell.source.strip() and (count := cell.get("execution_count")):
            if count <= self.latest_count:
                state = state or OUT_OF_ORDER
            self.latest_count = count
        if (lines := output_lines(trees)) > LONG_OUTPUT:
            self.warn(f"it prints about {lines:,} lines; print fewer, or tag the cell 'remove-output'")
        if state:
            self.warn(WARNINGS[state])
        return state
