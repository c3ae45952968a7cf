"""Work on blocks of rows, on all cores. The blocks are fixed, so no result depends on the core count."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from .cross_entropy import one_hot

BLOCK_ROWS = 2048
_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads would compete with ours, and keep spinning after each small product."""
    with _thread_pools().limit(limits=1):
        yield


def in_parallel(work: Callable[[Any], Any], jobs: Sequence[Any]) -> Iterator[Any]:
    """work(job) for each job, in order. Threads suffice, because numpy and numba release the GIL."""
    with one_blas_thread(), ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from (pool.map if len(jobs) > 1 else map)(work, jobs)


def over_blocks(work: Callable[[slice], Any], n_rows: int) -> Iterator[Any]:
    return in_parallel(work, [slice(start, start + BLOCK_ROWS) for start in range(0, n_rows, BLOCK_ROWS)])


def transform_blocks(fill: Callable[[np.ndarray, np.ndarray], Any], X: np.ndarray, width: int) -> np.ndarray:
    """An array of `width` columns, whose blocks are written by fill(rows of X, rows of the result)."""
    result = np.zeros((len(X), width), X.dtype)
    list(over_blocks(lambda rows: fill(X[rows], result[rows]), len(X)))
    return result


def covariance(X: np.ndarray, centres: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """The mean of (x - c)(x - c)ᵀ, where c is `centres`, or its row for the group of x."""
    centres = centres.astype(X.dtype)

    def gram(rows: slice) -> np.ndarray:
        centred = X[rows] - (centres if groups is None else centres[groups[rows]])
        return centred.T @ centred

    total = np.zeros((X.shape[1], X.shape[1]))
    for part in over_blocks(gram, len(X)):
        total += part
    return total / len(X)


def group_means(X: np.ndarray, groups: np.ndarray) -> np.ndarray:
    members = one_hot(groups, X.dtype)
    sums = sum(over_blocks(lambda rows: (members[:, rows] @ X[rows]).astype(float), len(X)))
    return sums / np.bincount(groups)[:, None]
