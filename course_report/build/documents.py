"""The PDFs and zips of a build: which there are, and staging each."""

import json
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .catalogue import Question, Selection
from .handin import handin_zip, summary
from .output_folder import OutputFolder
from .packing import Packing
from .parameters import as_typed, quoted
from .places import Places
from .reuse import installation
from .runs import Run
from .settings import assignment_settings, report_settings
from .stamps import digest, stamp
from .typesetting import Book, Typesetter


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

    def command(self, runs: list[Run]) -> str:
        """What repeats these runs, in the project or in the zip."""
        first = self.questions[0]
        path = (
            "notebooks" if self.is_report else f"notebooks/{first.assignment if self.has_zip else first.name}"
        )
        values = {
            name: Places([run]).place_of(value) if isinstance(value, Path) else value
            for run in runs
            for name, value in run.values.items()
        }
        return f"course-report build {quoted(path)} {as_typed(values)}".rstrip()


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


class Press:
    def __init__(self, folder: OutputFolder, pool: ThreadPoolExecutor) -> None:
        self.folder, self.pool, self.typesetter = folder, pool, Typesetter()

    def start(self, document: Document, runs: list[Run]) -> Future[list[str]]:
        """Gives what there is to say of the zip."""
        shows = {run.question.name: self.folder.new[run.question.name]["outcome"] for run in runs}
        settings = [
            report_settings(document.course),
            *(assignment_settings(r.question.path.parent) for r in runs),
        ]
        mark = digest(installation(), settings, shows, [run.mark for run in runs])
        images = self.folder.old.get(document.owner, {}).get("images", {})
        is_same = all(run.is_reused for run in runs) and all(stamp(path) == images[path] for path in images)
        if is_same and (earlier := self.folder.reusable(document.owner, mark)):
            pdf: bytes | Book = earlier[document.files[0]]
        else:
            command = document.command(runs)
            if document.is_report:
                pdf = self.typesetter.report(runs, document.course, command)
            else:
                pdf = self.typesetter.assignment(runs, command)
            images = {str(path): stamp(path) for chapter in pdf.chapters for path in chapter.images}
        return self.pool.submit(self.stage, document, runs, pdf, mark=mark, shows=shows, images=images)

    def stage(self, document: Document, runs: list[Run], pdf: bytes | Book, **notes: Any) -> list[str]:
        content = pdf if isinstance(pdf, bytes) else pdf.pdf()
        files, remarks = {document.files[0]: content}, []
        if document.has_zip:
            outputs = {self.folder.path / name for name in self.folder.written()}
            packing = Packing(runs, list(notes["images"]), outputs)
            results = results_json({run.question.name: run.results for run in runs})
            files[document.files[1]] = handin_zip(packing, content, results, document.command(runs))
            remarks = summary(packing)
        self.folder.add(document.owner, document.course, files, **notes)
        return remarks
