"""The nbconvert exporter: jupyter nbconvert --to typst-pdf NOTEBOOK."""

import copy
from pathlib import Path
from typing import IO, Any

import nbformat
from nbconvert.exporters import TemplateExporter
from nbconvert.utils.exceptions import ConversionException
from nbformat import NotebookNode
from traitlets import Bool, default
from traitlets.config import Config

from .. import ReportError
from .chapter import SILENCED, Chapter, to_chapter
from .document import compile_pdf
from .literals import string

TAGS = {"cell": "cell", "input": "input", "all_outputs": "output"}


def authors_of(notebook: NotebookNode) -> str:
    """The format asks for a list of {"name": ...}, but people also write names alone."""
    authors = notebook.metadata.get("authors") or []
    listed = authors if isinstance(authors, list) else [authors]
    names = (author.get("name") if isinstance(author, dict) else author for author in listed)
    return ", ".join(str(name) for name in names if name)


class ExportFailed(ReportError, ConversionException):
    """nbconvert's command line reports this kind without a crash."""


class TypstPDFExporter(TemplateExporter):
    """Uses no template. It is a TemplateExporter because --no-input and its kin configure that class."""

    export_from_notebook = "PDF via Typst"
    output_mimetype = "application/pdf"
    strict = Bool(False, help="Stop at content that cannot be printed, instead of marking it.").tag(
        config=True
    )
    exclude_notes = Bool(False, help="Leave out the headline, legends and cell states, as a build does.")

    @default("file_extension")
    def _file_extension_default(self) -> str:
        return ".pdf"

    def _validate_preprocessor(self, nbc: NotebookNode, preprocessor: Any) -> None:
        """Jupyter opens notebooks that break the schema, so we print them."""

    def from_file(  # type: ignore[override]
        self, file_stream: IO[str], resources: dict[str, Any] | None = None, **kw: Any
    ) -> tuple[bytes, dict[str, Any]]:
        notebook = nbformat.convert(nbformat.reader.read(file_stream), 4)  # nbformat.read would validate
        return self.from_notebook_node(notebook, resources, **kw)

    @property
    def default_config(self) -> Config:
        tags = {f"remove_{part}_tags": {f"remove-{tag}"} for part, tag in TAGS.items()}
        config = super().default_config.copy()
        config.merge(Config({"TagRemovePreprocessor": tags}))
        return config

    def chapter(
        self, nb: NotebookNode, name: str, folder: Path, prefix: str = "", resources: Any = None
    ) -> Chapter:
        nb = copy.deepcopy(nb)
        for number, cell in enumerate(nb.cells, start=1):  # messages count the cells as the author sees them
            cell.metadata.setdefault("source_number", number)
        nb, _ = self._preprocess(nb, self._init_resources(resources or {"metadata": {"path": str(folder)}}))
        silencing = set(self.config.TagRemovePreprocessor.remove_all_outputs_tags)
        for cell in nb.cells:  # nbconvert removes outputs first, and --execute then brings them back
            if silencing.intersection(cell.metadata.get("tags", [])):
                cell["outputs"], cell.metadata[SILENCED] = [], True
        hidden = {
            "markdown": self.exclude_markdown,
            "raw": self.exclude_raw,
            "code": self.exclude_code_cell,
            "input": self.exclude_input,
            "output": self.exclude_output,
            "notes": self.exclude_notes,
        }
        show = {part for part, is_hidden in hidden.items() if not is_hidden}
        return to_chapter(nb, name, folder, show, self.log.warning, prefix, self.strict)

    def from_notebook_node(  # type: ignore[override]
        self, nb: NotebookNode, resources: dict[str, Any] | None = None, **kw: Any
    ) -> tuple[bytes, dict[str, Any]]:
        resources = self._init_resources(resources)
        name, folder = resources["metadata"]["name"], Path(resources["metadata"].get("path") or ".")
        title, authors = str(nb.metadata.get("title") or ""), authors_of(nb)
        try:
            chapters = [self.chapter(nb, f"{name}.ipynb", folder, resources=resources)]
            if title or authors:
                heading = f"#title-block({string(title or name)}, {string(authors)})"
                chapters.insert(0, Chapter([(f"{name}.ipynb, title", heading)]))
            else:  # a file's name, such as Untitled3, is no title for the running head
                chapters.insert(0, Chapter([(name, '#part.update("")')]))
            return compile_pdf(
                chapters, title or name, authors, self.log.warning, strict=self.strict
            ), resources
        except ReportError as error:
            raise ExportFailed(str(error)) from None
