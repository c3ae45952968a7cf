"""Drawings of digits, traces and confusions, together with all the names of `course_report.show`."""

from typing import Any

import lazy_loader

from course_report import show as _general

# Our own names are listed in __init__.pyi, and each is imported on first use.
_drawing, _, _drawings = lazy_loader.attach_stub(__name__, __file__)
__all__ = [*_drawings, *_general.__all__]


def __getattr__(name: str) -> Any:
    return _drawing(name) if name in _drawings else getattr(_general, name)


def __dir__() -> list[str]:
    return __all__
