"""Loading MNIST, or a user's digits from a file or a folder."""

import hashlib
import struct
from pathlib import Path

import numpy as np

from ..paths import built_in
from .dataset import Dataset
from .digit_files import IDX_START, holds_labels, image_files, is_labels, partners
from .digit_formats import read_idx, read_jsonl, read_keras
from .digit_tables import labelled_digits, labels_of, lacks_labels, pixels_of, with_counted_rows
from .digits import PIXELS, Digits, by_image, digit_labels, paired, unit_pixels
from .files import MAX_VALUES, DataError, blocks, checksums, first_bytes, only_file
from .orientation import turn_upright
from .tables import Table, read_table

BUILT_IN = built_in("mnist")
BUILT_IN_CHECKSUM = "8f7a2671"


class NoLabelsError(DataError):
    pass


def load_mnist(path: str | Path | None = None) -> Dataset:
    """Rows of 784 pixels in [0, 1]. A source with no split is all training rows. See docs/your-data.md."""
    if path is None:
        return load_built_in()
    location = Path(path).expanduser()
    parts, notes = read_folder(location) if location.is_dir() else (read_file(location, MAX_VALUES), [])
    if not parts or not len(parts[0].y):
        raise DataError(location, "there are no images")
    name = location.resolve().name
    notes += turn_upright(parts, name)
    train, test = [*parts, Digits(np.zeros((0, PIXELS), np.float32), np.zeros(0, np.int64))][:2]
    is_mnist = len(test.y) > 0 and matches_checksums(train, "train") and matches_checksums(test, "t10k")
    source = f"MNIST, from {name}" if is_mnist else name
    return Dataset(*train, *test, source, is_mnist=is_mnist, note=" ".join(notes))


def load_built_in() -> Dataset:
    train, test = (
        read_pair(
            BUILT_IN / f"{part}-images-idx3-ubyte.gz",
            BUILT_IN / f"{part}-labels-idx1-ubyte.gz",
            None,
            MAX_VALUES,
        )
        for part in ("train", "t10k")
    )
    data = Dataset(*train, *test, "MNIST", built_in=True, is_mnist=True)
    if data.checksum() != BUILT_IN_CHECKSUM:
        raise DataError(BUILT_IN, "the built-in files' checksums are wrong; reinstall the project")
    return data


def matches_checksums(digits: Digits, prefix: str) -> bool:
    """Whether these digits, written as IDX, would be the original files."""
    n, expected = len(digits.y), checksums(BUILT_IN)
    labels = hashlib.md5(
        struct.pack(">2I", 0x801, n) + digits.y.astype(np.uint8).tobytes(), usedforsecurity=False
    )
    if labels.hexdigest() != expected[f"{prefix}-labels-idx1-ubyte"]:
        return False
    images = hashlib.md5(struct.pack(">4I", 0x803, n, 28, 28), usedforsecurity=False)
    for rows in blocks(n):
        images.update((digits.X[rows] * 255 + 0.5).astype(np.uint8))
    return images.hexdigest() == expected[f"{prefix}-images-idx3-ubyte"]


def read_pair(images: Path, labels: Path, table: Table | None, room: int) -> Digits:
    """Images in one file and labels in another. `table` holds the images, unless they are IDX."""
    row_numbers = 0 if table and table.values.shape[1] > PIXELS else None
    if table and row_numbers is not None:
        table = with_counted_rows(table)
    if first_bytes(labels).startswith(IDX_START):
        y = digit_labels(labels, read_idx(labels), by_image)
    else:
        y = labels_of(read_table(labels, decimal_comma=True), table)
    X = pixels_of(table, row_numbers) if table else unit_pixels(images, read_idx(images, room), by_image)
    return paired(labels, X, y)


def read_file(path: Path, room: int) -> list[Digits]:
    """The file's content decides what it is. Its folder is searched only if it is half of a pair."""
    start = first_bytes(path).lstrip()
    if start.startswith(b"PK"):
        return read_keras(path, room)
    if start.startswith((b"{", b"[")) or ".json" in path.name.lower():
        return read_jsonl(path, room)
    if holds_labels(path):
        folder, found = partners(path)
        images = only_file(
            [file for file in found if not holds_labels(file)], f"images of {path.name}", folder
        )
        return read_file(images, room)
    table = table_in(path, room)
    if table and not lacks_labels(table):
        return [labelled_digits(table)]
    folder, found = partners(path)
    if found and not is_labels(path):
        return [read_pair(path, only_file(found, f"labels of {path.name}", folder), table, room)]
    if table and table.values.shape[1] > PIXELS and len(table.values) <= 10:  # one of each digit, in order
        return [labelled_digits(table)]
    cause = f"it holds {PIXELS} values an image and no labels, and no file beside it is named as its labels"
    raise NoLabelsError(path, f"{cause} (as train_labels.csv is for train.csv, or y.csv for X.csv)")


def table_in(path: Path, room: int) -> Table | None:
    return None if first_bytes(path).startswith(IDX_START) else read_table(path, room, decimal_comma=True)


def read_folder(folder: Path) -> tuple[list[Digits], list[str]]:
    """The training digits and any test digits, with a note of what was left out."""
    trains, tests = image_files(folder)
    if not (trains and tests):
        return read_file(only_file(trains + tests, "images", folder), MAX_VALUES), []
    train, test = only_file(trains, "training images", folder), only_file(tests, "test images", folder)
    parts = read_file(train, MAX_VALUES)
    try:
        parts += read_file(test, MAX_VALUES - sum(part.X.size for part in parts))
    except NoLabelsError:
        if partners(train)[1]:  # then the test labels have gone missing; a competition withholds them
            raise
        return parts, [f"{test.name} has no labels, and is left out."]
    if len(parts) != 2:
        raise DataError(folder, "the folder holds more than one test set; name the file to use")
    return parts, []
