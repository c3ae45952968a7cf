"""Any DataFrame as a table: in HTML, and in Markdown for the exporters that go through LaTeX."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import groupby
from numbers import Integral
from typing import TYPE_CHECKING, Any

from .columns import Format, as_texts
from .markup import Markdown, as_html
from .pipe_tables import pipe_table
from .running.refusals import Refused

if TYPE_CHECKING:
    import pandas as pd

MAX_CELLS = 200_000
SHADE, RULE = "background-color:rgba(230,159,0,0.18)", "border-top:1px solid #999999"


class Table(str):
    """A table's HTML."""

    markdown: str


def forms_of(page: str) -> dict[str, str]:
    """An output's data. Of other HTML than ours, LaTeX prints the words."""
    return {"text/html": page, "text/markdown": page.markdown if isinstance(page, Table) else page}


def html_table(
    rows: Any,
    formats: Format | Mapping[Any, Format] = "",
    markdown: bool = False,
    shaded: Collection[int] = (),
    ruled: Collection[int] = (),
) -> Table:
    """`rows` is a DataFrame, or what makes one. Strings are shown as they are unless `markdown` is set.

    `formats` is a format such as ".2%" or a function, for all columns or by column. The rows in `shaded`
    are tinted, and those in `ruled` get a line above; each is a mask, or a list of positions.
    """
    import pandas as pd  # here, so that a notebook without tables does not wait for it

    frame = rows.to_frame("") if isinstance(rows, pd.Series) and rows.name is None else pd.DataFrame(rows)
    if frame.size > MAX_CELLS:
        raise Refused(f"A table may have {MAX_CELLS:,} cells, not {frame.size:,}. Show its head().")
    if isinstance(formats, Mapping) and (unknown := [key for key in formats if key not in frame.columns]):
        raise Refused(f"formats names {unknown[0]!r}, which is not a column.")

    def cell(tag: str, text: str, side: str, span: int = 1) -> str:
        content = as_html(Markdown(text) if markdown else text)
        width = f' colspan="{span}"' if span > 1 else ""
        return f'<{tag}{width} style="text-align:{side}">{content}</{tag}>'

    # A groupby's classes 0, 1, 2 are not a RangeIndex. A dictionary's keys may be, so a Series keeps its own.
    is_numbering = frame.index.identical(pd.RangeIndex(len(frame))) and not isinstance(rows, pd.Series)
    labels = [] if is_numbering else levels_of(frame.index)
    texts, sides = [], []
    for key, column in frame.items():
        texts.append(as_texts(column, formats.get(key, "") if isinstance(formats, Mapping) else formats))
        sides.append("right" if all(map(starts_like_a_number, texts[-1])) else "left")
    body = [[cell("th", text, "left") for text in level] for level in labels]
    body += [[cell("td", text, side) for text in column] for column, side in zip(texts, sides, strict=True)]

    head = []
    for depth, level in enumerate(levels_of(frame.columns), start=1):
        is_last, title = depth == frame.columns.nlevels, frame.columns.names[depth - 1]
        corner = [name if is_last else None for name in frame.index.names][: len(labels)]
        if corner and title is not None:
            corner[-1] = title if corner[-1] is None else f"{corner[-1]} / {title}"
        cells = [cell("th", "" if name is None else str(name), "left") for name in corner]
        groups = range(len(level)) if is_last else [key[:depth] for key in frame.columns]
        for _, group in groupby(range(len(level)), key=groups.__getitem__):
            first, *others = group
            cells.append(cell("th", level[first], sides[first] if is_last else "center", 1 + len(others)))
        head.append(f"<tr>{''.join(cells)}</tr>")

    lines, marked = [], {SHADE: positions("shaded", shaded, frame), RULE: positions("ruled", ruled, frame)}
    for position, cells_of_row in enumerate(zip(*body, strict=True)):
        styles = [style for style, where in marked.items() if position in where]
        opening = f'<tr style="{";".join(styles)}">' if styles else "<tr>"
        lines.append(f"{opening}{''.join(cells_of_row)}</tr>")
    table = Table("\n".join(["<table><thead>", *head, "</thead><tbody>", *lines, "</tbody></table>"]))

    titles = [["" if name is None else str(name)] for name in frame.index.names][: len(labels)]
    titles += map(list, zip(*levels_of(frame.columns), strict=True))
    table.markdown = pipe_table(
        titles, labels + texts, ["left"] * len(labels) + sides, marked[SHADE], markdown
    )
    return table


def positions(option: str, chosen: Collection[int], frame: pd.DataFrame) -> set[int]:
    import pandas as pd

    numbers = pd.Series(range(len(frame)), frame.index)
    with suppress(LookupError, TypeError, ValueError, pd.errors.IndexingError):
        chosen = chosen if isinstance(chosen, pd.Series | pd.Index) else list(chosen)
        if isinstance(chosen, pd.Series) and chosen.dtype.kind == "b":
            return set(numbers.loc[chosen])
        if pd.api.types.infer_dtype(list(chosen)) == "boolean" or are_positions(chosen, frame):
            return set(numbers.iloc[list(chosen)])
    raise Refused(
        f"{option} takes True or False for each of the {len(frame):,} rows, or positions counted from 0. "
        "For zeros and ones use .astype(bool), and for labels .index.isin(labels)."
    )


def are_positions(chosen: Collection[int], frame: pd.DataFrame) -> bool:
    """False for whole numbers that may well be labels, or a mask of zeros and ones."""
    import pandas as pd

    every_row = list(range(len(frame)))
    if isinstance(chosen, pd.Index) and list(frame.index) != every_row:
        return False
    if len(chosen) == len(frame) and set(chosen) <= {0, 1}:
        return list(chosen) == every_row and not isinstance(chosen, pd.Series)
    return all(isinstance(item, Integral) for item in chosen)


def levels_of(index: pd.Index) -> list[list[str]]:
    return [as_texts(index.get_level_values(depth)) for depth in range(index.nlevels)]


def starts_like_a_number(text: str) -> bool:
    return text.lstrip("$*+-−")[:1] in "0123456789—∞"
