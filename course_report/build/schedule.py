"""Working through notebooks in parallel: each after those that it needs, and the longest chains first."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from queue import Empty, SimpleQueue

from .catalogue import Question


def longest_first(seconds: dict[Question, float]) -> list[Question]:
    @cache
    def chain(question: Question) -> float:
        followers = [other for other in seconds if question in other.needs]
        return seconds[question] + max(map(chain, followers), default=0)

    return sorted(seconds, key=chain, reverse=True)


@contextmanager
def scheduled(
    questions: list[Question], work: Callable[[Question], object], jobs: int
) -> Iterator[Iterator[tuple[Question, Future]]]:
    """Starts at once, and gives each question as it ends. One whose need has failed never starts."""
    waiting, running, succeeded = list(questions), set[Question](), set[Question]()
    ended: SimpleQueue[tuple[Question, Future] | None] = SimpleQueue()
    lock = threading.RLock()

    def advance() -> None:
        while ready := [question for question in waiting if succeeded.issuperset(question.needs)]:
            if len(running) == jobs:
                return
            waiting.remove(ready[0])
            running.add(ready[0])
            pool.submit(work, ready[0]).add_done_callback(partial(finish, ready[0]))
        if not running:
            ended.put(None)

    def finish(question: Question, future: Future) -> None:
        with lock:
            running.remove(question)
            if not future.exception():
                succeeded.add(question)
            ended.put((question, future))
            advance()

    def results() -> Iterator[tuple[Question, Future]]:
        while True:
            try:
                item = ended.get(timeout=1)  # on Windows, Ctrl-C cannot break an endless wait
            except Empty:
                continue
            if item is None:
                return
            yield item

    with ThreadPoolExecutor(jobs) as pool:
        try:
            with lock:
                advance()
            yield results()
        finally:
            with lock:
                waiting.clear()
