"""A notebook's dealings with its run: parameters, data, progress, and results for a later notebook."""

import ast
import json
import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

from ..datasets.dataset import Dataset
from ..paths import in_build, output_path
from ..report.escaping import plain
from .text import markdown


def as_list(parameter: Any) -> list:
    """Plain `papermill -p` passes a list as text."""
    return list(ast.literal_eval(parameter) if isinstance(parameter, str) else parameter)


def progress(items: Iterable, description: str) -> Iterable:
    return tqdm(list(items), description, leave=False, file=sys.stdout, disable=in_build())


def describe_data(data: Dataset, noun: str = "images", use: str = "") -> None:
    """Say which data this run uses, and record it for the PDF's appendix. `use` replaces the sizes."""
    source = plain(data.source) if data.built_in or data.is_mnist else f"the supplied “{plain(data.source)}”"
    use = use or f"{len(data.y_train):,} training and {len(data.y_test):,} test {noun}."
    split = " It has no test split, so a seeded, stratified seventh is held out as the test set."
    sentence = f"**Data.** This run uses {source}: {' '.join(use.split())}{split * data.held_out}"
    markdown(sentence, data=f"{source} (CRC-32 {data.checksum()})")


def keep(name: str, **values: Any) -> None:
    """Store values for a notebook that declares that it needs this one."""
    path = output_path(f"{name}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(values, indent=2), encoding="utf-8")


def recall(name: str, made_by: str, **must_match: Any) -> dict[str, Any]:
    path = output_path(f"{name}.json")
    if not path.is_file():
        raise RuntimeError(f"Run {made_by} first, from the same folder: this notebook needs its result.")
    values = json.loads(path.read_text(encoding="utf-8"))
    if other := [key for key, value in must_match.items() if values.get(key) != value]:
        raise RuntimeError(f"Run {made_by} again first: its last run used another {' and '.join(other)}.")
    return values
