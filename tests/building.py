"""What the tests of the build share: tiny projects, and reading what a build left."""

import io
import json
import logging
import signal
import zipfile
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from pathlib import Path

import nbformat
from support import require

from course_report.build.cli import main


def record(results, headline="Done."):
    """A cell that speaks the protocol with no library's help. `results` is Python source."""
    note = f"{{'course_report': {{'headline': {headline!r}, 'results': {results}, 'screen_only': True}}}}"
    return f"display({{'text/plain': 'noted'}}, raw=True, metadata={note})"


def output_file(name):
    return f"__import__('pathlib').Path(__import__('os').environ['COURSE_REPORT_OUTPUT'], {name!r})"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")


def link(path, target):
    with suppress(OSError):  # Windows allows it only in developer mode
        Path(path).symlink_to(Path(target), target_is_directory=Path(path).parent.joinpath(target).is_dir())
    require(Path(path).is_symlink(), "symbolic links")


def with_metadata(path, **cells):
    """with_metadata(path, c2={...}) updates the metadata of the cell at index 2."""
    notebook = nbformat.read(path, 4)
    for name, metadata in cells.items():
        notebook.cells[int(name[1:])].metadata.update(metadata)
    nbformat.write(notebook, path)


def build(*arguments, succeeds=True, cwd="."):
    """All that the build said. It runs in this process, which spares the imports."""
    said, terminating = io.StringIO(), signal.getsignal(signal.SIGTERM)
    logging.getLogger().addHandler(handler := logging.StreamHandler(said))
    try:
        with chdir(cwd), redirect_stderr(said), redirect_stdout(said):
            code = main(["build", *map(str, arguments)])
    finally:
        logging.getLogger().removeHandler(handler)
        signal.signal(signal.SIGTERM, terminating)
    assert (code == 0) == succeeds, said.getvalue()
    return said.getvalue()


def rerun(*arguments, **options):
    """The notebooks that a build with --reuse ran."""
    lines = build("--reuse", *arguments, **options).splitlines()
    return sorted(line.split()[-3] for line in lines if line.startswith("[") and line.endswith(" s"))


def results(folder="build"):
    return json.loads(Path(folder, "results.json").read_text("utf-8"))


def snapshot(folder="build"):
    return {
        path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.name != "lock"
    }


def unzipped(path):
    """The zip's files, less the tool and `helpers`."""
    with zipfile.ZipFile(path) as archive:
        files = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    tools = ("helpers/", "tool/")
    return {name: content for name, content in files.items() if not name.startswith(tools)}
