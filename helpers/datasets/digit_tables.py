"""Digits in a table: which columns are the pixels, in what order, and which label is whose."""

import re
from collections import Counter

import numpy as np

from .digits import PIXELS, SIDE, Digits, digit_labels, unit_pixels
from .files import DataError, blocks
from .tables import LABEL_NAMES, Table

COLUMN_FIRST = re.compile(r"(?<![a-z])(x|c|col|column)[\W_]*#[\W_]*(y|r|row)[\W_]*#")
ROW_FIRST = re.compile(r"(?<![a-z])(y|r|row)[\W_]*#[\W_]*(x|c|col|column)[\W_]*#")


def form_of(name: str) -> str:
    return re.sub(r"\d+", "#", name)


def pixel_order(table: Table, columns: list[int]) -> list[int]:
    """Names such as pixel12, 3x14 or x14_y3 give the order, which sorting the columns may have changed."""
    names = [table.header[column] for column in columns] if table.header else [""]
    form = form_of(names[0])
    if "#" not in form or any(form_of(name) != form for name in names):
        return columns
    if len(set(names)) < len(names):
        raise DataError(table.path, f"several columns are headed {Counter(names).most_common(1)[0][0]!r}")
    places = [[int(number) for number in re.findall(r"\d+", name)] for name in names]
    backwards = [place[::-1] for place in places]
    if COLUMN_FIRST.search(form) or (backwards == sorted(backwards) and not ROW_FIRST.search(form)):
        places = backwards
    return [column for _, column in sorted(zip(places, columns, strict=True))]


def pixels_of(table: Table, other_column: int | None = None) -> np.ndarray:
    """The pixels, packed over the table's own values, since a copy would double the memory."""
    values = table.values
    order = np.array(
        pixel_order(table, [column for column in range(values.shape[1]) if column != other_column])
    )
    X = values.reshape(-1)[: len(values) * PIXELS].reshape(-1, PIXELS)
    for rows in blocks(X):
        X[rows] = values[rows].take(order, axis=1)
    return unit_pixels(table.path, X, table.place)


def is_centred(pixels: np.ndarray) -> bool:
    """Whether the ink's mean column is 14, where MNIST puts it. Reading one cell off moves it by one."""
    ink = np.nansum(pixels[:10_000], axis=0, dtype=float).reshape(SIDE, SIDE).sum(axis=0)
    return bool(ink.sum() > 0 and abs(ink @ np.arange(SIDE) / ink.sum() - SIDE / 2) < 0.5)


def label_column(table: Table) -> tuple[int, str]:
    """The label's column, with a note if neither a heading nor a blank corner of the images shows it."""
    named = [column for column, name in enumerate(table.header) if name in LABEL_NAMES]
    if len(named) > 1:
        raise DataError(table.path, "several columns could be the label; keep one")
    forms = Counter(map(form_of, table.header))
    odd = [column for column, name in enumerate(table.header) if forms[form_of(name)] != PIXELS]
    if named or len(odd) == 1:
        return (named or odd)[0], ""
    first, last = np.nan_to_num(table.values[:, [0, -1]].T)
    if first.any() != last.any():
        return 0 if first.any() else PIXELS, ""
    if first.any():  # ink in a corner too: the labels are the end that holds many different digits
        is_first, is_last = (np.isin(end, range(10)).all() and end.mean() > 1 for end in (first, last))
    else:  # every digit is a 0
        is_first, is_last = is_centred(table.values[:, 1:]), is_centred(table.values[:, :-1])
    if is_first == is_last:
        raise DataError(table.path, "the label could be the first column or the last; head it with 'label'")
    column, end = (0, "first") if is_first else (PIXELS, "last")
    return column, f"No heading in {table.path.name} names the label, so its {end} column is taken."


def labelled_digits(table: Table) -> Digits:
    rows, width = table.values.shape
    if width != PIXELS + 1:
        raise DataError(
            table.path, f"a row must be {PIXELS} pixels and a label, not {width} values", table.place(0)
        )
    column, note = label_column(table)
    y = digit_labels(table.path, table.values[:, column], rows, table.place)
    return Digits(pixels_of(table, column), y, note)


def labels_of(labels: Table, images: Table | None, count: int) -> np.ndarray:
    """The labels of a file of their own, in the images' order."""
    # pandas heads one unnamed column "0", which only the images' own header tells from a label.
    is_headed_0 = images and images.header[:2] == ["0", "1"] and len(labels.values) == count + 1
    if is_headed_0 and not labels.header and labels.values[0, 0] == 0:
        labels = labels._replace(values=labels.values[1:], lines=labels.lines[1:])
    y = digit_labels(labels.path, labels.values, count, labels.place)
    rows = {name: row for row, name in enumerate(labels.ids)}
    wanted = images.ids if images else []
    if not wanted and labels.ids_are_named:
        wanted = [str(row + int("0" not in rows)) for row in range(count)]
    if not labels.ids or wanted == labels.ids:
        return y
    if images and images.ids_are_named and labels.ids_are_named:
        for row, name in enumerate(wanted):
            if name not in rows:
                raise DataError(
                    images.path, f"the id {name!r} is not in {labels.path.name}", images.place(row)
                )
        if len(set(wanted)) < count:
            raise DataError(images.path, f"the id {Counter(wanted).most_common(1)[0][0]!r} comes twice")
        return y[[rows[name] for name in wanted]]
    if set(wanted) == set(rows):
        cause = "its rows are numbered in another order than the images; give both files a column headed 'id'"
        raise DataError(labels.path, cause)
    return y


def numbered(table: Table, width: int) -> Table:
    """The table without its first column, if that is one too many and counts the rows from 0 or 1."""
    first = table.values[:, 0]
    counts = len(first) > 1 and first[0] in (0, 1) and (np.diff(first) == 1).all()
    if table.values.shape[1] != width + 1 or not counts or LABEL_NAMES.intersection(table.header[:1]):
        return table
    ids = table.ids or [f"{number:.0f}" for number in first]
    return table._replace(values=table.values[:, 1:], header=table.header[1:], ids=ids)
