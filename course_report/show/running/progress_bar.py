"""A progress bar that a build leaves out."""

import sys
from collections.abc import Iterable

from tqdm import tqdm

from .output import in_build


def progress(items: Iterable, description: str) -> Iterable:
    return tqdm(list(items), description, leave=False, file=sys.stdout, disable=in_build())
