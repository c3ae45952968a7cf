"""A table of numbers from text, however a spreadsheet or a script saved it."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from .files import DataError, check_size, numbered_lines

SEPARATORS = ";\t|,"
INDEX_NAMES = ("", "unnamed: 0", "id", "index")


@dataclass
class Table:
    path: Path
    values: np.ndarray
    lines: np.ndarray  # of each row, in the file
    header: list[str]  # in lower case; empty if there is none

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}"


def is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return text.isascii() and "_" not in text  # Python's float takes more than numpy's parser does


def separator_of(line: str) -> str | None:
    return next((separator for separator in SEPARATORS if separator in line), None)


def fields(line: str, separator: str | None) -> list[str]:
    cells = next(csv.reader([line], delimiter=separator)) if separator else line.split()
    return [cell.strip().strip('"') for cell in cells]


def is_data(line: str) -> bool:
    """Mostly numbers, and not the 0, 1, 2, ... with which pandas heads unnamed columns."""
    cells = re.findall(rf'[^{SEPARATORS}\s"]+', line)  # any separator, so a damaged row is no title
    numbers = [cell for cell in cells if is_number(cell)]
    counting = len(numbers) > 20 and numbers in ([str(i + s) for i in range(len(numbers))] for s in (0, 1))
    return 3 * len(numbers) > 2 * len(cells) and not counting


def filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in numbered_lines(path):
        if line.strip(SEPARATORS + ' "\n\xa0') and not line.isspace():
            yield number, line.rstrip(SEPARATORS + " \n").lstrip(" ")


def parse_rows(path: Path, rows: list[tuple[int, str]], separator: str | None, width: int) -> np.ndarray:
    texts = [line for _, line in rows]
    for dtype in (np.int32, np.float32):  # whole numbers parse several times faster
        with suppress(ValueError):
            values = np.loadtxt(texts, dtype, None, separator, quotechar='"', ndmin=2)
            if values.shape == (len(rows), width):
                return values.astype(np.float32)
    for number, line in rows:
        cells = fields(line, separator)
        if len(cells) != width:
            cause = f"the row has {len(cells)} values where the first has {width}, so it is ragged or cut off"
            raise DataError(path, cause, f"line {number}")
        for column, cell in enumerate(cells, start=1):
            if not is_number(cell) or "," in cell:
                raise DataError(path, f"{cell[:20]!r} is not a number", f"line {number}, column {column}")
    raise DataError(path, "a quotation mark is out of place", f"lines {rows[0][0]} to {rows[-1][0]}")


def read_table(path: Path, decimal_comma: bool = False) -> Table:
    """Skips titles above the data, empty rows, and a column of row numbers that the header marks."""
    lines, above = filled_lines(path), []
    try:
        for first in lines:
            if is_data(first[1]):
                break
            above.append(first)
            if len(above) > 100:
                raise DataError(path, "its first 100 lines hold no row of numbers")
        else:
            raise DataError(path, "the file holds no row of numbers")
        separator = separator_of(first[1])
        width = len(fields(first[1], separator))
        rows, parsed, numbers = chain([first], lines), bytearray(), []
        if decimal_comma and separator != ",":
            rows = chain((number, line.replace(",", ".")) for number, line in rows)
        while block := list(islice(rows, 500)):
            numbers += [number for number, _ in block]
            check_size(path, len(numbers), width)
            parsed += parse_rows(path, block, separator, width).tobytes()
        header = fields(above[-1][1].lstrip("# ").lower(), separator) if above else []
    except csv.Error as error:
        raise DataError(path, f"this is not a table of numbers ({error})") from None
    values = np.frombuffer(parsed, np.float32).reshape(-1, width)
    table = Table(path, values, np.array(numbers), header if len(header) == width else [])
    if width > 1 and table.header and table.header[0] in INDEX_NAMES:
        table.values, table.header = table.values[:, 1:], table.header[1:]
    return table
