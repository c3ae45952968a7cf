"""Word counts in CSE 151's format: pa3train.txt, pa3test.txt and pa3dictionary.txt."""

import zlib
from pathlib import Path

import numpy as np

from ..paths import built_in
from .dataset import Dataset
from .files import MAX_VALUES, DataError, blocks, files_in, numbered_lines, only_file
from .tables import LABEL_NAMES, read_table

BUILT_IN = built_in("newsgroups")
BUILT_IN_CHECKSUMS = "8834e595", 0x75FA47BB  # of the arrays, and of the words
MAX_COUNTS = MAX_VALUES // 2  # they load as float64, twice the size of a pixel


def load_newsgroups(path: str | Path | None = None) -> Dataset:
    """The three files in a folder (or beside a named one). With no test file, all rows are training rows."""
    folder = BUILT_IN if path is None else Path(path).expanduser()
    if not folder.exists():
        raise DataError(folder, "there is no such file or folder")
    folder = folder if folder.is_dir() else folder.parent
    files = files_in(folder)
    if not named(files, "pa3train") or not named(files, "pa3dict"):
        files += files_in(folder, "*/*")
    X, y = read_counts(only_file(named(files, "pa3train"), "training posts, pa3train.txt", folder))
    X_test, y_test = X[:0], y[:0]
    if tests := named(files, "pa3test"):
        X_test, y_test = read_counts(only_file(tests, "test posts", folder))
    if X_test.shape[1] != X.shape[1]:
        raise DataError(
            tests[0], f"its rows count {X_test.shape[1]} words, but the training rows {X.shape[1]}"
        )
    dictionary = only_file(named(files, "pa3dict"), "dictionary, pa3dictionary.txt", folder)
    words = np.array([line.strip() for _, line in numbered_lines(dictionary)], dtype=object)
    if len(words) != X.shape[1]:
        raise DataError(
            dictionary, f"the dictionary has {len(words)} words, but the posts count {X.shape[1]}"
        )
    source = "the rebuilt newsgroups set" if path is None else folder.resolve().name
    data = Dataset(X, y, X_test, y_test, source, built_in=path is None, vocabulary=words)
    if data.built_in and (data.checksum(), zlib.crc32(" ".join(words).encode())) != BUILT_IN_CHECKSUMS:
        raise DataError(folder, "the built-in files' checksums are wrong; reinstall the project")
    return data


def named(files: list[Path], start: str) -> list[Path]:
    return [file for file in files if file.name.lower().startswith(start)]


def read_counts(path: Path) -> tuple[np.ndarray, np.ndarray]:
    table = read_table(path, MAX_COUNTS)
    values = table.values
    if values.shape[1] < 2:
        raise DataError(path, "a row must be word counts and then a label", table.place(0))
    if "label" in table.header[:-1] and table.header[-1] not in LABEL_NAMES:
        raise DataError(
            path, "the label must be the last column", f"column {table.header.index('label') + 1}"
        )
    for rows in blocks(values):
        block = values[rows]
        valid = np.isfinite(block) & (block >= 0) & (block == np.round(block))
        valid[:, -1] = np.isin(block[:, -1], range(1, 7))
        if not valid.all():
            row, column = np.argwhere(~valid)[0]
            what = "a label from 1 to 6" if column == values.shape[1] - 1 else "a word count"
            place = f"{table.place(rows.start + row)}, column {column + 1}"
            raise DataError(path, f"{block[row, column]:g} is not {what}", place)
    return values[:, :-1].astype(float), values[:, -1].astype(np.int64)
