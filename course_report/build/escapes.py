"""Inside a kernel: noticing the ways to read that leave no trace. A run that takes one is never reused."""

import os
import sys
import traceback
from collections.abc import Callable
from types import CodeType
from typing import Any

from .callers import caller, package_of
from .calls import nested
from .paths import is_installed

WORKERS = "worker processes"
EVENTS = {
    "another program": ("subprocess.Popen", "os.system", "os.forkpty", "os.posix_spawn", "os.startfile"),
    WORKERS: ("os.fork", "os.spawn", "_winapi.CreateProcess"),
    "the network": ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"),
    "os.fwalk": ("os.fwalk",),
}
# Packages whose compiled code leaves the opening of a user's files to Python. Any other is assumed not to.
TRANSPARENT = {
    *("numpy", "scipy", "pandas", "sklearn", "numba", "llvmlite", "threadpoolctl", "joblib", "gmpy2"),
    *("matplotlib", "PIL", "kiwisolver", "contourpy", "fontTools", "bottleneck", "numexpr"),
    *("zmq", "tornado", "psutil", "markupsafe", "yaml", "_yaml", "rpds", "orjson", "charset_normalizer"),
    *sys.stdlib_module_names,
}
# The exceptions within them.
OPAQUE = {"_dbm", "_gdbm", "_tkinter", "PIL._imagingft", "scipy.io._fast_matrix_market._fmm_core"}
# These run a program only to ask about the machine's fonts, libraries or cores.
SURVEYORS = {"matplotlib.font_manager", "threadpoolctl", "joblib.externals.loky.backend.context"}
FACADES = {"_cffi_backend": "cffi"}


def is_side_effect() -> bool:
    """Whether one of those packages is being imported just now. pandas loads pyarrow then, used or not."""
    return any(
        frame.f_code.co_name == "<module>" and package_of(frame) in TRANSPARENT
        for frame, _ in traceback.walk_stack(sys._getframe())
    )


class Escapes:
    def __init__(self, escape: Callable[[str], None]) -> None:
        self.escape = escape
        self.unused: set[str] = set()  # opaque packages that count once other code imports them

    def on_event(self, cause: str) -> None:
        if caller().f_globals.get("__name__") not in SURVEYORS:
            self.escape(cause)

    def on_import(self, name: str, compiled_file: str | None, *_: Any) -> None:
        package = name.partition(".")[0]
        if not compiled_file or (package in TRANSPARENT and name not in OPAQUE):
            return
        if name not in OPAQUE and is_side_effect():
            self.unused |= {package, FACADES.get(package, package)}
        else:
            self.escape(f"the compiled code of {package}")

    def on_exec(self, code: CodeType) -> None:
        if self.unused and package_of(caller()) not in TRANSPARENT and not is_side_effect():
            names = {name.partition(".")[0] for inner in nested(code) for name in inner.co_names}
            for package in sorted(names & self.unused):
                self.escape(f"the compiled code of {package}")

    def on_dlopen(self, library: Any) -> None:
        package = package_of(caller())
        if library and package != "threadpoolctl":  # which only finds what is loaded already
            is_own = os.path.isabs(library) and not is_installed(os.fsdecode(library))  # noqa: PTH117
            if is_own or package not in TRANSPARENT:
                self.escape("a C library")

    def watch_workers(self) -> None:
        """multiprocessing and joblib start their workers with a function that raises no event."""
        if sys.platform != "win32":
            import _posixsubprocess

            def fork_exec(*arguments: Any, original: Callable = _posixsubprocess.fork_exec) -> int:
                self.escape(WORKERS)
                return original(*arguments)

            _posixsubprocess.fork_exec = fork_exec

    def handlers(self) -> dict[str, Callable]:
        """For each audit event, what to do with its arguments."""
        table: dict[str, Callable] = {"import": self.on_import, "ctypes.dlopen": self.on_dlopen}
        for cause, events in EVENTS.items():
            table |= dict.fromkeys(events, lambda *_, cause=cause: self.on_event(cause))
        return table
