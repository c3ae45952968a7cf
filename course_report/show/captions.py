"""Captions for the screen. A kernel cannot know the order of the cells, so only the PDF numbers them."""

import html
from typing import Any

from IPython.display import publish_display_data

from ..protocol import KEY, WIDGET_VIEW
from .wording import fit_for_latex


def anchor(name: str) -> str:
    """What `[words](#name)` scrolls to."""
    return f'<a id="{html.escape(name)}"></a>'


def on_screen(source: str, live: Any = None) -> None:
    """Markdown that PDFs leave out. A widget, `live`, takes its place until the notebook is saved."""
    notes = {"screen_only": True, "still": True} if live else {"screen_only": True}
    publish_display_data({"text/markdown": fit_for_latex(source), **view_of(live)}, {KEY: notes})


def view_of(widget: Any) -> dict[str, Any]:
    return {WIDGET_VIEW: widget.get_view_spec()} if widget else {}
