"""All that a notebook and the build agree on. Any library can speak it; `helpers` does.

**The output folder.** During a build, the environment variable `OUTPUT_VARIABLE` names a folder. What a
notebook writes there is published with its assignment.

**Output metadata.** Under `KEY`, a displayed output may carry:

    name, caption    a figure or table to number; `[words](#name)` refers to it
    screen_only      true for what Jupyter needs and a PDF makes for itself, such as a caption
    headline         a Markdown sentence for the report's first page
    results          numbers for results.json
    data             a Markdown phrase that names the data, for the appendix
    still            true for a widget's view that has a static form too; JupyterLab saves only that form
    source           the stripped body of the %%say or %%answer cell that made it; see `is_out_of_date`
    magic            that cell's first line
    legend           a Markdown sentence that explains a mark; each distinct one follows the results, once

A figure that has both image/svg+xml and image/png is published as the SVG.

**Cell metadata.** The code of a collapsed cell (`jupyter.source_hidden`) is printed only if the setting
`code` is "all". That of a cell that starts with one of `PROSE_MAGICS` never is.

**Parameters.** A notebook refuses a value by raising a ValueError whose message names the parameter.

**Notebook metadata.** Under `KEY`, `needs` lists the notebooks of the same folder that must run first.
`seconds` is roughly how long it runs, so that a first build can start the longest notebooks first.

**The appendix** prints the files of `helpers` that a notebook imported, except for `HELPERS_PLUMBING`.
If `code` is "all", no imported file of `models` or `features` counts as that.
"""

import re
from collections.abc import Mapping
from typing import Any

KEY = "course_report"
OUTPUT_VARIABLE = "COURSE_REPORT_OUTPUT"
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
HELPERS_PLUMBING = (  # folders, files or wildcards, from `helpers`
    "datasets",
    "show",
    "paths.py",
    "*/base.py",
    "*/check_pixels.py",
    "models/columns.py",
    "models/compiled.py",
    "models/convex_hull.py",
    "models/cores.py",
    "models/points.py",
    "models/whitening.py",
)
PROSE_MAGICS = ("%%say", "%%answer", "%%markdown")


def plain(text: object) -> str:
    """Markdown that shows `text` as it is."""
    words = " ".join(str(text).split())
    escaped = re.sub(r"[^\w ,.]|_", lambda sign: f"&#{ord(sign[0])};", words)
    escaped = re.sub(r"^(\d+)\.(?= |$)", r"\1&#46;", escaped)  # or it would start a list
    # MathJax searches the finished page for $ and \(, but reads no delimiter across an element's edge.
    return re.sub("&#36;|&#92;", r"<span>\g<0></span>", escaped)


def is_out_of_date(cell: Mapping[str, Any]) -> bool:
    """Whether a %%say or %%answer cell was edited after it last ran."""
    first, _, body = "".join(cell["source"]).lstrip().partition("\n")
    now = {"magic": " ".join(first.split()), "source": body.strip()}
    notes = (output.get("metadata", {}).get(KEY, {}) for output in cell.get("outputs", []))
    return any(note[key] != now[key] for note in notes for key in now.keys() & note.keys())


def results_of(notebook: Mapping[str, Any]) -> dict[str, Any]:
    """The headline numbers of an executed notebook."""
    outputs = (output for cell in notebook["cells"] for output in cell.get("outputs", []))
    notes = (output.get("metadata", {}).get(KEY, {}) for output in outputs)
    return {name: value for note in notes for name, value in note.get("results", {}).items()}
