"""Inside a kernel: noting what Python's audit events and sys.modules say that the notebook uses.

Each note is a line of JSON, [kind, subject, state], written before the thing is used. record.py reads them.
"""

import json
import os
import re
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import ExtensionFileLoader
from typing import Any

from .paths import as_prefixes, is_installed
from .stamps import listing, stamp

IGNORED = re.compile(
    r"^/(proc|sys|dev(?!/shm))(/|$)|__pycache__|\.(pyc|nbi|nbc)\b"
)  # caches follow their sources
# What these open or start is about the machine: its fonts, libraries or cores.
SURVEYORS = {
    *("matplotlib.font_manager", "threadpoolctl", "joblib.externals.loky.backend.context"),
    *("platform", "ctypes.util", "uuid"),
}
# The events after which files can be read unseen.
UNSEEN = {
    **dict.fromkeys(["subprocess.Popen", "os.system", "os.posix_spawn", "os.startfile"], "another program"),
    **dict.fromkeys(["os.fork", "os.forkpty", "os.spawn", "_winapi.CreateProcess"], "another program"),
    **dict.fromkeys(["socket.connect", "socket.sendto", "socket.getaddrinfo"], "the network"),
    "sqlite3.connect": "sqlite",
    "os.fwalk": "os.fwalk",
}
# multiprocessing and joblib start workers without an event, but import one of these first.
WORKERS = re.compile(r"(multiprocessing|joblib)\b.*\.popen_")
# Compiled code that leaves the opening of files to Python. Any other is assumed not to.
TRANSPARENT = {
    *("numpy", "scipy", "pandas", "sklearn", "numba", "llvmlite", "gmpy2", "bottleneck", "numexpr"),
    *("matplotlib", "PIL", "kiwisolver", "contourpy", "fontTools", "psutil", "markupsafe", "yaml"),
    *("rpds", "orjson", "charset_normalizer", "zstandard", "_cffi_backend"),
    *("pyarrow.lib", "pyarrow._compute"),
    *sys.stdlib_module_names - {"_dbm", "_gdbm", "_tkinter"},
}


def is_surveying() -> bool:
    """Or making a pair of sockets, which Windows does by connecting one to the other."""
    return any(
        frame.f_globals.get("__name__") in SURVEYORS or frame.f_code.co_name.endswith("socketpair")
        for frame, _ in traceback.walk_stack(sys._getframe())
    )


def is_importing_a_library() -> bool:
    """Some run a program just then, as numpy 2.0 does to ask about the processor."""
    return any(
        frame.f_code.co_name == "<module>"
        and str(frame.f_globals.get("__name__")).split(".")[0] in TRANSPARENT
        for frame, _ in traceback.walk_stack(sys._getframe())
    )


class Recorder:
    def __init__(self, log: str, scratch: str) -> None:
        """Nothing in `scratch` is followed: the build knows what it put there."""
        self.log = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.seen: set[tuple[str, str]] = set()
        self.ignored = as_prefixes([scratch])
        self.modules = set(sys.modules)

    def note(self, kind: str, subject: str, state: Callable[[str], Any] | None = None) -> None:
        if (kind, subject) not in self.seen:
            self.seen.add((kind, subject))
            os.write(self.log, (json.dumps([kind, subject, state and state(subject)]) + "\n").encode())

    def has_missed_any(self) -> bool:
        return any(kind == "unseen" for kind, _ in self.seen.copy())

    def use(self, kind: str, path: Any) -> None:
        """`..` stays in the path, as it may follow a link."""
        try:
            full = os.path.join(os.getcwd(), os.fsdecode(path))  # noqa: PTH109, PTH118
        except (TypeError, OSError):  # a file descriptor, or a deleted working folder
            return
        if is_installed(os.path.normpath(full)) or IGNORED.search(full):
            return
        is_scratch = (os.path.normcase(full) + os.sep).startswith(self.ignored)
        is_own = kind in ("read", "extended") and ("wrote", full) in self.seen
        if not (is_scratch or is_own or is_surveying()):
            self.note(kind, full, {"wrote": None, "listed": listing}.get(kind, stamp))

    def hear(self, event: str, arguments: tuple) -> None:
        match event:
            case "open":
                path, _, flags = arguments
                if not flags & (os.O_TRUNC | os.O_EXCL):  # otherwise what was there cannot matter
                    self.use("extended" if flags & os.O_WRONLY else "read", path)
                if flags & (os.O_WRONLY | os.O_RDWR):
                    self.use("wrote", path)
            case "exec":  # an import, or a script that is run. A cell has a file's name, but no file
                if stamp(file := getattr(arguments[0], "co_filename", "")):
                    self.use("imported", file)
            case "os.listdir" | "os.scandir":  # an import lists every folder on sys.path
                if "importlib" not in sys._getframe(1).f_code.co_filename:
                    self.use("listed", arguments[0] or ".")
            case "os.rename" | "_winapi.CopyFile2":
                self.use("read", arguments[0])
                self.use("wrote", arguments[1])
            case "os.mkdir" if stamp(arguments[0]) is None:
                self.use("wrote", arguments[0])
            case "tempfile.mkdtemp" | "tempfile.mkstemp":
                self.ignored += as_prefixes([os.fsdecode(arguments[0])])
            case "ctypes.dlopen":
                files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1)))
                caller = next((file for file in files if "ctypes" not in file), "<frozen")
                if not is_installed(caller) and not caller.startswith("<frozen"):
                    self.note("unseen", "a C library")
            case _ if event in UNSEEN and not is_surveying() and not is_importing_a_library():
                self.note("unseen", UNSEEN[event])
                if event == "sqlite3.connect":
                    self.use("read", arguments[0])

    def look_at_modules(self, *_: Any) -> None:
        """Call after each cell."""
        for name in sys.modules.copy().keys() - self.modules:
            self.modules.add(name)
            spec = getattr(sys.modules.get(name), "__spec__", None)
            if WORKERS.match(name):
                self.note("unseen", "worker processes")
            elif spec and name == "helpers" and spec.submodule_search_locations:
                self.note("helpers", next(iter(spec.submodule_search_locations)))
            elif spec and isinstance(spec.loader, ExtensionFileLoader):
                package = spec.name.partition(".")[0]  # some enter sys.modules under a second name
                is_python = package.endswith("__mypyc")  # Python, compiled into a library of that name
                if not is_python and not {spec.name, package} & TRANSPARENT:
                    self.note("unseen", f"the compiled code of {package}")
        for folder in sys.path:
            if not is_installed(full := os.path.abspath(folder)):  # noqa: PTH100
                self.note("searched", full)
