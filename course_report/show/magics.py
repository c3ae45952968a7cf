"""The cells %%say and %%answer: Markdown as one would type it anywhere, with <<values>> filled in."""

from typing import Any

from IPython.core.magic import Magics, cell_magic, magics_class, no_var_expand

from . import text
from .fields import filled


@magics_class
class Prose(Magics):
    @no_var_expand
    @cell_magic
    def say(self, line: str, cell: str) -> None:
        """Show Markdown with each <<expression:format>> filled in. `%%say if CONDITION` may show nothing."""
        if self.wanted(line):
            text.say(self.prose(cell), source=cell.strip())

    @no_var_expand
    @cell_magic
    def answer(self, line: str, cell: str) -> None:
        """The same as %%say, set off as an answer."""
        if self.wanted(line):
            text.answer(self.prose(cell), source=cell.strip())

    @property
    def names(self) -> dict[str, Any]:
        return self.shell.user_ns  # type: ignore[union-attr]

    def prose(self, cell: str) -> str:
        # `say` unindents all lines but the first, which would flatten a list nested under that line.
        return "\n" + filled(cell, self.names)

    def wanted(self, line: str) -> bool:
        keyword, _, condition = line.strip().partition(" ")
        if keyword not in ("", "if"):
            raise ValueError("Start the text on the second line. The first may add only 'if CONDITION'.")
        return not keyword or bool(eval(condition, self.names))
