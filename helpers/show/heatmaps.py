"""A confusion matrix as a picture."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import seaborn

from course_report.show.figures import axes


def confusion_heatmap(
    matrix: np.ndarray, rows: Sequence[Any], columns: Sequence[Any], style: str = "d"
) -> Any:
    """Rows are predictions and columns true classes. Mistakes are shaded, and right answers bold."""
    ax = axes(height=0.55 + 0.22 * len(rows), width=4.4)
    mistakes = matrix * [[row != column for column in columns] for row in rows]
    labels = {"xticklabels": list(columns), "yticklabels": list(rows)}
    seaborn.heatmap(
        mistakes,
        annot=matrix,
        fmt=style,
        cmap=seaborn.light_palette("#F0A050", as_cmap=True),
        cbar=False,
        annot_kws={"color": "black"},
        linewidths=0.5,
        ax=ax,
        **labels,
    )
    for entry, (row, column) in zip(ax.texts, product(rows, columns), strict=True):
        entry.set_fontweight("bold" if row == column else "normal")
    ax.set(xlabel="true class", ylabel="predicted class")
    ax.tick_params(length=0, rotation=0)
    return ax
