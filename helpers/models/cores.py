"""Sums over blocks of rows, with a block on each core."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import reduce
from operator import add
from typing import Any

from joblib import cpu_count
from sklearn.utils import gen_batches
from threadpoolctl import ThreadpoolController

BLOCK_ENTRIES, BLOCK_ROWS = 2**21, 200  # a block of X this size is still in the cache for its gradient
BLAS = ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads gain less than these blocks do, and would get in their way."""
    with BLAS.limit(limits=1):
        yield


def blocks_of(n_rows: int, n_columns: int) -> list[slice]:
    return list(gen_batches(n_rows, max(BLOCK_ROWS, BLOCK_ENTRIES // n_columns)))


def summed(terms: Callable[[Any], tuple], blocks: Sequence) -> tuple:
    """terms(block) for all the blocks, added up entry by entry."""
    if len(blocks) == 1:
        return terms(blocks[0])
    with ThreadPoolExecutor(cpu_count()) as pool:
        return reduce(lambda total, more: tuple(map(add, total, more)), pool.map(terms, blocks))
