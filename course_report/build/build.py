"""A whole build: select, run, typeset, bundle, publish."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .catalogue import Question, select
from .documents import Document, Press, planned, results_json
from .output_folder import OutputFolder
from .parameters import distribute
from .runner import Runner
from .settings import SETTINGS, assignment_settings
from .wording import some_of

log = logging.getLogger("course-report")


def refuse_overwriting(folder: OutputFolder, documents: list[Document], questions: list[Question]) -> None:
    """Before anything runs, so that no work is lost."""
    claims = [(document.files, document.course) for document in documents]
    for question in questions:
        earlier = folder.old.get(question.name, {}).get("files", [])
        claims.append(([question.name, *earlier], question.path.parents[1]))
    for names, course in claims:
        folder.refuse_other_course(names, course)
    folder.refuse_foreign(["results.json", *(name for names, _ in claims for name in names)])


def run_and_stage(runner: Runner, documents: list[Document], jobs: int) -> dict[str, list[str]]:
    """Each document is typeset as soon as its notebooks have run. Typst releases the GIL."""
    staged: dict[str, Future] = {}
    with ThreadPoolExecutor(jobs) as pool, runner.running(jobs) as ended:
        press, ready = Press(runner.folder, pool), set()
        for run in ended:
            if not run.is_reused and any(run.question in document.questions for document in documents):
                press.typesetter.chapter(run)
            ready.add(run.question)
            for document in documents:
                if document.owner not in staged and ready.issuperset(document.questions):
                    runs = [runner.done[question] for question in document.questions]
                    staged[document.owner] = press.start(document, runs)
    return {
        name: staged[document.owner].result() if name == document.files[-1] else []
        for document in sorted(documents, key=lambda document: document.is_report)
        for name in document.files
    }


def warn_of_earlier_runs(manifest: dict[str, Any]) -> None:
    """Name what a partial build has left behind."""
    sums = {name: value for entry in manifest.values() for name, value in entry["files"].items()}
    for owner, entry in manifest.items():
        shown = entry.get("shows", {}).items()
        if outdated := [name for name, outcome in shown if manifest.get(name, {}).get("outcome") != outcome]:
            files = " and ".join(entry["files"])
            log.warning(
                "%s: from an earlier run of %s than results.json. Build again.", files, some_of(outdated)
            )
        assignment = owner.partition("/")[0]
        if any(sums.get(f"{assignment}/{name}") != value for name, value in entry.get("given", {}).items()):
            log.warning("%s: its results rest on an earlier run of a notebook that it needs.", owner)


def build(
    paths: list[Path], pairs: list[list[str]], output: Path, reuse: bool, jobs: int
) -> dict[str, list[str]]:
    """Returns the PDFs and zips written, with remarks on each. On a failure, `output` stays as it was."""
    selection = select(paths)
    values = distribute(pairs, selection.with_needs())
    assignments = {question.path.parent for question in values}
    if not all([assignment_settings(path).author for path in assignments]):  # noqa: C419
        log.warning("No author is set, so the PDF carries no name. Set author in %s.", SETTINGS)

    with OutputFolder(output.resolve()).opened() as folder:
        for course in {path.parent for path in assignments}:
            folder.adopt(course, {path.name for path in assignments if path.parent == course})
        documents = planned(selection, folder)
        refuse_overwriting(folder, documents, list(values))
        written = run_and_stage(Runner(values, folder, reuse), documents, jobs)

        def is_replaced(owner: str, course: str | None) -> bool:
            whole = {(path.name, folder.label(path.parent)) for path in selection.folders}
            is_whole_course = selection.root is not None and course == folder.label(selection.root)
            return is_whole_course or (owner.partition("/")[0], course) in whole

        manifest = folder.entries(is_replaced)
        results = {owner: entry["results"] for owner, entry in manifest.items() if "results" in entry}
        folder.add("results.json", folder.path, {"results.json": results_json(results)})
        folder.publish(is_replaced)
    warn_of_earlier_runs(manifest)
    return written
