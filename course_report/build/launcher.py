"""The program that a build's kernels run: ipykernel, with a recorder, and bound to the build's life."""

import gc
import io
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

from .processes import adopt_orphans, descendants, end_family
from .recorder import Recorder
from .watching import watcher

# Imports make many objects and little garbage. Python's own threshold has them searched over and over.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


class CommandFailed(Exception):
    def _render_traceback_(self) -> list[str]:  # IPython's hook
        return [str(self)]


def end_with(build: int) -> None:
    """For a build that is killed outright, and so cannot end its kernels."""
    with suppress(psutil.Error):
        process = psutil.Process(build)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    end_family(psutil.Process(), descendants(psutil.Process()))


def open_for_writing() -> set[io.FileIO]:
    return {
        file for file in gc.get_objects() if type(file) is io.FileIO and not file.closed and file.writable()
    }


def main() -> None:
    build, log, scratch, connection_file = sys.argv[1:5]
    sys.argv[1:] = ["-f", connection_file]
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    adopt_orphans()
    threading.Thread(target=end_with, args=[int(build)], daemon=True).start()

    sys.modules["debugpy"] = None  # type: ignore[assignment]  # slow to import, and no debugger can attach
    from ipykernel.ipkernel import IPythonKernel
    from ipykernel.kernelapp import IPKernelApp
    from ipykernel.zmqshell import ZMQInteractiveShell
    from IPython.utils.process import system

    class Shell(ZMQInteractiveShell):
        system_raise_on_error = True  # for `lines = !command`; only the newest IPython knows it

        def system(self, cmd: str) -> None:
            """Runs `!command`."""
            self.user_ns["_exit_code"] = code = system(self.var_expand(cmd, depth=1))
            if code:
                raise CommandFailed(f"{cmd.strip()} ended with exit code {code}.")

        def safe_execfile(self, *arguments: Any, **options: Any) -> None:
            """Runs `%run script`, whose option -e allows any exit code."""
            super().safe_execfile(
                *arguments, **options | {"raise_exceptions": not options.get("exit_ignore")}
            )

    class Kernel(IPythonKernel):
        shell_class = Shell

        async def shutdown_request(self, *_: object, **__: object) -> None:
            """ipykernel's own spends up to 15 s on child processes, which the build ends anyway."""
            app.io_loop.add_callback(app.io_loop.stop)

    app = IPKernelApp.instance(kernel_class=Kernel)
    # A failure quotes the kernel's last words, and its routine warnings would pass for the cause.
    app.initialize([*sys.argv[1:], "--HistoryManager.enabled=False", "--log-level=ERROR"])
    del sys.modules["debugpy"]

    recorder, own_files = Recorder(log, scratch), open_for_writing()
    app.kernel.shell.events.register("post_run_cell", recorder.look_at_modules)
    app.kernel.shell.events.register("post_run_cell", watcher(app.kernel.shell, recorder.note))
    sys.addaudithook(recorder.hear)
    app.start()
    # While this thread runs, it can wait for output that ipykernel has stopped sending.
    app.kernel.control_thread.stop()
    app.kernel.control_thread.join()
    if open_for_writing() <= own_files and not recorder.has_missed_any():
        gc.freeze()  # with no file to finish, Python's last searches for garbage only cost most of a second
