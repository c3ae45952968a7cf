"""Following an edit with no restart: before the next cell, the student's modules are all imported afresh.

IPython's autoreload patches the changed module in place. That leaves names imported from it, compiled code
and deleted functions as they were, and goes on with the old code after a syntax error.
"""

import importlib
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from ..project import helpers_folder
from ..protocol import KEY, OUTPUT_VARIABLE, plain
from .versions import changed, digests, imported, own_file, own_name


def running_shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def tell(shell: Any, markdown: str) -> None:
    shell.display_pub.publish({"text/markdown": markdown}, {KEY: {"screen_only": True}})


class Watcher:
    def __init__(self) -> None:
        self.shell: Any = None
        self.versions: dict[str, str | None] = {}  # of the files, when the last cell began
        self.mixed: set[str] = set()  # edited since the notebook's imports last ran
        self.packages: set[str] = set()  # the top-level names that were imported afresh

    def start(self) -> None:
        """Nothing is edited during a build, so its cells pay nothing."""
        if self.shell is None and OUTPUT_VARIABLE not in os.environ and (shell := running_shell()):
            self.shell, self.versions = shell, digests(watched())
            shell.events.register("pre_run_cell", self.before_cell)
            shell.events.register("post_run_cell", self.after_cell)

    def before_cell(self, cell: Any) -> None:
        edited = changed(self.versions)
        self.versions = digests(watched())
        for name in edited:
            remove_caches(own_file(name))
        in_use = set(imported().values())
        if edited := [name for name in edited if name in in_use or name.endswith(".pyi")]:
            self.mixed.update(edited)
            self.import_afresh()
            names = plain(", ".join(edited))
            tell(self.shell, f"*Reloaded {names}. Earlier results follow the old code until you Run All.*")
        if self.packages & imported_words(cell.raw_cell):  # the notebook starts over
            self.mixed.clear()

    def after_cell(self, _: Any) -> None:
        self.versions |= digests(set(imported().values()) - set(self.versions))

    def import_afresh(self) -> None:
        modules = imported()
        for name in modules.values():  # what numba compiled in one file may hold a part of another
            remove_caches(own_file(name))
        packages = {name.partition(".")[0] for name in modules}
        self.packages |= packages
        old = [sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages]
        importlib.invalidate_caches()
        if "joblib" in sys.modules:  # its workers live on between cells
            from joblib.externals.loky import get_reusable_executor

            get_reusable_executor(reuse=True).shutdown()
        variables = self.shell.user_ns
        for variable, value in list(variables.items()):
            if isinstance(value, ModuleType) and value in old:
                del variables[variable]
                with suppress(Exception):  # the notebook's own import will say what is wrong
                    variables[variable] = importlib.import_module(value.__name__)

    def code_in_use(self) -> dict[str, str | None]:
        """The version of each file behind the notebook's results so far."""
        now = digests(imported().values())
        loaded = {name: self.versions.get(name, version) for name, version in now.items()}
        return loaded | dict.fromkeys(sorted(self.mixed), "mixed")


def imported_words(code: str) -> set[str]:
    lines = re.findall(r"^\s*(?:import|from) (.*)", code, re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(lines)))


def watched() -> set[str]:
    """Also files not yet imported, since one may be saved while the cell that imports it still runs."""
    nearby = [*helpers_folder().rglob("*.py*"), *Path.cwd().glob("*.py")]
    return {name for path in nearby if (name := own_name(str(path)))} | set(imported().values())


def remove_caches(source: Path) -> None:
    """Python's own cache takes two saves of one length in one second for the same file."""
    for cached in source.parent.glob(f"__pycache__/{source.stem}.*"):
        with suppress(OSError):
            cached.unlink()


watcher = Watcher()
