"""Stopping a notebook with a message in place of a traceback, which would push it off the screen."""

from IPython.display import Javascript, display

from .output import in_build


class Brief(Exception):
    def _render_traceback_(self) -> list[str]:  # IPython's hook
        if not in_build():  # Run All scrolls to the last cell as it ends, so this comes back after it
            display(Javascript("setTimeout(() => element.scrollIntoView({block: 'center'}), 1000)"))
        return [str(self)]


class Refused(Brief, ValueError):
    pass


class NotReady(Brief, RuntimeError):
    pass


def require(condition: object, message: str) -> None:
    """Refuse parameters or data that the analysis cannot work with."""
    if not condition:
        raise Refused(message)
