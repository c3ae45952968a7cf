"""Passing a result from one notebook to another."""

import json
from typing import Any

from ...editing.reloading import watcher
from ...editing.versions import changed
from ...protocol import KEY
from ..text import as_json
from .output import output_path
from .refusals import NotReady


def keep(name: str, **values: Any) -> None:
    """Store values for a notebook that declares that it needs this one."""
    path = output_path(f"{name}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    kept = {**values, KEY: watcher.code_in_use()}
    path.write_text(json.dumps(kept, default=as_json), encoding="utf-8")


def recall(name: str, made_by: str, **must_match: Any) -> dict[str, Any]:
    """What `made_by` kept, unless its code has changed since, or a value differs from `must_match`."""
    path = output_path(f"{name}.json")
    if not path.is_file():
        raise NotReady(f"Run {made_by} first, from the same folder: this notebook needs its result.")
    values = json.loads(path.read_text(encoding="utf-8"))
    other = changed(values.pop(KEY)) if KEY in values else ["version of the code"]
    other += [key for key, value in must_match.items() if values.get(key) != value]
    if other:
        raise NotReady(f"Run {made_by} again first: its last run used another {' and '.join(other)}.")
    return values
