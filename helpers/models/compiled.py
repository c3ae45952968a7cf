"""The one decorator that turns a plain loop into machine code. NUMBA_DISABLE_JIT=1 leaves it plain Python."""

from collections.abc import Callable
from typing import Any

from numba import njit

REORDER = {"contract", "reassoc"}  # a sum in any order can use vector instructions


def compiled(loop: Callable[..., Any]) -> Callable[..., Any]:
    """numba notices edits to the loop's own file only, so keep what a loop calls in the same file."""
    try:
        return njit(loop, fastmath=REORDER, cache=True)
    except RuntimeError:  # there is no writable folder for the cache, so each process compiles afresh
        return njit(loop, fastmath=REORDER)
