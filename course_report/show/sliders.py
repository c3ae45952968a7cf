"""A figure that sliders redraw in JupyterLab. Everywhere else it is a still, so it changes no result."""

import inspect
import traceback
from collections.abc import Callable, Iterable
from typing import Any

from IPython.display import publish_display_data

from ..protocol import KEY
from .captions import view_of
from .figures import figure, figure_of, publish, rendered, screen_width
from .markup import Markdown, as_html
from .running.output import in_build
from .tables import forms_of
from .wording import is_number, number

AT_DEFAULTS = "The sliders are at their defaults."


def explore(
    draw: Callable[..., Any],
    name: str,
    caption: str | Callable[..., str],
    below: Callable[..., str] | None = None,
    **choices: Iterable[Any],
) -> None:
    """One slider for each of `choices`, an argument of `draw`. The still uses the arguments' defaults.

    `caption` may be a function of the same arguments, and so may `below`, which gives HTML to follow it.
    """
    defaults = {key: default_of(draw, key) for key in choices}
    describe = caption if callable(caption) else lambda **_: caption
    if in_build():
        figure(draw(), name, describe(**defaults))
        if below:
            publish_display_data(forms_of(below(**defaults)))
        return
    import ipywidgets as widgets

    sliders = {key: slider(key, list(values), defaults[key]) for key, values in choices.items()}
    picture, words, extra = widgets.Image(format="png"), widgets.HTMLMath(), widgets.HTMLMath()
    for text in (words, extra):
        text.add_class("jp-RenderedHTMLCommon")  # JupyterLab's look for tables

    def redraw() -> tuple[Any, str]:
        chosen = {key: control.value for key, control in sliders.items()}
        drawing = draw(**chosen)
        png = rendered(figure_of(drawing), "png")
        with picture.hold_sync():
            picture.value, picture.width = png, screen_width(png)
        picture.layout.display = None
        sentence = Markdown("**Figure.** " + " ".join(describe(**chosen).split()))
        page = below(**chosen) if below else ""
        words.value, extra.value = f"<p>{as_html(sentence)}</p>", page
        return drawing, page

    def on_move(_: Any) -> None:
        try:
            redraw()
        except Exception as error:  # JupyterLab would send it to its log, which is closed
            picture.layout.display, extra.value = "none", ""
            message = as_html("".join(traceback.format_exception_only(error)))
            words.value = f'<pre style="color:var(--jp-error-color1)">{message}</pre>'

    for control in sliders.values():
        control.observe(on_move, "value")
    drawing, page = redraw()
    controls = widgets.VBox([*sliders.values(), picture])
    publish(drawing, name, f"{describe(**defaults)} {AT_DEFAULTS}", controls, words)
    if below:
        publish_display_data(forms_of(page) | view_of(extra), {KEY: {"still": True}})


def default_of(draw: Callable[..., Any], key: str) -> Any:
    parameter = inspect.signature(draw).parameters.get(key)
    if parameter is None or parameter.default is parameter.empty:
        raise ValueError(f"For a slider named {key}, the function needs an argument {key} with a default.")
    return parameter.default


def slider(key: str, values: list[Any], default: Any) -> Any:
    import ipywidgets as widgets

    if default not in values:  # such as 0.3 beside linspace's 0.30000000000000004
        values = sorted([*values, default]) if all(map(is_number, [*values, default])) else [default, *values]
    return widgets.SelectionSlider(
        options=[(number(value) if is_number(value) else str(value), value) for value in values],
        value=default,
        description=key.replace("_", " "),
        style={"description_width": "7em"},
        layout={"width": "32em"},
    )
