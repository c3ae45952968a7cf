"""The PDFs and zips of a build: which there are, and staging each."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .catalogue import Question, Selection
from .handin import handin_zip, summary
from .output_folder import OutputFolder
from .packing import choose
from .runs import Run

if TYPE_CHECKING:
    from .typesetting import Book


@dataclass
class Document:
    stem: str
    owner: str
    course: Path
    questions: list[Question]
    is_report: bool = False
    has_zip: bool = False

    @property
    def files(self) -> list[str]:
        return [f"{self.stem}.pdf", f"{self.stem}.zip"] if self.has_zip else [f"{self.stem}.pdf"]


def results_json(results: dict[str, Any]) -> bytes:
    """Keys are sorted, as in a stored notebook, so that a reused result reads the same as a fresh one."""
    by_name = {name.removesuffix(".ipynb"): numbers for name, numbers in results.items()}
    return (json.dumps(by_name, indent=2, ensure_ascii=False, sort_keys=True) + "\n").encode()


def planned(selection: Selection, folder: OutputFolder) -> list[Document]:
    """The longest comes first."""
    documents = []
    if root := selection.root:
        name = (root.parent if root.name == "notebooks" else root).name
        is_second = f"report-{name}.pdf" in folder.written() or folder.other_course("report.pdf", root)
        stem = f"report-{name}" if is_second else "report"
        documents.append(Document(stem, f"{stem}.pdf", root, selection.questions, is_report=True))
    for path in selection.folders:
        questions = [question for question in selection.questions if question.path.parent == path]
        documents.append(Document(path.name, path.name, path.parent, questions, has_zip=True))
    for question in selection.questions:
        if question.path.parent not in selection.folders:
            stem = f"{question.assignment}-{question.path.stem}"
            documents.append(Document(stem, f"{question.name} alone", question.path.parents[1], [question]))
    return documents


def stage(document: Document, book: "Book", runs: list[Run], folder: OutputFolder, reuse: bool) -> list[str]:
    """Returns what there is to say of the zip."""
    name, mark, remarks = document.files[0], book.mark(), []
    earlier = folder.reusable(document.owner, mark) if reuse else None
    files = {name: earlier[name] if earlier else book.pdf()}
    if document.has_zip:
        images = {path for chapter in book.chapters for path in chapter.images}
        outputs = {folder.path / written for written in folder.written()}
        packing = choose(runs, images, book.settings.include, outputs)
        results = results_json({run.question.name: run.results for run in runs})
        files[document.files[1]] = handin_zip(runs, packing, book.settings, files[name], results)
        remarks = summary(runs, packing)
    shows = {run.question.name: folder.new[run.question.name]["outcome"] for run in runs}
    folder.add(document.owner, document.course, files, mark=mark, shows=shows)
    return remarks
