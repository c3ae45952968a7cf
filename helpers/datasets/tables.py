"""A table of numbers from text, however a spreadsheet or a script saved it."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .files import BLOCK_ROWS, MAX_LINE_LENGTH, MAX_VALUES, DataError, check_size, numbered_lines

SEPARATORS = ";\t|,"
LABEL_NAMES = {"label", "labels", "class", "digit", "target", "y"}
ID_NAME = re.compile(r"((image|img|row|sample)[ _.]?)?id|file_?name")
ROW_NUMBER_NAME = re.compile(r"|unnamed: 0(\.\d)?|index")
NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)", re.ASCII | re.IGNORECASE)
MANY_CELLS, MAX_TITLES = 20, 100
Line = tuple[int, str]


class Table(NamedTuple):
    path: Path
    values: np.ndarray
    lines: list[int]  # of each row, in the file
    header: list[str]  # in lower case; empty if there is none
    ids: list[str]  # of each row, from a column that is not among the values; empty if there is none
    ids_are_named: bool  # by a heading such as id, where mere row numbers have none

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}"


def separator_of(line: str) -> str | None:
    return next((separator for separator in SEPARATORS if separator in line), None)


def fields(line: str, separator: str | None) -> list[str]:
    cells: Any = np.loadtxt([line], object, None, separator, quotechar='"', ndmin=1) if line else []
    return [cell.strip().strip('"') for cell in cells]


def is_data(line: str) -> bool:
    """Whether a line is a row of values, however damaged, and so neither a title nor a header."""
    cells = re.findall(rf'[^{SEPARATORS}\s"]+', line)
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
    # pandas heads unnamed columns 0, 1, 2, ..., and its row numbers with a blank.
    counting = any(set(numbers) == {str(i + start) for i in range(len(numbers))} for start in (0, 1))
    if numbers and counting and (len(numbers) > MANY_CELLS or line[0] in SEPARATORS):
        return False
    names = fields(line.lower(), separator_of(line))
    repetitive = len(names) > max(MANY_CELLS, 2 * len(set(names))) and not LABEL_NAMES & set(names)
    return repetitive or 3 * len(numbers) > 2 * len(cells)


def find_data(path: Path) -> tuple[str, Line, Iterator[Line]]:
    """The line above the first row of values, that row, and the rest."""
    trimmed = ((number, line.rstrip(SEPARATORS + " \n").lstrip(" ")) for number, line in numbered_lines(path))
    lines, above = (line for line in trimmed if line[1].strip(SEPARATORS + ' "\xa0')), ""
    for number, line in islice(lines, MAX_TITLES + 1):
        names = fields(above, separator_of(above))
        # In a file of labels, an id such as img_7.png is half of the row.
        if is_data(line) or (1 < len(names) <= 3 and any(map(ID_NAME.fullmatch, names))):
            return above, (number, line), lines
        above = line.lstrip("# ").lower()
    raise DataError(path, f"no row of numbers is in its first {MAX_TITLES} lines")


def parse_rows(path: Path, rows: list[Line], separator: str | None, width: int, skipped: list[int]) -> Any:
    unread: Any = dict.fromkeys(skipped, len)  # unlike usecols, a converter leaves ragged rows an error
    for dtype in (np.int32, np.float32):  # whole numbers parse several times faster
        # Before 2.3, numpy cuts a fraction down to a whole number, and only warns.
        with suppress(ValueError), warnings.catch_warnings(action="error", category=DeprecationWarning):
            values = np.loadtxt(
                [row[1] for row in rows], dtype, None, separator, unread, quotechar='"', ndmin=2
            )
            if values.shape == (len(rows), width):
                return np.delete(values, skipped, axis=1).astype(np.float32)
    for number, line in rows:
        cells = fields(line, separator)
        if len(cells) != width:
            cause = f"the row has {len(cells)} values where the first has {width}, so it is ragged or cut off"
            raise DataError(path, cause, f"line {number}")
        for column, cell in enumerate(cells):
            if column not in skipped and not NUMBER.fullmatch(cell):
                raise DataError(path, f"{cell[:20]!r} is not a number", f"line {number}, column {column + 1}")
    raise DataError(path, "a quotation mark is out of place", f"lines {rows[0][0]} to {rows[-1][0]}")


def header_of(path: Path, names: list[str], first: Line, width: int) -> list[str]:
    """The names above the first row if they head its columns; a few others are a title."""
    has_row_names = first[1].startswith('"') or (width > 2 and LABEL_NAMES & set(names))
    if names and len(names) == width - 1 and has_row_names:
        return ["", *names]  # R gives its row names no heading
    if len(names) != width and abs(len(names) - width) < MANY_CELLS < len(names):
        raise DataError(path, f"the row has {width} values under {len(names)} headings", f"line {first[0]}")
    return names if len(names) == width else []


def id_columns(header: list[str]) -> list[int]:
    """The columns at either end that identify rows. One with a name such as id comes first."""
    ends = [column for column in range(len(header)) if column < 3 or column == len(header) - 1]
    found = [
        column for name in (ID_NAME, ROW_NUMBER_NAME) for column in ends if name.fullmatch(header[column])
    ]
    return found if len(found) < len(header) else []


def read_table(path: Path, limit: int = MAX_VALUES, decimal_comma: bool = False) -> Table:
    """Skips titles above the data and empty rows, and sets aside the ids that the header marks."""
    above, first, lines = find_data(path)
    separator = separator_of(first[1])
    width = len(fields(first[1], separator))
    header = header_of(path, fields(above, separator), first, width)
    skipped = id_columns(header)
    rows, parsed, numbers, ids = chain([first], lines), bytearray(), [], []
    if decimal_comma and separator != ",":
        rows = chain((number, line.replace(",", ".")) for number, line in rows)
    while block := list(islice(rows, min(BLOCK_ROWS, MAX_LINE_LENGTH // width))):
        numbers += [number for number, _ in block]
        check_size(path, len(numbers), width - len(skipped), limit)
        parsed += parse_rows(path, block, separator, width, skipped).tobytes()
        if skipped:
            texts = [line for _, line in block]
            cells = np.loadtxt(texts, object, None, separator, usecols=skipped[0], quotechar='"', ndmin=1)
            ids += [cell.strip() for cell in cells]
    named = bool(skipped and ID_NAME.fullmatch(header[skipped[0]]))
    header = [name for column, name in enumerate(header) if column not in skipped]
    return Table(
        path, np.frombuffer(parsed, np.float32).reshape(len(numbers), -1), numbers, header, ids, named
    )
