"""Where the files that come with the tool are, and where the student's are."""

import sys
import sysconfig
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries data/ and notebooks/ inside this package; a checkout has them beside it.
BUNDLED = PACKAGE / "_bundled" if (PACKAGE / "_bundled").is_dir() else PACKAGE.parent
INSTALLED_HELPERS = PACKAGE.resolve().parent / "helpers"


def project_around(start: Path) -> Path | None:
    """The nearest folder that holds `notebooks`. From outside those, it takes a report.toml to count."""
    for folder in (start, *start.parents):
        notebooks = folder / "notebooks"
        if notebooks.is_dir():
            belongs = start.is_relative_to(notebooks) or (notebooks / "report.toml").is_file()
            return folder if belongs else None
    return None


@cache  # a later chdir does not move the project
def root() -> Path:
    """The project of the running script, or else of the current folder, or else just that folder."""
    here = Path.cwd().resolve()
    script = getattr(sys.modules["__main__"], "__file__", None)
    if script and not Path(script).is_relative_to(sys.prefix):
        return project_around(Path(script).resolve().parent) or project_around(here) or here
    return project_around(here) or here


@cache
def helpers_folder() -> Path:
    """The project's copy if it has one, or else the installed package."""
    copy = root() / "helpers"
    return copy.resolve() if (copy / "__init__.py").is_file() else INSTALLED_HELPERS


def in_project(path: Path) -> bool:
    """Whether `path` is the student's. An environment, or the tool itself, may lie in the project too."""
    if not path.is_relative_to(root()) or {"site-packages", "dist-packages"} & set(path.parts):
        return False
    foreign = (PACKAGE, Path(sysconfig.get_path("stdlib")))
    return not any(path.is_relative_to(folder.resolve()) for folder in foreign)
