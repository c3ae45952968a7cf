"""Where a running notebook may write."""

import os
from pathlib import Path

from ...protocol import OUTPUT_VARIABLE


def in_build() -> bool:
    return OUTPUT_VARIABLE in os.environ


def output_path(name: str) -> Path:
    """The place for a file that a notebook makes: its assignment's output folder, or notebook-output/."""
    path = Path(os.environ.get(OUTPUT_VARIABLE, "notebook-output")) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
