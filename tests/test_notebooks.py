"""The shipped notebooks as a student meets them: stored, run again out of order, and with sliders moved."""

import ast
import copy
import re

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from support import NOTEBOOKS, ROOT, code_cells

import helpers
from course_report.init import init
from helpers import show

SMALL = {"mnist_path": "../../few.npz", "repeats": 2, "splits": 2, "sweep_repeats": 5, "subsets": 2}
SMALL |= {"train_sizes": [100, 200], "n_test": 2000, "widths": [1, 3, 6], "softmax_steps": 30}
MOVE_SLIDERS = """
def _move_sliders():
    import ipywidgets
    moved = 0
    for box in list(ipywidgets.widgets.widget._instances.values()):
        if isinstance(box, ipywidgets.VBox):
            *sliders, picture = box.children
            for slider in sliders:
                default, pictures = slider.index, {bytes(picture.value)}
                for slider.index in (0, len(slider.options) - 1, default):
                    pictures.add(bytes(picture.value))
                assert len(pictures) > 1, slider.description
                moved += 1
    return moved
_move_sliders()"""


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_stored_notebook_holds_one_clean_run_that_needs_no_trust(path):
    cells = code_cells(nbformat.read(path, 4))
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert cells[0].metadata.tags == ["parameters"]
    for cell in cells:
        assert all(output.output_type in ("display_data", "execute_result") for output in cell.outputs)
        assert all("image/png" in output.data for output in cell.outputs if "image/svg+xml" in output.data)
        assert not any("widget" in kind for output in cell.outputs for kind in output.data)
        assert not cell.source.startswith("%%") or cell.metadata.jupyter.source_hidden
    assert f"({path.parent.name}/{path.name})" in (ROOT / "notebooks/start.ipynb").read_text("utf-8")


def test_notebooks_use_only_documented_names():
    manual = "\n".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    for path in NOTEBOOKS:
        sources = [cell.source for cell in code_cells(nbformat.read(path, 4))]
        trees = [ast.parse(source) for source in sources if not source.startswith("%%")]
        imports = [
            node for tree in trees for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)
        ]
        ours = {line for line in map(ast.unparse, imports) if "helpers" in line}
        assert ours <= {"import helpers as h", "from helpers import show"}, path
        for package, name in re.findall(r"(?<![\w.])(h|show)\.([A-Za-z_]\w+)", "\n".join(sources)):
            assert name in {"h": helpers, "show": show}[package].__all__, (path, name)
            assert re.search(rf"[`.]{name}\b", manual), (path, name)


def displayed(cell):
    """Progress bars and widgets' identifiers are not results."""
    bundles = [output.data for output in cell.outputs if "data" in output]
    return [{kind: content for kind, content in data.items() if "widget" not in kind} for data in bundles]


@pytest.fixture(scope="module")
def project(mnist, tmp_path_factory):
    """One for all assignments, so that its `helpers` is compiled once."""
    folder = tmp_path_factory.mktemp("project")
    init(folder, empty=False)
    labels = np.where(np.arange(700) % 9, mnist.y_train[:700], 0)  # some wrong, for pages of mistakes
    np.savez(folder / "few.npz", x_train=mnist.X_train[:700], y_train=labels)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("assignment", sorted({path.parent.name for path in NOTEBOOKS}))
def test_after_run_all_sliders_move_and_cells_run_again_in_any_order(assignment, project, monkeypatch):
    folder = project / "notebooks" / assignment
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    for path in (path for path in NOTEBOOKS if path.parent.name == assignment):
        notebook = nbformat.read(path, 4)
        first = code_cells(notebook)
        declared = re.findall(r"^(\w+) =", first[0].source, re.MULTILINE)
        first[0].source += "".join(f"\n{name} = {SMALL[name]!r}" for name in declared if name in SMALL)
        again = copy.deepcopy(first)
        for cell in again:
            cell.id += "-again"
        notebook.cells = [*first, moves := new_code_cell(MOVE_SLIDERS), *reversed(again)]
        NotebookClient(notebook, resources={"metadata": {"path": str(folder)}}).execute()
        has_sliders = any("show.explore" in cell.source for cell in first)
        assert (moves.outputs[-1].data["text/plain"] != "0") == has_sliders
        for before, after in zip(first, again, strict=True):
            assert displayed(before) == displayed(after), (path.name, before.source)
