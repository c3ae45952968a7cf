"""Inside a kernel: noting each file, folder, module and environment variable that the notebook asks for.

Each note is a line of JSON, [kind, subject, state], written before the thing is used. record.py reads them.
"""

import functools
import glob
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, CodeType, ModuleType
from typing import Any

from .callers import caller, is_users, package_of
from .calls import Calls
from .escapes import Escapes
from .paths import is_installed
from .stamps import listing, stamp

VOLATILE = re.compile(r"/proc/|/sys/|/dev/(?!shm/)")
COMPILED = re.compile(
    r"__pycache__|\.(pyc|nbi|nbc)(\.tmp\.\w+|\.\d+)?$"
)  # caches, which follow their sources
# From Python 3.12, Windows answers these without os.stat.
PATH_TESTS = ("exists", "lexists", "isfile", "isdir", "islink")


class Recorder:
    def __init__(self, log: str, scratch: str) -> None:
        """Nothing in `scratch` is noted: the build knows what it put there."""
        self.log = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.seen: set[tuple[str, str]] = set()
        self.ignored: tuple[str, ...] = (scratch + os.sep,)
        self.calls = Calls(lambda name: self.note("ran", name))
        self.escapes = Escapes(lambda cause: self.note("escape", cause))

    def note(self, kind: str, subject: str, state: Callable[[str], Any] | None = None) -> None:
        if (kind, subject) not in self.seen:
            self.seen.add((kind, subject))
            os.write(self.log, (json.dumps([kind, subject, state and state(subject)]) + "\n").encode())

    def followed(self, path: Any) -> str | None:
        """The full path, unless something else vouches for it. `..` stays, as it may follow a link."""
        try:
            full = os.fsdecode(path)
            if not os.path.isabs(full):  # noqa: PTH117
                full = os.path.join(os.getcwd(), full)  # noqa: PTH109, PTH118
        except (TypeError, OSError):  # a file descriptor, or a deleted working folder
            return None
        is_ignored = (full + os.sep).startswith(self.ignored) or VOLATILE.match(full)
        return None if is_ignored or is_installed(full) else full

    def use(self, kind: str, path: Any) -> None:
        full = self.followed(path)
        is_own = ("wrote", full) in self.seen and kind != "listed"  # others can add to a folder that it made
        if full and not COMPILED.search(full) and not is_own:
            self.note(kind, full, {"wrote": None, "listed": listing}.get(kind, stamp))

    def on_open(self, path: Any, mode: Any, flags: int) -> None:
        if not flags & (os.O_TRUNC | os.O_EXCL):  # otherwise what was there cannot matter
            self.use("probed" if flags & os.O_WRONLY else "read", path)
        if flags & (os.O_WRONLY | os.O_RDWR):
            self.use("wrote", path)

    def on_listing(self, path: Any) -> None:
        # Imports list every folder on sys.path, but care only for the names that find_spec notes.
        if not sys._getframe(2).f_globals.get("__name__", "").startswith(("importlib", "_frozen_importlib")):
            self.use("listed", "." if path is None else path)

    def on_rename(self, source: Any, target: Any, *_: Any) -> None:
        self.use("read", source)
        self.use("wrote", target)

    def on_remove(self, path: Any, *_: Any) -> None:
        self.use("wrote", path)

    def on_mkdir(self, path: Any, *_: Any) -> None:
        if stamp(path) is None:
            self.use("wrote", path)

    def on_temporary(self, path: Any) -> None:
        self.ignored += (os.fsdecode(path) + os.sep,)

    def on_database(self, path: Any) -> None:
        self.use("read", path)
        self.note("escape", "sqlite")  # its journal, and whatever it attaches

    def on_exec(self, code: Any) -> None:
        if not isinstance(code, CodeType) or code.co_filename.startswith("<"):
            return
        self.escapes.on_exec(code)
        if full := self.followed(code.co_filename):
            if stamp(full):  # a cell has a file's name, but no file
                self.use("read", full)
                self.note("imported", full)
            self.calls.watch(code, full)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """As the first of sys.meta_path, sees every import, and finds nothing."""
        for folder in sys.path if path is None else path:
            if full := self.followed(folder):
                self.note("sought", os.path.join(full, name.rpartition(".")[2]))  # noqa: PTH118

    def watch_probes(self) -> None:
        """Asking whether a file exists, or how large it is, raises no audit event."""

        def noting(function: Callable, module: ModuleType) -> Callable:
            @functools.wraps(function)
            def probe(path: Any, *arguments: Any, **options: Any) -> Any:
                self.use("probed", path)
                return function(path, *arguments, **options)

            for abilities in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
                if function in abilities:
                    abilities.add(probe)
            probe.__module__ = module.__name__  # where pickle will look for it
            return probe

        for module, names in ((os, ("stat", "lstat", "access", "readlink")), (os.path, PATH_TESTS)):
            for name in names:
                if isinstance(function := getattr(module, name), BuiltinFunctionType):
                    setattr(module, name, noting(function, module))
        for globber in vars(glob).values():  # in Python 3.13, Path.glob holds on to the original
            if isinstance(globber, type) and isinstance(getattr(globber, "lstat", None), BuiltinFunctionType):
                globber.lstat = staticmethod(os.lstat)  # type: ignore[attr-defined]

    def watch_variables(self) -> None:
        """A library that walks through them all is taken to want only those with its name, as NUMBA_*."""
        recorder, walked = self, dict[str, str]()

        class Environment(type(os.environ)):  # type: ignore[misc]
            def __getitem__(self, name: Any) -> Any:
                if walked.get(name) is not name and isinstance(name, str):
                    recorder.note("variable", name)
                return super().__getitem__(name)

            def __iter__(self) -> Iterator[str]:
                frame = caller()
                recorder.note("variable", "*" if is_users(frame) else f"{package_of(frame).upper()}*")
                for name in super().__iter__():
                    walked[name] = name
                    yield name

        os.environ.__class__ = Environment

    def start(self) -> None:
        handlers: dict[str, Callable] = {
            "open": self.on_open,
            "os.listdir": self.on_listing,
            "os.scandir": self.on_listing,
            "os.rename": self.on_rename,
            "_winapi.CopyFile2": self.on_rename,
            "os.remove": self.on_remove,
            "os.mkdir": self.on_mkdir,
            "tempfile.mkdtemp": self.on_temporary,
            "tempfile.mkstemp": self.on_temporary,
            "exec": self.on_exec,
            "sqlite3.connect": self.on_database,
            **self.escapes.handlers(),
        }

        def hook(event: str, arguments: tuple) -> None:
            if event in handlers:
                handlers[event](*arguments)

        self.watch_probes()
        self.watch_variables()
        self.escapes.watch_workers()
        sys.meta_path.insert(0, self)
        sys.addaudithook(hook)
