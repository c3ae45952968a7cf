"""Loading MNIST, or a user's digits from a file or a folder."""

import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..paths import built_in
from .dataset import Dataset
from .digit_files import IDX_START, OTHER_FILE, first_bytes, holds_labels, image_files, partners
from .digit_formats import read_idx, read_jsonl, read_keras
from .digit_tables import labelled_digits, labels_of, numbered, pixels_of
from .digits import PIXELS, SIDE, Digits, digit_labels, unit_pixels
from .files import DataError, blocks, only_file
from .tables import LABEL_NAMES, read_table

BUILT_IN = built_in("mnist")
BUILT_IN_CHECKSUM = "8f7a2671"
MNIST_SIZES, MNIST_BYTES_CHECKSUM = (60_000, 10_000), 0x8099D32A


class NoLabelsError(DataError):
    pass


def load_mnist(path: str | Path | None = None, transposed: bool = False) -> Dataset:
    """Rows of 784 pixels in [0, 1]. A source with no split is all training rows. See docs/your-data.md.

    `transposed` says that the file stores each image column by column, as EMNIST and MATLAB do.
    """
    if transposed not in (True, False):
        raise ValueError(f"transposed must be True or False, not {transposed!r}.")
    data = load_built_in() if path is None else load_supplied(Path(path).expanduser())
    if transposed:
        for X in (data.X_train, data.X_test):
            for rows in blocks(X):
                X[rows] = X[rows].reshape(-1, SIDE, SIDE).mT.reshape(-1, PIXELS)
        data = replace(data, is_mnist=False, note=f"{data.note} Each image is transposed, as asked.".strip())
    if path is not None and is_mnist(data):
        data = replace(data, is_mnist=True, source=f"MNIST, from {data.source}")
    return data


def load_built_in() -> Dataset:
    (train,), (test,) = (read_file(BUILT_IN / f"{part}-images-idx3-ubyte.gz") for part in ("train", "t10k"))
    data = Dataset(train.X, train.y, test.X, test.y, "MNIST", built_in=True, is_mnist=True)
    if data.checksum() != BUILT_IN_CHECKSUM:
        raise DataError(BUILT_IN, "the built-in files' checksums are wrong; reinstall the project")
    return data


def load_supplied(path: Path) -> Dataset:
    parts = read_folder(path) if path.is_dir() else read_file(path)
    if not parts or not len(parts[0].y):
        raise DataError(path, "there are no images")
    train, test = [*parts, no_digits()][:2]
    return Dataset(
        train.X, train.y, test.X, test.y, path.resolve().name, note=f"{train.note} {test.note}".strip()
    )


def no_digits(note: str = "") -> Digits:
    return Digits(np.zeros((0, PIXELS), np.float32), np.zeros(0, np.int64), note)


def is_mnist(data: Dataset) -> bool:
    """Compared as bytes, since a text file may have rounded the fractions."""
    if (len(data.y_train), len(data.y_test)) != MNIST_SIZES:
        return False
    checksum = zlib.crc32(np.concatenate([data.y_train, data.y_test]).astype(np.uint8).data)
    for X in (data.X_train, data.X_test):
        for rows in blocks(X):
            checksum = zlib.crc32((X[rows] * 255 + 0.5).astype(np.uint8).data, checksum)
    return checksum == MNIST_BYTES_CHECKSUM


def read_file(path: Path) -> list[Digits]:
    """Its folder is searched only if the file is half of a pair."""
    start = first_bytes(path).lstrip()
    if start.startswith(b"PK"):
        return read_keras(path)
    if start.startswith((b"{", b"[")) or ".json" in path.name.lower():
        return read_jsonl(path)
    if other := OTHER_FILE.search(path.name.lower()):
        raise DataError(path, f"a .{other[1]} file is not read; unpack it, or save it as CSV or .npz")
    if holds_labels(path):
        found, folder = partners(path)
        return read_file(only_file(found, f"images of {path.name}", folder))
    table = None if start.startswith(IDX_START) else read_table(path, decimal_comma=True)
    if table and (LABEL_NAMES & set(table.header) or numbered(table, PIXELS).values.shape[1] != PIXELS):
        return [labelled_digits(table)]
    found, folder = partners(path)
    if not found and table and table.values.shape[1] > PIXELS and len(table.values) <= 10:
        note = f"The first column of {path.name} is taken as the labels, though it also counts the rows."
        return [labelled_digits(table)._replace(note=note)]
    if not found:
        cause = (
            f"it holds {PIXELS} values an image and no labels, and no file beside it is named as its labels"
        )
        raise NoLabelsError(path, f"{cause} (as train_labels.csv is for train.csv, or y.csv for X.csv)")
    labels, images = only_file(found, f"labels of {path.name}", folder), table and numbered(table, PIXELS)
    X = pixels_of(images) if images else unit_pixels(path, read_idx(path))
    if first_bytes(labels).startswith(IDX_START):
        return [Digits(X, digit_labels(labels, read_idx(labels), len(X)))]
    return [Digits(X, labels_of(numbered(read_table(labels, decimal_comma=True), 1), images, len(X)))]


def read_folder(folder: Path) -> list[Digits]:
    trains, tests = image_files(folder)
    if not (trains and tests):
        return read_file(only_file(trains + tests, "images", folder))
    train, test = only_file(trains, "training images", folder), only_file(tests, "test images", folder)
    parts = read_file(train)
    try:
        parts += read_file(test)
    except NoLabelsError:
        if partners(train)[0]:  # then the test labels have gone missing; a competition withholds them
            raise
        parts.append(no_digits(f"{test.name} has no labels, and is left out."))
    if len(parts) != 2:
        raise DataError(folder, "the folder holds more than one test set; name the file to use")
    return parts
