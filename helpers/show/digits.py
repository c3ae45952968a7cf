"""Pictures of digits, and of what the feature transformers make of one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection

from course_report.show.figures import PAGE_WIDTH, axes


def image_rows(rows: dict[str, Any], titles: Sequence[Any] = (), signed: str = "") -> Any:
    """Labelled rows of 28 × 28 images, clipped to [0, 1], or on a centred scale that `signed` names."""
    columns = max(len(images) for images in rows.values())
    tiles = np.zeros((len(rows), 30, columns, 30))
    for r, images in enumerate(rows.values()):
        tiles[r, 1:-1, : len(images), 1:-1] = np.reshape(images, (-1, 28, 28)).transpose(1, 0, 2)
    side = min(0.75, (PAGE_WIDTH - 0.8) / columns)
    ax = axes(height=len(rows) * side + 0.15 + 0.2 * bool(len(titles)) + 0.6 * bool(signed))
    limit = np.percentile(np.abs(tiles), 99) or 1  # extreme weights would wash out the rest
    scale = (
        {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}
        if signed
        else {"cmap": "Greys", "vmin": 0, "vmax": 1}
    )
    image = ax.imshow(tiles.reshape(30 * len(rows), -1), interpolation="none", **scale)
    ax.set_xticks(14.5 + 30 * np.arange(len(titles)), map(str, titles))
    ax.set_yticks(14.5 + 30 * np.arange(len(rows)), list(rows))
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    if signed:
        ends = "both" if np.abs(tiles).max() > limit else "neither"  # arrows mean that some are clipped
        ax.figure.colorbar(image, location="bottom", shrink=0.5, aspect=35, extend=ends, label=signed)
    return ax


def feature_stages(image: Any, deskewed: Any, histograms: Any) -> Any:
    """One digit at each stage. `histograms` has the shape (grid, grid, directions)."""
    panels = axes(3, height=1.8, width=5)
    for ax, pixels in zip(panels, (image, deskewed), strict=False):
        ax.imshow(pixels.reshape(28, 28), cmap="Greys")
        ax.autoscale(False)
        row, column = np.indices((28, 28)).reshape(2, -1)
        slant = np.polyfit(row, column, 1, w=np.sqrt(pixels.ravel()))
        ax.plot(np.polyval(slant, [0, 27]), [0, 27], "--", color="C1")
    row, column, direction = np.indices(histograms.shape).reshape(3, -1)
    angle, length = 2 * np.pi * direction / histograms.shape[2], 0.6 * histograms.ravel() / histograms.max()
    ends = [[column, row], [column + length * np.cos(angle), row + length * np.sin(angle)]]
    panels[2].add_collection(LineCollection(np.transpose(ends, (2, 0, 1)).tolist(), linewidths=0.7))
    panels[2].set(xlim=(-0.5, len(histograms) - 0.5), ylim=(len(histograms) - 0.5, -0.5))
    stages = {"pixels": image, "deskewed": deskewed, "histograms": histograms}
    for ax, (title, values) in zip(panels, stages.items(), strict=True):
        ax.set(title=title, xlabel=f"{values.size:,} numbers", xticks=[], yticks=[], box_aspect=1)
        ax.spines[:].set(visible=True, color="0.7")
    return panels
