"""What a notebook shows: sentences, tables, figures, checked derivations and sliders."""

from ..lazy import lazy_names
from ..report.escaping import plain

_MODULES = {
    "text": ["answer", "headline", "joined", "plural", "say", "table", "vector"],
    "rates": ["accuracy", "difference", "interval", "percent", "spread"],
    "running": ["as_list", "describe_data", "keep", "progress", "recall"],
    "figures": ["axes", "confusion_heatmap", "figure"],
    "digits": ["feature_stages", "image_rows"],
    "traces": ["convention_table", "plot_line", "plot_points", "plot_step", "trace_table", "verdict"],
    "sliders": ["explore"],
    "algebra": ["Algebra"],
}
MODULE_OF, __getattr__ = lazy_names(__name__, _MODULES)
__all__ = ["plain", *MODULE_OF]


def __dir__() -> list[str]:
    return __all__
