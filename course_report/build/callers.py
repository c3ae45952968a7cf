"""Inside a kernel: whose code is asking."""

import sys
from types import FrameType

from .paths import is_installed


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def caller() -> FrameType:
    """The nearest frame that is neither the standard library's nor this package's."""
    frame = sys._getframe()
    while frame.f_back and (
        package_of(frame) in sys.stdlib_module_names or package_of(frame) == "course_report"
    ):
        frame = frame.f_back
    return frame


def is_users(frame: FrameType) -> bool:
    return not is_installed(frame.f_code.co_filename)
