"""Captioned vector figures in one colour-blind-safe style, drawn at the size they are printed."""

import io
from base64 import b64encode
from typing import Any

import matplotlib as mpl
import numpy as np
from IPython.display import publish_display_data
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

from ..protocol import KEY
from .captions import anchor, on_screen, view_of
from .running.output import in_build

PAGE_WIDTH = 6.2  # inches
DPI, CSS_PIXELS_PER_INCH = 144, 96
OKABE_ITO = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
FURTHER_COLOURS = ["#332288", "#882255", "#999933", "#663300", "#AA33EE", "#66DD88", "#FFAABB", "#004D40"]
UNSTAMPED = {"png": ["Software"], "svg": ["Date", "Creator"], "pdf": ["CreationDate", "Creator", "Producer"]}
mpl.rcParams.update(
    {
        "axes.formatter.limits": (-6, 10),  # the powers of ten between which ticks are written in full
        "axes.formatter.useoffset": False,
        "axes.prop_cycle": cycler(color=OKABE_ITO + FURTHER_COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10,
        "font.family": ["STIXGeneral", "DejaVu Sans"],  # the second has the superscripts
        "font.size": 10,
        "mathtext.fontset": "stix",
        "legend.fontsize": 9,
        "legend.frameon": False,
        "lines.linewidth": 1.4,
        "lines.markersize": 4,
        "svg.hashsalt": "course-report",  # the same figure gives the same file
    }
)


def axes(
    columns: int = 1, rows: int = 1, height: float = 2.5, width: float = PAGE_WIDTH, **options: Any
) -> Any:
    return Figure((width, height), layout="constrained").subplots(rows, columns, **options)


def figure_of(drawing: Any) -> Figure:
    """`drawing` is a figure, any of its axes, or something else with a `figure`, such as seaborn's grids."""
    whole = np.ravel(drawing)[0].figure.figure
    if whole.canvas.manager:  # pyplot made it, and would show it again at the end of the cell
        from matplotlib import pyplot

        pyplot.close(whole)
    return whole


def rendered(whole: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    # Without a layout engine, labels may lie outside the figure's edge.
    trim = None if whole.get_layout_engine() else "tight"
    unstamped = dict.fromkeys(UNSTAMPED[kind])
    whole.savefig(file, format=kind, dpi=DPI, facecolor="white", bbox_inches=trim, metadata=unstamped)
    return file.getvalue()


def figure(drawing: Any, name: str, caption: str) -> None:
    """Show a figure with a caption. `[words](#name)` refers to it."""
    publish(drawing, name, caption)


def publish(drawing: Any, name: str, caption: str, live: Any = None, live_caption: Any = None) -> None:
    """The PDF takes the SVG. Jupyter draws only the PNG until a notebook is trusted."""
    whole, caption = figure_of(drawing), " ".join(caption.split())
    png = rendered(whole, "png")
    images = {"image/svg+xml": rendered(whole, "svg").decode(), "image/png": b64encode(png).decode()}
    if not in_build():  # or nbconvert's LaTeX route stops unless it has Inkscape to convert the SVG
        images["application/pdf"] = b64encode(rendered(whole, "pdf")).decode()
    notes = {"name": name, "caption": caption} | ({"still": True} if live else {})
    on_screen(anchor(name))
    publish_display_data(images | view_of(live), {KEY: notes, "image/png": {"width": screen_width(png)}})
    on_screen(f"**Figure.** {caption}", live_caption)


def screen_width(png: bytes) -> int:
    return round(Image.open(io.BytesIO(png)).width * CSS_PIXELS_PER_INCH / DPI)
