"""The program that a build's kernels run: ipykernel, with a recorder, and bound to the build's life."""

import gc
import sys
import threading
import time
from contextlib import suppress

import psutil

from .processes import adopt_orphans, end_family
from .recorder import Recorder

# Imports make many objects and little garbage. Python's own threshold has them searched over and over.
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def end_with(build: int) -> None:
    """For a build that is killed outright, and so cannot end its kernels."""
    with suppress(psutil.Error):
        process = psutil.Process(build)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    end_family(psutil.Process())


def main() -> None:
    build, log, scratch, connection_file = sys.argv[1:5]
    sys.argv[1:] = ["-f", connection_file]
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    adopt_orphans()
    threading.Thread(target=end_with, args=[int(build)], daemon=True).start()

    sys.modules["debugpy"] = None  # type: ignore[assignment]  # slow to import, and no debugger can attach
    from ipykernel.kernelapp import IPKernelApp

    app = IPKernelApp.instance()
    # A failure quotes the kernel's last words, and its routine warnings would pass for the cause.
    app.initialize([*sys.argv[1:], "--HistoryManager.enabled=False", "--log-level=ERROR"])
    del sys.modules["debugpy"]

    recorder, shell = Recorder(log, scratch), app.kernel.shell
    shell.events.register("post_run_cell", lambda _: recorder.calls.collect(shell.user_ns))
    recorder.start()
    app.start()
