"""Timing, peak memory and table rows."""

import ctypes
import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

Job = Callable[[], Any]


def timed(job: Job, budget: float = 4) -> tuple[float, Any]:
    """The best of up to five runs, within about `budget` seconds, and the job's result."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < budget:
        started = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - started)
    return min(times), result


@contextmanager
def sampling(size: Callable[[list[int]], int]) -> Iterator[list[int]]:
    """Samples of size(resident bytes of this process, then of each descendant)."""
    samples, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            with suppress(psutil.Error):
                family = [psutil.Process(), *psutil.Process().children(recursive=True)]
                samples.append(size([process.memory_info().rss for process in family]))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()


def extra_megabytes(job: Job) -> float:
    """How far resident memory rises, workers included. Run apart from the timing, which it would disturb."""
    gc.collect()
    with suppress(AttributeError, TypeError):  # glibc would otherwise serve the job from memory it has kept
        ctypes.CDLL(None).malloc_trim(0)
    with sampling(sum) as samples:
        time.sleep(0.1)
        before = max(samples)
        _result = job()
        time.sleep(0.05)
    return (max(samples) - before) / 1e6


def seconds(value: float) -> str:
    return f"{1000 * value:.3g} ms" if value < 0.1 else f"{value:.3g} s"


def row(*cells: Any, header: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |" + ("\n" + "|---" * len(cells) + "|") * header, flush=True)
