"""Stopping a notebook with a message in place of a traceback, which would push it off the screen."""

from collections.abc import Iterator
from contextlib import contextmanager

from IPython.display import publish_display_data

from ...protocol import KEY
from .output import in_build

# Run All scrolls to the last cell once it has skipped the rest, however long that takes. So the latest
# message is held in view for ten seconds, or until the reader does anything.
KEEP_IN_VIEW = """
clearInterval(window.courseReportHold);
const hold = setInterval(() => element.closest(".jp-OutputArea")?.scrollIntoView({block: "nearest"}), 250);
const release = () => clearInterval(hold);
window.courseReportHold = hold;
setTimeout(release, 10000);
for (const kind of ["wheel", "keydown", "pointerdown"]) {
    addEventListener(kind, release, {once: true, capture: true});
}
"""


class Brief(Exception):
    """An error whose message says it all."""

    def _render_traceback_(self) -> list[str]:  # IPython's hook
        if not in_build():
            publish_display_data({"application/javascript": KEEP_IN_VIEW}, {KEY: {"screen_only": True}})
        return [str(self)]


class Refused(Brief, ValueError):
    pass


class NotReady(Brief, RuntimeError):
    pass


def require(condition: object, message: str) -> None:
    """Refuse parameters or data that the analysis cannot work with."""
    if not condition:
        raise Refused(message)


@contextmanager
def checking(names: str) -> Iterator[None]:
    """For code that reads the parameters `names`, and raises an error that says what is wrong."""
    try:
        yield
    except (ValueError, TypeError, OSError) as error:
        raise Refused(f"Check {names}. {error}") from error
