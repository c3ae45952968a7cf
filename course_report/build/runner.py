"""Getting every notebook's outputs: from a kernel, or from the last build if its record still holds."""

import logging
import sys
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat

from .. import ReportError
from ..protocol import KEY
from . import failures
from .catalogue import Question, Selection
from .kernels import Kernel
from .output_folder import OutputFolder, checksum_of
from .paths import is_housekeeping
from .privacy import Shortener
from .record import Record
from .reuse import fingerprint, surroundings
from .runs import Run, notebook_bytes, prepared
from .schedule import longest_first, scheduled
from .stamps import digest, stamp

ORDERING = 'List the writer under "needs" in the reader\'s metadata.'
log = logging.getLogger("course-report")


class Runner:
    def __init__(self, values: dict[Question, dict[str, Any]], folder: OutputFolder, reuse: bool) -> None:
        self.values, self.folder, self.reuse = values, folder, reuse
        self.done: dict[Question, Run] = {}
        self.kernels: list[Kernel] = []
        self.stopped = False
        self.outputs = {folder.path / name for name in folder.written()}

    def expected_seconds(self, question: Question) -> float:
        hint = question.notebook.metadata.get(KEY, {}).get("seconds")
        guess = hint if isinstance(hint, int | float) else 1
        return self.folder.old.get(question.name, {}).get("seconds", guess)

    @contextmanager
    def running(self, jobs: int) -> Iterator[Iterator[Run]]:
        """Gives each run as it ends. All that can run does; then every failure is reported at once."""
        order = longest_first({question: self.expected_seconds(question) for question in self.values})
        with scheduled(order, self.obtain, jobs) as ended:
            try:
                yield self.reported(ended)
            finally:
                self.stopped = True
                for kernel in self.kernels:
                    kernel.stop()

    def reported(self, ended: Iterator[tuple[Question, Future]]) -> Iterator[Run]:
        failed = {}
        for count, (question, future) in enumerate(ended, start=1):
            try:
                status = future.result()
            except ReportError as error:
                failed[question], status = str(error), "FAILED"
            print(f"[{count:2}/{len(self.values)}] {question.name}  {status}", file=sys.stderr)
            if not failed:
                yield self.done[question]
        if failed:
            skipped = [question for question in self.values if question not in self.done | failed]
            notes = [f"{question.name} did not run: a notebook that it needs failed" for question in skipped]
            raise ReportError("\n".join(sorted(failed.values()) + notes))
        self.refuse_races()

    def refuse_races(self) -> None:
        """A notebook must not report on a file that another one then rewrote, nor get the new one by luck."""
        for writer in self.done.values():
            folder = writer.question.path.parent
            written = {Path(path).resolve() for path in writer.record.wrote}
            for reader in self.done.values():
                for path, state in (reader.record.read | reader.record.imported).items():
                    file = Path(path).resolve()
                    if path in reader.record.wrote or file not in written or is_housekeeping(file, folder):
                        continue
                    opening = f"{reader.question.name} read {file.name}, and {writer.question.name}"
                    if stamp(path) != state:
                        raise ReportError(f"{opening} then rewrote it. {ORDERING}")
                    if writer.question not in Selection([reader.question], [], None).with_needs():
                        log.warning("%s wrote it, but may run later next time. %s", opening, ORDERING)

    def given_to(self, question: Question) -> dict[str, bytes]:
        """The files made by the notebooks that it needs, and by those that they need."""
        given: dict[str, bytes] = {}
        for other in question.needs:
            given |= self.given_to(other) | self.done[other].made
        return given

    def obtain(self, question: Question) -> str:
        """Returns what to say of it."""
        started, given = time.perf_counter(), self.given_to(question)
        run = Run(question, self.values[question], prepared(question, self.values[question]))
        inputs = {name: checksum_of(content) for name, content in given.items()}
        if self.reuse and self.restore(run, inputs):
            status, seconds = "reused", self.expected_seconds(question)
        else:
            before = surroundings(run, self.outputs)
            self.execute(run, given)
            run.mark = None if run.record.unseen else fingerprint(run, inputs, self.outputs, before)
            seconds = time.perf_counter() - started
            status = f"{seconds:.1f} s"
        own = {question.path.name: notebook_bytes(run.notebook)} | run.figures()
        if taken := sorted(set(own) & set(run.made)):
            raise ReportError(f"{question.name} writes {taken[0]}, as the build does. Choose another name.")
        self.folder.add(
            question.name,
            question.path.parent.parent,
            {f"{question.assignment}/{name}": content for name, content in (own | run.made).items()},
            mark=run.mark,
            made=list(run.made),
            given=inputs,
            used=asdict(run.record),
            results=run.results,
            outcome=digest([checksum_of(content) for _, content in sorted((own | run.made).items())]),
            seconds=seconds,
        )
        self.done[question] = run
        return status

    def execute(self, run: Run, given: dict[str, bytes]) -> None:
        """Each notebook gets a private output folder, holding only the files `given`."""
        question = run.question
        kernel = Kernel(self.folder.scratch / question.name)
        self.kernels.append(kernel)
        if self.stopped:
            kernel.stop()
        for name, content in given.items():
            (kernel.output / name).parent.mkdir(parents=True, exist_ok=True)
            (kernel.output / name).write_bytes(content)
        try:
            run.record = kernel.run(run.notebook, question.path.parent)
        except failures.Failure as cause:
            raise ReportError(failures.report(question.name, run.notebook, run.values, str(cause))) from None
        for name, count in run.record.replaced.items():
            cell = next(cell for cell in run.notebook.cells if cell.get("execution_count") == count)
            raise ReportError(
                f"{question.name}, cell {cell.metadata.source_number} undoes -p {name}, by setting it anew. "
                "Use another name there, or move that code above the parameters cell."
            )
        data = [value for value in run.values.values() if isinstance(value, Path)]
        Shortener([*list(question.path.parents)[:3], kernel.output], data).clean(run.notebook)
        for path in filter(Path.is_file, sorted(kernel.output.rglob("*"))):
            name, content = path.relative_to(kernel.output).as_posix(), path.read_bytes()
            if given.get(name) != content and "__pycache__" not in name:
                run.made[name] = content

    def restore(self, run: Run, given: dict[str, str]) -> bool:
        """Put the last build's outputs under today's prose."""
        question = run.question
        entry = self.folder.old.get(question.name, {})
        run.record = Record(**entry.get("used", {}))
        run.mark = fingerprint(run, given, self.outputs)
        if not (files := self.folder.reusable(question.name, run.mark)):
            return False
        stored = nbformat.v4.reads(files[question.name].decode())
        new, old = ([cell for cell in nb.cells if cell.cell_type == "code"] for nb in (run.notebook, stored))
        for cell, before in zip(new, old, strict=True):
            cell.update(outputs=before.outputs, execution_count=before.execution_count)
        run.notebook.metadata.update(
            {key: value for key, value in stored.metadata.items() if key in ("widgets", "language_info")}
        )
        run.made = {name: files[f"{question.assignment}/{name}"] for name in entry["made"]}
        run.is_reused = True
        return True
