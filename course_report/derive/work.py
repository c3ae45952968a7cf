"""Bounds a computation by the work that it counts, so that it ends in the same way on every machine."""

from collections.abc import Callable
from contextvars import ContextVar
from math import inf
from typing import TypeVar

from .outcomes import Undefined

Result = TypeVar("Result")
remaining = ContextVar("remaining", default=inf)


class OutOfWork(Exception):
    pass


def spend(units: int) -> None:
    """A unit is roughly the cost of visiting one part of a term."""
    remaining.set(remaining.get() - units)
    if remaining.get() < 0:
        raise OutOfWork


def within(units: float, task: Callable[[], Result]) -> Result | None:
    """The result, or None if the task needs more work than this, or a case of it divides by 0."""
    token = remaining.set(units)
    try:
        return task()
    except (OutOfWork, RecursionError, Undefined):
        return None
    finally:
        remaining.reset(token)
