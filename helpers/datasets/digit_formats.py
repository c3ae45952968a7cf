"""Digits in IDX files, Keras's archive and JSON lines."""

import math
import struct
from pathlib import Path

import numpy as np
import orjson

from .archives import read_npz
from .digits import PIXELS, Digits, digit_labels, unit_pixels
from .files import DataError, check_size, numbered_lines, open_data


def read_idx(path: Path) -> np.ndarray:
    with open_data(path) as stream:
        magic = stream.read(4)
        if magic not in (b"\0\0\x08\x01", b"\0\0\x08\x03"):
            raise DataError(path, "this is not an IDX file of bytes with one or three dimensions", "header")
        shape = [int.from_bytes(stream.read(4)) for _ in range(magic[3])]
        check_size(path, max(shape[0], 1), math.prod(shape[1:]))
        content = stream.read(math.prod(shape) + 1)
    if len(content) != math.prod(shape):
        found = f"is cut off after {len(content):,}" if len(content) < math.prod(shape) else "holds more"
        raise DataError(path, f"the header promises {math.prod(shape):,} bytes, but the file {found}")
    return np.frombuffer(content, np.uint8).reshape(shape)


def read_keras(path: Path) -> list[Digits]:
    arrays, parts = {name.lower(): array for name, array in read_npz(path).items()}, []
    check_size(path, sum(arrays[name].size for name in {"x_train", "x_test"} & set(arrays)) // PIXELS, PIXELS)
    for split in ("train", "test") if {"x_test", "y_test"} & set(arrays) else ("train",):
        if missing := {f"x_{split}", f"y_{split}"} - set(arrays):
            raise DataError(path, f"the archive has no array named {min(missing)}")
        X = unit_pixels(path, arrays.pop(f"x_{split}"), f"x_{split}[{{}}]".format)
        parts.append(Digits(X, digit_labels(path, arrays[f"y_{split}"], len(X), f"y_{split}[{{}}]".format)))
    return parts


def read_jsonl(path: Path) -> list[Digits]:
    """Each line holds an "image", a "label" and, optionally, a "split" of train or test."""
    pack = struct.Struct(f"{PIXELS}f").pack  # several times quicker than np.array at reading a list
    pixels = {"train": bytearray(), "test": bytearray()}
    labels: dict[str, dict[str, float]] = {"train": {}, "test": {}}  # by their place in the file
    for count, (number, line) in enumerate(numbered_lines(path), start=1):
        check_size(path, count, PIXELS)
        place = f"line {number}"
        try:
            record = {key.lower(): value for key, value in orjson.loads(line).items()}
            image, label = pack(*record["image"]), float(record["label"])
        except orjson.JSONDecodeError:
            raise DataError(
                path, "this is not one whole JSON record on one line, or holds NaN", place
            ) from None
        except (KeyError, AttributeError, TypeError, ValueError, OverflowError, struct.error):
            cause = (
                f'each line needs an "image" that is a list of {PIXELS} numbers, and a digit as its "label"'
            )
            raise DataError(path, cause, place) from None
        if (split := str(record.get("split", "train")).strip().lower()) not in pixels:
            raise DataError(path, f"the split is {split[:20]!r}, not train or test", place)
        pixels[split] += image
        labels[split][place] = label
    parts = []
    for split in filter(labels.get, labels):
        place_of, y = list(labels[split]).__getitem__, np.array(list(labels[split].values()))
        X = unit_pixels(path, np.frombuffer(pixels[split], np.float32).reshape(-1, PIXELS), place_of)
        parts.append(Digits(X, digit_labels(path, y, len(X), place_of)))
    return parts
