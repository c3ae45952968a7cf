"""Ending a kernel together with every process that its cells started."""

import ctypes
import os
import signal
import sys
from contextlib import suppress

import psutil

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """On Linux, a daemon that a cell starts then remains this process's descendant."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def descendants(kernel: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return kernel.children(recursive=True)
    return []


def end_family(kernel: psutil.Process, family: list[psutil.Process]) -> None:
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    if sys.platform != "win32":  # the group also holds the children of a kernel that has died
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(kernel.pid, signal.SIGKILL)
    with suppress(psutil.Error):
        kernel.kill()
