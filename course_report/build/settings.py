"""Reading and checking report.toml."""

import datetime
import difflib
import json
import tomllib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from .. import ReportError

SETTINGS = "report.toml"
CHOICES = {"paper": ("letter", "a4"), "code": ("appendix", "all", "inline", "none")}


@dataclass(frozen=True)
class Settings:
    title: str = "Course report"
    course: str = ""
    author: str = ""
    student_id: str = ""
    date: str = ""
    discussed_with: str = ""
    resources: str = ""
    note: str = ""
    paper: str = "letter"
    code: str = "appendix"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    @property
    def full_title(self) -> str:
        return f"{self.course.partition(':')[0]} {self.title}".strip()

    def as_toml(self, assignment: str) -> str:
        """A report.toml for this assignment alone. JSON's strings and lists are TOML's too."""

        def written(value: Any) -> str:
            return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")

        lines = [f"{key} = {written(value)}" for key, value in asdict(self).items()]
        return "\n".join([f"[assignments.{written(assignment)}]", *lines, ""])


KEYS = [field.name for field in fields(Settings)]


def nearest(name: str, known: Iterable[str], cutoff: float = 0.4) -> str | None:
    return next(iter(difflib.get_close_matches(name, list(known), n=1, cutoff=cutoff)), None)


def checked(key: str, value: Any) -> Any:
    if key not in KEYS:
        guess = nearest(key.lower(), [*KEYS, "assignments"])
        hint = f"Did you mean {guess!r}?" if guess not in (None, key) else f"There are: {', '.join(KEYS)}."
        raise ValueError(f"there is no setting {key!r}. {hint}")
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, dict | list | bool) for item in items):
        raise ValueError(f"{key} must be text in quotes, or a list of texts.")
    if key in ("include", "exclude"):
        if anchored := [item for item in items if not str(item) or Path(str(item)).expanduser().anchor]:
            raise ValueError(f"{key} takes paths from the assignment's folder, not {anchored[0]!r}.")
        return tuple(map(str, items))
    text = ", ".join(map(str, items))
    if key in CHOICES:
        if text.lower() not in CHOICES[key]:
            raise ValueError(f"{key} must be {' or '.join(map(repr, CHOICES[key]))}, not {value!r}.")
        return text.lower()
    return datetime.date.today().isoformat() if (key, text) == ("date", "today") else text


def read_settings(root: Path) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The general settings, and each assignment's own."""
    path = root / SETTINGS
    try:
        general = tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
        tables = general.pop("assignments", {})
        if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
            raise ValueError("each assignment needs a table of its own, headed [assignments.FOLDER].")
        return {key: checked(key, value) for key, value in general.items()}, {
            name: {key: checked(key, value) for key, value in table.items()} for name, table in tables.items()
        }
    except ValueError as error:
        raise ReportError(f"{path}: {error}") from None


def report_settings(root: Path) -> Settings:
    return Settings(**read_settings(root)[0])


def assignment_settings(folder: Path) -> Settings:
    """An assignment's own table overrides the general settings, and a file in its folder overrides both."""
    general, tables = read_settings(folder.parent)
    own, own_tables = read_settings(folder)
    not_inherited: dict[str, Any] = {"title": folder.name, "course": "", "note": ""}
    from_course = general | not_inherited | tables.get(folder.name, {})
    return Settings(**from_course | own | own_tables.get(folder.name, {}))
