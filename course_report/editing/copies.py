"""Choosing between the installed `helpers` and the project's copy."""

import sys
from contextlib import suppress
from pathlib import Path

from ..project import BUNDLED, INSTALLED_HELPERS, helpers_folder, root
from .reloading import running_shell, tell, watcher
from .versions import digest

NO_COPY = (
    "This is the installed `helpers`, so edits to a copy have no effect: no project with a copy was found "
    "around the current folder. `course-report init` makes one. With papermill, give `--cwd` the notebook's "
    "folder."
)


def gives_way(helpers: Path) -> bool:
    """Whether the package being imported from `helpers` must yield to a copy, which then comes first."""
    if helpers != INSTALLED_HELPERS or helpers == helpers_folder():
        return False
    places = [Path(entry).resolve() for entry in sys.path]
    # On the path, and not merely loaded, so that worker processes find it too.
    sys.path.insert(places.index(helpers.parent) if helpers.parent in places else 0, str(root()))
    return True


def begin_using(helpers: Path) -> None:
    drop_stale_compiled_code(helpers)
    shell = running_shell()
    if shell and helpers == INSTALLED_HELPERS and root() != BUNDLED.resolve():
        tell(shell, f"> **Note.** {NO_COPY}")
        shell.log.warning(NO_COPY)  # papermill shows no outputs, but the kernel's log reaches its terminal
    watcher.start()


def drop_stale_compiled_code(helpers: Path) -> None:
    """numba's cache watches a function's own file, but not the constants and functions that it imports."""
    version = "\n".join(str(digest(path)) for path in sorted(helpers.rglob("*.py")))
    stamp = helpers / "__pycache__" / "compiled-from.txt"
    with suppress(OSError):  # a read-only package is not edited
        if not stamp.is_file() or stamp.read_text("ascii") != version:
            for index in helpers.rglob("*.nbi"):
                index.unlink(missing_ok=True)
            stamp.parent.mkdir(exist_ok=True)
            stamp.write_text(version, "ascii")
