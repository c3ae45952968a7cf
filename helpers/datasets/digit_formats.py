"""Readers for the forms that MNIST comes in. Each gives checked pixels in [0, 1] and labels 0 to 9."""

import math
import re
import struct
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from .archives import read_npz
from .files import DataError, check_size, numbered_lines, open_data
from .tables import Table, read_table

PIXELS = 784
LABEL_NAMES = {"label", "labels", "class", "digit", "target", "y"}
Place = Callable[[int], str]


class Digits(NamedTuple):
    X: np.ndarray
    y: np.ndarray


def by_image(row: int) -> str:
    return f"image {row + 1}"


def unit_pixels(path: Path, values: np.ndarray, place: Place) -> np.ndarray:
    """Pixels are whole numbers up to 255 or fractions up to 1; a mixture is refused."""
    if values.shape[1:] not in ((PIXELS,), (28, 28), (28, 28, 1)) or values.dtype.kind not in "buif":
        raise DataError(
            path, f"an image must be {PIXELS} numbers, not {values.shape[1:]} of type {values.dtype}"
        )
    check_size(path, len(values), PIXELS)
    X = values.reshape(len(values), PIXELS).astype(np.float32, order="C", copy=False)
    if values.dtype == np.uint8:
        return np.divide(X, 255 if values.max(initial=0) > 1 else 1, out=X)
    blocks = [X[start : start + 1000] for start in range(0, len(X), 1000)]
    # Whichever scale most of the ink is on decides, so that the message points at the odd one out.
    bright = sum(np.count_nonzero(block > 1) for block in blocks)
    faint = sum(np.count_nonzero((block > 0) & (block <= 1)) for block in blocks) if bright else 0
    top = 255 if bright > faint else 1
    for start, block in zip(range(0, len(X), 1000), blocks, strict=True):
        valid = (block >= 0) & (block <= top) & (top == 1 or block == np.round(block))
        if not valid.all():
            row, pixel = np.argwhere(~valid)[0]
            allowed = "a number from 0 to 1" if top == 1 else "a whole number from 0 to 255"
            raise DataError(
                path, f"{block[row, pixel]:g} is not {allowed}", f"{place(start + row)}, pixel {pixel + 1}"
            )
    return np.divide(X, top, out=X)


def digit_labels(path: Path, values: np.ndarray, place: Place) -> np.ndarray:
    if values.shape[1:] not in ((), (1,)) or values.ndim == 0:
        raise DataError(path, "there must be one label for each image, in one column")
    values = values.ravel()
    if wrong := np.flatnonzero(~np.isin(values, range(10))).tolist():
        raise DataError(path, f"the label {values[wrong[0]]} is not a digit from 0 to 9", place(wrong[0]))
    return values.astype(np.int64)


def paired(path: Path, X: np.ndarray, y: np.ndarray) -> Digits:
    if len(X) != len(y):
        raise DataError(path, f"there are {len(X):,} images but {len(y):,} labels")
    return Digits(X, y)


def read_idx(path: Path) -> np.ndarray:
    with open_data(path) as stream:
        magic = stream.read(4)
        if magic not in (b"\0\0\x08\x01", b"\0\0\x08\x03"):
            raise DataError(path, "this is not an IDX file of bytes with one or three dimensions", "header")
        sizes = stream.read(4 * magic[3])
        if len(sizes) < 4 * magic[3]:
            raise DataError(path, "the file is cut off", "header")
        shape = struct.unpack(f">{magic[3]}I", sizes)
        check_size(path, max(shape[0], 1), math.prod(shape[1:]))
        content = stream.read(math.prod(shape) + 1)
    if len(content) != math.prod(shape):
        found = f"is cut off after {len(content):,}" if len(content) < math.prod(shape) else "holds more"
        raise DataError(path, f"the header promises {math.prod(shape):,} bytes, but the file {found}")
    return np.frombuffer(content, np.uint8).reshape(shape)


def read_pair(images: Path, labels: Path) -> Digits:
    """Images in one file and labels in another, each as IDX or as text."""

    def numbers(path: Path) -> tuple[Path, np.ndarray, Place]:
        with open_data(path) as stream:
            if stream.read(1) == b"\0":
                return path, read_idx(path), by_image
        table = read_table(path, decimal_comma=True)
        return path, table.values, table.place

    return paired(labels, unit_pixels(*numbers(images)), digit_labels(*numbers(labels)))


