"""The cells %%say and %%answer: Markdown as one would type it anywhere, with <<values>> filled in."""

from collections.abc import Callable

from IPython.core.magic import Magics, cell_magic, magics_class, no_var_expand

from . import text
from .fields import evaluating, filled
from .running.refusals import require


@magics_class
class Prose(Magics):
    @no_var_expand
    @cell_magic
    def say(self, line: str, cell: str) -> None:
        """Show Markdown with each <<expression:format>> filled in. `%%say if CONDITION` may show nothing."""
        self.display(text.say, line, cell)

    @no_var_expand
    @cell_magic
    def answer(self, line: str, cell: str) -> None:
        """The same as %%say, set off as an answer."""
        self.display(text.answer, line, cell)

    def display(self, show: Callable[..., None], line: str, cell: str) -> None:
        names = self.shell.user_ns  # type: ignore[union-attr]
        keyword, _, condition = line.strip().partition(" ")
        require(keyword in ("", "if"), "Start the text on the second line. The first may add only 'if ...'.")
        with evaluating(line.strip()):
            applies = not keyword or bool(eval(condition, names))
        notes = {"magic": " ".join([f"%%{show.__name__}", *line.split()]), "source": cell.strip()}
        if applies:
            # `say` unindents all lines but the first, which would flatten a list nested under that line.
            show("\n" + filled(cell, names), **notes)
        else:  # saving and exporting still need to know what ran
            text.markdown("", screen_only=True, **notes)
