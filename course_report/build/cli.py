"""The course-report command."""

import argparse
import io
import logging
import signal
import sys
import time
from pathlib import Path

from .. import ReportError

MOST_JOBS = 4


def run_build(arguments: argparse.Namespace) -> None:
    started = time.perf_counter()
    from joblib import cpu_count  # which heeds affinity and a container's quota

    from .build import build

    jobs = min(cpu_count(), MOST_JOBS) if arguments.jobs is None else arguments.jobs
    if jobs < 1:
        raise ReportError("--jobs must be at least 1.")
    written = build(arguments.paths, arguments.parameters, arguments.output, arguments.reuse, jobs)
    for name, remarks in written.items():
        print(f"Wrote {arguments.output / name}", *remarks, sep="\n    ")
    print(f"Done in {time.perf_counter() - started:.0f} s.")


def run_list(arguments: argparse.Namespace) -> None:
    from .catalogue import select
    from .parameters import declared

    for question in select(arguments.paths).questions:
        print(question.name + "".join(f"  (needs {other.path.name})" for other in question.needs))
        for name, (default, explanation, _) in declared(question).items():
            value = "(computed)" if default is ... else repr(default)
            print(f"    {name} = {value}" + f"  # {explanation}" * bool(explanation))


def run_init(arguments: argparse.Namespace) -> None:
    from ..init import init

    init(arguments.folder, arguments.empty)
    print(f"Made a project in {arguments.folder}. Run 'course-report build' there.")


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        prog="course-report", description="Run the notebooks and typeset them as PDFs."
    )
    commands = main.add_subparsers(required=True, metavar="COMMAND")
    build = commands.add_parser("build", help="run notebooks; write PDFs, zips and results.json")
    listing = commands.add_parser("list", help="show the notebooks and their parameters")
    init = commands.add_parser("init", help="make an editable copy of the notebooks and helpers")
    for command, run in ((build, run_build), (listing, run_list), (init, run_init)):
        command.set_defaults(run=run)
    for command in (build, listing):
        command.add_argument(
            "paths", nargs="*", type=Path, metavar="PATH", help="a notebook or an assignment (default: all)"
        )
    build.add_argument(
        "-p", dest="parameters", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"),
        type=lambda word: word.removeprefix(" "), help="set a parameter in every notebook that declares it",
    )  # fmt: skip
    build.add_argument(
        "-o", dest="output", type=Path, default="build", metavar="DIR", help="output folder (default: build)"
    )
    build.add_argument("--reuse", action="store_true", help="run only the notebooks whose inputs changed")
    build.add_argument(
        "-j", "--jobs", type=int, metavar="N", help=f"kernels (default: one per core, up to {MOST_JOBS})"
    )
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument("--empty", action="store_true", help="one question to copy, for a new course")
    return main


def parse(words: list[str]) -> argparse.Namespace:
    """A space in front keeps a value such as -1e-3 from passing for an option."""
    values = {place + 2 for place, word in enumerate(words) if word == "-p"}
    return parser().parse_args([f" {word}" if place in values else word for place, word in enumerate(words)])


def main(words: list[str] | None = None) -> int:
    arguments = parse(sys.argv[1:] if words is None else words)
    # Importing nbformat would spend over a second on this optional grammar, which notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe's encoding lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="warning: %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments.run(arguments)
    except (ReportError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. The output folder is as it was.", file=sys.stderr)
        return 130
    return 0
