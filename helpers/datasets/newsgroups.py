"""Word counts in CSE 151's format: pa3train.txt, pa3test.txt and pa3dictionary.txt."""

from pathlib import Path

import numpy as np

from ..paths import PROJECT
from .dataset import Dataset
from .files import DataError, files_in, numbered_lines, only_file, verify_checksums
from .tables import read_table

BUILT_IN = PROJECT / "data" / "newsgroups"


def load_newsgroups(path: str | Path | None = None) -> Dataset:
    """The three files in a folder (or beside a named one). With no test file, all rows are training rows."""
    folder = BUILT_IN if path is None else Path(path).expanduser()
    if not folder.exists():
        raise DataError(folder, "there is no such file or folder")
    folder = folder if folder.is_dir() else folder.parent
    if path is None:
        verify_checksums(folder)
    train, test, dictionary = (
        [file for file in files_in(folder) if file.name.lower().startswith(f"pa3{role}")]
        for role in ("train", "test", "dict")
    )
    X, y = read_counts(only_file(train, "training posts, pa3train.txt", folder))
    X_test, y_test = read_counts(only_file(test, "test posts", folder)) if test else (X[:0], y[:0])
    if X_test.shape[1] != X.shape[1]:
        raise DataError(
            test[0], f"its rows count {X_test.shape[1]} words, but the training rows {X.shape[1]}"
        )
    words = read_words(only_file(dictionary, "dictionary, pa3dictionary.txt", folder), X.shape[1])
    source = "the rebuilt newsgroups set" if path is None else folder.resolve().name
    return Dataset(X, y, X_test, y_test, source, built_in=path is None, vocabulary=words)


def read_counts(path: Path) -> tuple[np.ndarray, np.ndarray]:
    table = read_table(path)
    values = table.values
    if values.shape[1] < 2:
        raise DataError(path, "a row must be word counts and then a label", table.place(0))
    valid = np.isfinite(values) & (values >= 0) & (values == np.round(values))
    valid[:, -1] = np.isin(values[:, -1], range(1, 7))
    if not valid.all():
        row, column = np.argwhere(~valid)[0]
        what = "a label from 1 to 6" if column == values.shape[1] - 1 else "a word count"
        raise DataError(
            path, f"{values[row, column]:g} is not {what}", f"{table.place(row)}, column {column + 1}"
        )
    return values[:, :-1].astype(float), values[:, -1].astype(np.int64)


def read_words(path: Path, expected: int) -> np.ndarray:
    words = [line.strip() for _, line in numbered_lines(path) if not line.isspace()]
    if len(words) != expected:
        raise DataError(path, f"the dictionary has {len(words)} words, but the posts count {expected}")
    return np.array(words, dtype=object)
