"""The sentence that names a run's data."""

from typing import Any

from ..markup import plain
from ..text import markdown


def describe_data(data: Any, noun: str = "images", use: str = "") -> None:
    """Say which data this run uses, and record it for the PDF's appendix. `use` replaces the sizes."""
    source = plain(data.source) if data.built_in or data.is_mnist else f"the supplied “{plain(data.source)}”"
    use = use or f"{len(data.y_train):,} training and {len(data.y_test):,} test {noun}."
    split = " It has no test split, so a seeded, stratified seventh is held out as the test set."
    sentence = f"**Data.** This run uses {source}: {' '.join(use.split())}"
    if data.held_out:
        sentence += split
    if data.note:
        sentence += f" {plain(data.note)}"
    markdown(sentence, data=f"{source} (CRC-32 {data.checksum()})")
