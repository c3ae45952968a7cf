"""Stops a computation that has used up its share of processor time."""

import ctypes
import threading
import time
from collections.abc import Callable
from functools import cache
from timeit import repeat
from typing import TypeVar

from .evaluation import Undefined

Result = TypeVar("Result")
PAUSE = 0.05
USUAL_LOOP = 0.003  # seconds, on the machine for which the limits are stated


class OutOfTime(BaseException):
    """Not an Exception, so that no library catches it."""


@cache
def slowness() -> float:
    """A slower machine gets more time, so that it finds the same proofs."""
    loops = repeat(lambda: sorted(map(str, range(20_000))), timer=time.process_time, number=1)
    return max(1, min(loops) / USUAL_LOOP)


def within(seconds: float, work: Callable[[], Result]) -> Result | None:
    """The result, or None if time ran out or a case divides by 0. A signal would work only on Unix."""
    worker, end = ctypes.c_ulong(threading.get_ident()), time.process_time() + seconds * slowness()
    finished, lock = threading.Event(), threading.Lock()
    running, expired = True, False

    def watch() -> None:
        nonlocal expired
        while not finished.wait(max(end - time.process_time(), PAUSE)):
            with lock:
                if running and time.process_time() > end:
                    expired = True
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(worker, ctypes.py_object(OutOfTime))

    # mpmath has bare excepts that turn the interruption into a wrong value or another error.
    # So it is sent again until the work stops, and nothing that comes after the first one is believed.
    try:
        try:
            threading.Thread(target=watch, daemon=True).start()
            result = work()
        finally:
            with lock:
                running = False
            time.sleep(0)  # lets one on its way arrive; to withdraw it would hang Python 3.11 in a debugger
        return None if expired else result
    except (OutOfTime, Exception) as error:
        if expired or isinstance(error, RecursionError | Undefined):
            return None
        raise
    finally:
        running = False
        finished.set()
