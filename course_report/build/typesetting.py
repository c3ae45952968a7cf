"""Putting executed notebooks together as a book: title, results, contents, questions, appendix."""

import copy
import logging
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nbformat.v4 import new_markdown_cell, new_notebook

from ..pdf.chapter import Chapter, to_chapter
from ..pdf.document import compile_pdf
from ..pdf.exporter import TypstPDFExporter
from ..pdf.listings import highlighted
from ..pdf.literals import string
from ..protocol import plain
from . import appendix
from .runs import Run
from .settings import Settings, assignment_settings, report_settings

log = logging.getLogger("course-report")
PARTS = Path(__file__).with_name("report.typ").read_text("utf-8")
STATEMENTS = {"discussed_with": "Discussed with", "resources": "Resources used"}


@dataclass
class Book:
    chapters: list[Chapter]
    title: str
    settings: Settings

    def pdf(self) -> bytes:
        author, paper = self.settings.author, self.settings.paper
        return compile_pdf(self.chapters, self.title, author, log.warning, paper=paper, strict=True)


def typst(markup: str) -> Chapter:
    return Chapter([("report.toml", markup)], PARTS)


def from_markdown(source: str, place: str, function: str) -> Chapter:
    """`source`, passed to a function of report.typ."""
    notebook = new_notebook(cells=[new_markdown_cell(source)])
    chapter = to_chapter(notebook, place, Path(), {"markdown"}, log.warning, strict=True)
    return Chapter([(place, f"#{function}[{chapter.markup}]")] if source else [], PARTS, chapter.files)


def by_assignment(runs: list[Run]) -> dict[Path, list[Run]]:
    groups: dict[Path, list[Run]] = {}
    for run in runs:
        groups.setdefault(run.question.path.parent, []).append(run)
    return groups


def front(settings: Settings) -> Chapter:
    byline = " · ".join(filter(None, [settings.author, settings.student_id, settings.date]))
    statements = "".join(
        f"({string(label)}, {string(getattr(settings, key) or 'not stated')}), "
        for key, label in STATEMENTS.items()
    )
    return typst(
        f"#front({string(settings.course)}, {string(settings.title)}, {string(byline)}, ({statements}))"
    )


def note(settings: Settings) -> Chapter:
    return from_markdown(settings.note, "report.toml, note", "small-print")


def gathered(key: str, parts: list[Settings]) -> str:
    """The assignments' statement. If they differ, each follows the names of those that make it."""
    titles: dict[str, list[str]] = {}
    for part in parts:
        titles.setdefault(getattr(part, key), []).append(part.full_title)
    if len(titles) == 1:
        return next(iter(titles))
    return " ".join(
        f"{', '.join(names)}: {(text or 'not stated').rstrip('.')}." for text, names in titles.items()
    )


def results(runs: list[Run], combined: bool) -> list[Chapter]:
    lines = []
    for folder, group in by_assignment(runs).items():
        sentences = [(run.question, sentence) for run in group for sentence in run.printed("headline")]
        if combined and sentences:
            lines.append(f"\n**{plain(assignment_settings(folder).full_title)}**\n")
        for question, sentence in sentences:
            words = re.sub(r"\[([^\[\]]*)\]\(#[^()]*\)", r"\1", sentence)  # its figure is in another chapter
            lines.append(f"- **{plain(question.label)}.** {words}")
    legends = dict.fromkeys(sentence for run in runs for sentence in run.printed("legend"))
    return [
        from_markdown("\n".join(lines), "headline results", "results"),
        from_markdown("\n\n".join(legends), "legend", "small-print"),
    ]


def back(runs: list[Run], combined: bool, command: str) -> Chapter:
    """The appendix. Each question's code starts a page, and a file prints under the first that uses it."""
    pages: list[tuple[str, str]] = []
    printed: set[str] = set()
    for run in runs:
        settings = assignment_settings(run.question.path.parent)
        listings = appendix.listings(run, settings)
        earlier = [string(name) for name in listings if name in printed]
        if len(earlier) == len(listings):
            continue
        title = f"Code for {settings.full_title if combined else ''} {run.question.label}"
        page = [
            f"#heading(depth: 2, outlined: {str(not combined).lower()}, {string(' '.join(title.split()))})"
        ]
        if earlier:
            page.append(f"#printed-earlier({', '.join(earlier)})")
        page += [
            f"#file-heading({string(name)})\n#source-file({highlighted(source, 'python')})"
            for name, source in listings.items()
            if name not in printed
        ]
        printed.update(listings)
        pages.append(
            (f"{run.question.name}, code", ("#colbreak(weak: true)\n" if pages else "") + "\n".join(page))
        )
    closing = from_markdown(appendix.provenance(runs, command), "appendix", "provenance")
    return Chapter(pages + closing.sections, PARTS + "#show: appendix\n", closing.files)


class Typesetter:
    def __init__(self) -> None:
        self.exporter = TypstPDFExporter(strict=True, exclude_notes=True, log=log)
        self.chapters: dict[Run, Chapter] = {}

    def chapter(self, run: Run) -> Chapter:
        if run not in self.chapters:
            question, notebook = run.question, copy.deepcopy(run.shareable)
            setting = assignment_settings(question.path.parent).code
            for cell in notebook.cells:
                if cell.cell_type == "code" and appendix.place_of_code(cell, setting) != "inline":
                    cell.metadata.tags = sorted({*cell.metadata.tags, "remove-input"})
            prefix = f"{question.number}." if question.number else ""
            self.chapters[run] = self.exporter.chapter(notebook, question.name, question.path.parent, prefix)
        return self.chapters[run]

    def book(self, runs: list[Run], settings: Settings, title: str, combined: bool, command: str) -> Book:
        chapters = [front(settings), *results(runs, combined), note(settings)]
        chapters.append(typst(f"#contents({str(combined).lower()})"))
        offset = f"#set heading(offset: {int(combined)})\n"
        for folder, group in by_assignment(runs).items():
            own = assignment_settings(folder)
            for run in group:
                chapter = self.chapter(run)
                chapters.append(typst("#pagebreak(weak: true)"))
                if combined and run is group[0]:
                    chapters += [typst(f"#assignment({string(own.full_title)})"), note(own)]
                if "#heading(depth: 1)" not in chapter.markup:
                    chapters.append(typst(f"{offset}#so-far()#heading({string(run.question.path.stem)})"))
                chapters.append(replace(chapter, preamble=offset + chapter.preamble))
        return Book([*chapters, back(runs, combined, command)], title, settings)

    def assignment(self, runs: list[Run], command: str) -> Book:
        settings = assignment_settings(runs[0].question.path.parent)
        return self.book(runs, settings, settings.full_title, combined=False, command=command)

    def report(self, runs: list[Run], root: Path, command: str) -> Book:
        parts = [assignment_settings(folder) for folder in by_assignment(runs)]
        shared: dict[str, Any] = {key: gathered(key, parts) for key in STATEMENTS}
        for key in ("author", "student_id", "date", "paper"):
            if len(values := {getattr(part, key) for part in parts}) == 1:
                shared[key] = values.pop()
        settings = replace(report_settings(root), **shared)
        return self.book(runs, settings, settings.title, combined=True, command=command)