def is_centred(pixels: np.ndarray) -> bool:
    """Whether the ink's mean column is 14, where MNIST puts it. Reading one cell off moves it by one."""
    ink = np.nansum(pixels, axis=0, dtype=float).reshape(28, 28).sum(axis=0)
    return bool(ink.sum() > 0 and abs(ink @ np.arange(28) / ink.sum() - 14) < 0.5)


def label_is_first(table: Table) -> bool:
    """Without a header, the label is the end that isn't blank, as a digit's corners are."""
    first, last = np.nan_to_num(table.values[:, [0, -1]].T)
    if first.any() != last.any():
        return bool(first.any())
    if first.any():  # ink in a corner too: the labels are the end that holds many different digits
        is_first, is_last = (np.isin(end, range(10)).all() and end.mean() > 1 for end in (first, last))
    else:  # every digit is a 0
        is_first, is_last = is_centred(table.values[:, 1:]), is_centred(table.values[:, :-1])
    if is_first == is_last:
        raise DataError(table.path, "the label could be the first column or the last; head it with 'label'")
    return bool(is_first)


def read_labelled_table(path: Path) -> Digits:
    table = read_table(path, decimal_comma=True)
    if (width := table.values.shape[1]) != PIXELS + 1:
        raise DataError(
            path, f"a row must be {PIXELS} pixels and a label, not {width} values", table.place(0)
        )
    named = [column for column, name in enumerate(table.header) if name in LABEL_NAMES]
    label = named[0] if named else 0 if label_is_first(table) else PIXELS
    pixels = [column for column in range(width) if column != label]
    # Names such as pixel12 or 3x14 give the order, which a tool that sorts the columns may have changed.
    numbers = [[int(number) for number in re.findall(r"\d+", name)] for name in table.header]
    if numbers and all(numbers[column] for column in pixels):
        pixels.sort(key=numbers.__getitem__)
    y = digit_labels(path, table.values[:, label], table.place)
    return Digits(unit_pixels(path, table.values.take(pixels, axis=1), table.place), y)


def read_keras(path: Path) -> list[Digits]:
    arrays = {name.lower(): array for name, array in read_npz(path).items()}
    parts = []
    for split in ("train", "test") if {"x_test", "y_test"} & set(arrays) else ("train",):
        if missing := {f"x_{split}", f"y_{split}"} - set(arrays):
            raise DataError(path, f"the archive has no array named {min(missing)}")
        X = unit_pixels(path, arrays.pop(f"x_{split}"), f"x_{split}[{{}}]".format)
        parts.append(paired(path, X, digit_labels(path, arrays[f"y_{split}"], f"y_{split}[{{}}]".format)))
    return parts


def read_jsonl(path: Path) -> list[Digits]:
    """Each line holds an "image", a "label" and, optionally, a "split" of train or test."""
    pack = struct.Struct(f"{PIXELS}f").pack  # several times quicker than np.array at reading a list
    pixels = {"train": bytearray(), "test": bytearray()}
    rows: dict[str, list[tuple[int, float]]] = {"train": [], "test": []}
    for number, line in numbered_lines(path):
        if line.isspace():
            continue
        try:
            record = {key.lower(): value for key, value in orjson.loads(line).items()}
            split = str(record.get("split", "train")).strip().lower()
            if split not in rows:
                raise ValueError(f"the split is {split[:20]!r}, not train or test")
            if len(record["image"]) != PIXELS:
                raise ValueError(f"the image has {len(record['image'])} pixels, not {PIXELS}")
            pixels[split] += pack(*record["image"])
            rows[split].append((number, float(record["label"])))
        except orjson.JSONDecodeError as error:
            cause = "the line is cut off, or holds NaN or something else that is not JSON"
            raise DataError(path, cause, f"line {number}, character {error.colno}") from None
        except (KeyError, AttributeError, TypeError, OverflowError, struct.error):
            cause = 'each line needs an "image" that is a list of numbers, and a number as its "label"'
            raise DataError(path, cause, f"line {number}") from None
        except ValueError as error:
            raise DataError(path, str(error), f"line {number}") from None
        check_size(path, len(rows["train"]) + len(rows["test"]), PIXELS)

    def digits(split: str) -> Digits:
        X = np.frombuffer(pixels[split], np.float32).reshape(-1, PIXELS)
        y = np.array([label for _, label in rows[split]])
        return Digits(
            unit_pixels(path, X, place := lambda i: f"line {rows[split][i][0]}"), digit_labels(path, y, place)
        )

    return [digits(split) for split in rows if rows[split]]
