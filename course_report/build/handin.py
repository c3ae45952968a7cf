"""An assignment's zip: its PDF and models, inside a small project that can rerun them."""

import io
import shlex
import zipfile
from pathlib import Path

from .. import ReportError
from .packing import Packing, tools
from .parameters import as_typed, portable
from .runs import Run, notebook_bytes
from .settings import SETTINGS, Settings
from .wording import counted, some_of

INSTRUCTIONS = """\
# How to rerun

The PDF holds the answers, `notebooks/` the experiments with their outputs, `helpers/` the algorithms, and
`results.json` the headline numbers. `helpers.load_model(path)` opens any file in `models/`.

With Python 3.11 to 3.14, in this folder (on Windows, write `.venv\\Scripts\\` for `.venv/bin/`):

    python3 -m venv .venv
    .venv/bin/pip install -c constraints.txt -e .
    {command}

The new PDF, results and models appear in `build/`.
"""
COMPRESSED = (".gz", ".npz", ".pdf", ".png", ".jpg", ".zip")


def instructions(runs: list[Run], packing: Packing) -> str:
    values = {name: value for run in runs for name, value in run.values.items()}
    folder = shlex.quote(f"notebooks/{packing.folder.name}")
    command = f".venv/bin/course-report build {folder} {as_typed(portable(values))}".rstrip()
    text = INSTRUCTIONS.format(command=command.replace("\n", "\n    "))
    if any(isinstance(value, Path) for value in values.values()):
        text += "\nThe command names data that is not in this zip. Copy it into this folder first.\n"
    if packing.left_out:
        text += "\nThe notebooks read these files, which are not in this zip:\n\n"
        text += f"    {some_of([path.name for path in packing.left_out])}\n"
    return text


def summary(runs: list[Run], packing: Packing) -> list[str]:
    """What the build says of the zip, a line each."""
    own = [name.removeprefix(f"notebooks/{packing.folder.name}/") for name in sorted(packing.files)]
    made = sorted({name for run in runs for name in run.made})
    lines = [f"packed the PDF, {counted(len(runs), 'notebook')}, helpers and course_report"]
    if made or own:
        lines.append(f"also packed {some_of([*made, *own])}")
    omissions = packing.omissions()
    for reason in dict.fromkeys(omissions.values()):
        names = [path.name for path, why in omissions.items() if why == reason]
        lines.append(f"left out, as {reason}: {some_of(names)}")
    for run in runs:
        if run.record.escapes:
            lines.append(
                f"cannot see what {run.question.path.name} read through {' or '.join(run.record.escapes)}: "
                f"list such files under include in {SETTINGS}"
            )
    return lines


def handin_zip(runs: list[Run], packing: Packing, settings: Settings, pdf: bytes, results: bytes) -> bytes:
    name = packing.folder.name
    files = {member: path.read_bytes() for member, path in tools().items()}
    files |= {f"{name}.pdf": pdf, "results.json": results, "README.md": instructions(runs, packing).encode()}
    for member, path in packing.files.items():
        if files.setdefault(member, content := path.read_bytes()) != content:
            raise ReportError(f"{path} cannot go in {name}.zip, which has a {member} of its own. Rename it.")
    files[f"notebooks/{SETTINGS}"] = settings.as_toml(name).encode()
    files |= {f"notebooks/{run.question.name}": notebook_bytes(run.shareable) for run in runs}
    made = {member: content for run in runs for member, content in run.made.items()}
    files |= {f"made/{member}" if member in files else member: content for member, content in made.items()}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compresslevel=1) as archive:
        for member, content in (files | dict.fromkeys(sorted(packing.folders), b"")).items():
            method = zipfile.ZIP_STORED if member.endswith(COMPRESSED) else zipfile.ZIP_DEFLATED
            archive.writestr(f"{name}/{member}", content, method)
    return buffer.getvalue()
