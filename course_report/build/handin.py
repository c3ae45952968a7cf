"""An assignment's zip: the student's work, with the tool as one archive that pip installs."""

import io
import re
import sys
import zipfile
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path

from .. import ReportError
from ..project import BUNDLED, PACKAGE
from .catalogue import source_files
from .packing import Packing
from .runs import notebook_bytes
from .settings import SETTINGS
from .wording import assigned, some_of

INSTRUCTIONS = """\
# {title}

{byline}{name}.pdf holds the answers, `notebooks/` the experiments with their outputs, and `results.json` the
headline numbers.{helpers}

## Parameters

    {parameters}

## How to rerun

You need Python 3.11 to 3.14, which is called `python` here. In this folder, on Linux or macOS:

    python -m venv .venv
    .venv/bin/python -m pip install -c tool/constraints.txt tool/course-report.zip{libraries}
    .venv/bin/{command}

On Windows:

    python -m venv .venv
    .venv\\Scripts\\python -m pip install -c tool/constraints.txt tool/course-report.zip{libraries}
    .venv\\Scripts\\{command}

The new PDF, results and models appear in `build/`.
"""
# The packages that come with the tool under another name.
SUPPLIED = {"course_report", "helpers", "sklearn", "IPython", "PIL"}
COMPRESSED = (".gz", ".npz", ".pdf", ".png", ".jpg", ".zip")


def zipped(folder: str, files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compresslevel=1) as archive:
        for member, content in files.items():
            method = zipfile.ZIP_STORED if member.endswith(COMPRESSED) else zipfile.ZIP_DEFLATED
            archive.writestr(f"{folder}/{member}", content, method)
    return buffer.getvalue()


@cache
def tool(with_helpers: bool) -> bytes:
    """A source archive. Of `helpers`, it holds only what hands over to the copy beside the notebooks."""
    files = {name: BUNDLED / name for name in ("pyproject.toml", "constraints.txt", "LICENSE")}
    sources = source_files(PACKAGE) + (
        sorted(PACKAGE.parent.glob("helpers/__init__.*")) if with_helpers else []
    )
    files |= {path.relative_to(PACKAGE.parent).as_posix(): path for path in sources}
    return zipped("course-report", {name: path.read_bytes() for name, path in files.items()})


def other_libraries(packing: Packing) -> list[str]:
    """The requirements for what the student's code imports beyond the tool's own libraries."""
    code = [cell.source for run in packing.runs for cell in run.notebook.cells if cell.cell_type == "code"]
    modules = [path for path in packing.files.values() if path.suffix == ".py"]
    code += [path.read_text("utf-8", "replace") for path in modules]
    statements = re.findall(r"(?:^|;)\s*(?:from +(\w+)\S* +import|import +([\w., ]+))", "\n".join(code), re.M)
    names = {name for parts in statements for name in re.findall(r"(?:^|,) *(\w+)", "".join(parts))}
    pinned = set(
        re.findall(r"^(\w+)==", (BUNDLED / "constraints.txt").read_text("utf-8").replace("-", "_"), re.M)
    )
    own = {part for member in packing.files for part in member.removesuffix(".py").split("/")}
    names -= {*sys.stdlib_module_names, *SUPPLIED, *pinned, *own}
    owners = packages_distributions() if names else {}  # which is slow
    found = {owner for name in names for owner in owners.get(name, [])}
    return [
        f"{owner}=={version(owner).partition('+')[0]}"
        for owner in sorted(found)
        if owner.lower().replace("-", "_") not in pinned
    ]


def shown(packing: Packing, path: Path) -> str:
    """As include and exclude name it."""
    return packing.from_assignment(name) if (name := packing.name_of(path)) else str(path)


def instructions(packing: Packing, command: str) -> str:
    settings, runs = packing.settings, packing.runs
    byline = " · ".join(filter(None, [settings.author, settings.student_id]))
    parameters = [f"{run.question.path.name}: {assigned(run.parameters) or 'none'}" for run in runs]
    text = INSTRUCTIONS.format(
        title=settings.full_title,
        byline=f"{byline}\n\n" if byline else "",
        name=packing.folder.name,
        libraries="".join(f" {requirement}" for requirement in other_libraries(packing)),
        helpers=" `helpers/` holds the algorithms." if packing.helpers else "",
        parameters="\n    ".join(parameters),
        command=command.replace("\n", "\n    "),
    )
    missing = {packing.place_of(path) for path in (*packing.missing, *packing.given)}
    missing |= {f"the rest of {packing.place_of(folder)}/" for folder in packing.listed_in_part()}
    if changed := "\n    ".join(map(packing.place_of, packing.changed())):
        text += f"\nThe run changed files that it used, so a rerun may differ:\n\n    {changed}\n"
    if lacking := "\n    ".join(sorted(missing)):
        text += f"\nThe zip lacks these, which a rerun may seek from this folder:\n\n    {lacking}\n"
    return text


def summary(packing: Packing) -> list[str]:
    """What the build says of the zip, a line each."""
    names = [packing.from_assignment(name).removeprefix("../../") for name in sorted(packing.files)]
    own = [name for name in names if not (packing.helpers and name.startswith("helpers/"))]
    helpers = ", helpers" if packing.helpers else ""
    lines = [f"packed the PDF, the notebooks{helpers} and the tool"]
    if packing.made or own:
        lines.append(f"also packed {some_of([*sorted(packing.made), *own])}")
    for reason in dict.fromkeys(packing.omitted.values()):
        paths = [path for path, why in packing.omitted.items() if why == reason]
        names = [shown(packing, p) + (" (which the PDF shows)" if p in packing.images else "") for p in paths]
        is_in_readme = set(paths) <= set(packing.missing)
        listed = some_of(names, ", which its README lists") if is_in_readme else ", ".join(names)
        lines.append(f"left out, as {reason}: {listed}")
    lines += [f"left out, as {why}: the output file {name}" for name, why in packing.withheld.items()]
    if changed := [shown(packing, path) for path in packing.changed()]:
        lines.append(
            f"the run used and changed {some_of(changed)}, so a rerun may differ: "
            "leave inputs as they are, and write to output_path"
        )
    if folders := [f"{shown(packing, folder)}/" for folder in packing.listed_in_part()]:
        lines.append(
            f"a notebook listed {some_of(folders)}, and a rerun would find fewer files there: "
            f"if that matters, name them under include in {SETTINGS}"
        )
    for run in filter(lambda run: run.record.unseen, packing.runs):
        lines.append(
            f"cannot see what {run.question.path.name} read through {' or '.join(run.record.unseen)}: "
            f"list such files under include in {SETTINGS}"
        )
    return lines


def handin_zip(packing: Packing, pdf: bytes, results: bytes, command: str) -> bytes:
    name = packing.folder.name
    files = {
        f"{name}.pdf": pdf,
        "README.md": instructions(packing, command).encode(),
        "results.json": results,
        "tool/course-report.zip": tool(with_helpers=bool(packing.helpers)),
        "tool/constraints.txt": (BUNDLED / "constraints.txt").read_bytes(),
    }
    for member, path in packing.files.items():
        if files.setdefault(member, content := path.read_bytes()) != content:
            raise ReportError(f"{path} cannot go in {name}.zip, which has a {member} of its own. Rename it.")
    files[f"notebooks/{SETTINGS}"] = packing.settings.as_toml(name).encode()
    files |= {f"notebooks/{run.question.name}": notebook_bytes(run.shareable) for run in packing.runs}
    files |= {f"made/{member}" if member in files else member: made for member, made in packing.made.items()}
    return zipped(name, files | dict.fromkeys(packing.folders(), b""))
