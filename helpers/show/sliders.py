"""A figure that sliders redraw in JupyterLab. Everywhere else it is a still, so it changes no result."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from ..paths import in_build
from .figures import as_svg, figure


def explore(draw: Callable[..., Any], name: str, caption: str, **choices: Iterable[Any]) -> None:
    """One slider for each of `choices`, an argument of `draw`. The still uses the arguments' defaults."""
    still = draw()
    if in_build():
        figure(still, name, caption)
        return
    import ipywidgets as widgets

    defaults = inspect.signature(draw).parameters
    sliders = {
        key: widgets.SelectionSlider(
            options=[(f"{value:.3g}" if isinstance(value, float) else str(value), value) for value in values],
            value=defaults[key].default,
            description=key.replace("_", " "),
            style={"description_width": "7em"},
            layout={"width": "32em"},
        )
        for key, values in choices.items()
    }
    picture = widgets.Image(value=as_svg(still).encode(), format="svg+xml", layout={"max_width": "46em"})

    def redraw(_: Any) -> None:
        picture.value = as_svg(draw(**{key: slider.value for key, slider in sliders.items()})).encode()

    for slider in sliders.values():
        slider.observe(redraw, "value")
    figure(still, name, caption, live=widgets.VBox([*sliders.values(), picture])._repr_mimebundle_())
