"""The wildcards of the setting `exclude`."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath


def matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """As a glob does. A folder stands for all below it."""
    if not pattern or not parts:
        return not pattern
    if parts[0] == "..":  # no wildcard leads out of the folder
        return pattern[0] == ".." and matches(parts[1:], pattern[1:])
    if pattern[0] == "**":
        return matches(parts, pattern[1:]) or matches(parts[1:], pattern)
    return fnmatch(parts[0], pattern[0]) and matches(parts[1:], pattern[1:])


def is_excluded(name: str, patterns: Iterable[str]) -> bool:
    """`name` counts from the assignment's folder."""
    return any(matches(PurePosixPath(name).parts, Path(pattern).parts) for pattern in patterns)
