"""The one hash that --reuse compares."""

import os
import re
import sys
from functools import cache
from pathlib import Path

from ..project import PACKAGE
from .catalogue import source_files
from .parameters import named_paths
from .runs import Run
from .settings import SETTINGS
from .stamps import digest, entries, listing, stamp

ASKS_FOR_VARIABLES = re.compile(r"\b(environ|getenv|expandvars)\b|%env")
LIBRARY_VARIABLES = re.compile(r"PYTHON|LANG|LC_|TZ|LD_|DYLD_|HOME$|OMP_|OPENBLAS_|MKL_|NPY_|NUMBA_|MPL|SK")
SHELL_VARIABLES = re.compile(r"_$|PWD$|OLDPWD$|SHLVL$|MAKE|MFLAGS$|ARGS$")  # these differ for each command


@cache
def installation() -> str:
    """Stands for all that the record leaves out: Python, the packages' versions and this tool."""
    packages = [path for folder in sys.path for path in entries(folder) if path.name.endswith("-info")]
    files = [file for folder in packages for file in (folder / "METADATA", folder / "PKG-INFO")]
    files += source_files(PACKAGE)
    return digest(sys.version, sys.executable, [(str(path), stamp(path)) for path in files])


def surroundings(run: Run, outputs: set[Path]) -> dict[str, str | None]:
    """What counts even if it was not opened: the assignment, the project's data/, and named data."""
    folder = run.question.path.parent
    files = {*source_files(folder), *source_files(folder.parent.parent / "data")} - outputs
    own = {str(path): stamp(path) for path in files if path.suffix != ".ipynb" and path.name != SETTINGS}
    named = named_paths(run.question, run.values)
    return own | {str(path): listing(str(path)) if path.is_dir() else stamp(path) for path in named}


def fingerprint(run: Run, given: dict[str, str], outputs: set[Path], before: dict | None = None) -> str:
    """Of the inputs as they are now. With the `surroundings` from `before` the run, as the run met them."""
    record = run.record
    helpers = [str(path) for folder in record.helpers for path in source_files(Path(folder))]
    files = surroundings(run, outputs)
    files |= {path: stamp(path) for path in [*helpers, *record.read, *record.imported, *record.wrote]}
    files |= {f"{folder} listed": listing(folder) for folder in record.listed}
    if before is not None:
        written = set(map(os.path.normpath, record.wrote))
        files |= {path: state for path, state in before.items() if path not in written}
        files |= record.read | record.extended | record.imported
        files |= {f"{folder} listed": state for folder, state in record.listed.items()}
    importable = [
        str(path)
        for folder in record.searched
        for pattern in ("*.py", "*/__init__.py")
        for path in sorted(Path(folder).glob(pattern))
    ]
    code = [(cell.source, cell.metadata.tags) for cell in run.notebook.cells if cell.cell_type == "code"]
    modules = [Path(path).read_text("utf-8", "replace") for path in record.imported if stamp(path)]
    takes_any = any(map(ASKS_FOR_VARIABLES.search, [*modules, *(source for source, _ in code)]))
    variables = {
        name: value
        for name, value in os.environ.items()
        if LIBRARY_VARIABLES.match(name) or (takes_any and not SHELL_VARIABLES.match(name))
    }
    states = [sorted(part.items()) for part in (given, files, variables)]
    return digest(installation(), str(run.question.path), code, importable, states)
