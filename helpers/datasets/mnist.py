"""Finding digit images in a file or a folder."""

import hashlib
import re
import struct
from pathlib import Path

import numpy as np

from ..paths import PROJECT
from .dataset import Dataset
from .digit_formats import PIXELS, Digits, read_jsonl, read_keras, read_labelled_table, read_pair
from .files import DataError, checksums, files_in, only_file, open_data

BUILT_IN = PROJECT / "data" / "mnist"
DATA_FILE = re.compile(r"(ubyte|\.(idx\d?|csv|tsv|txt|jsonl|npz))(\.gz)?$")


def load_mnist(path: str | Path | None = None) -> Dataset:
    """Rows of 784 pixels in [0, 1]. A source with no split is all training rows. See docs/your-data.md."""
    location = BUILT_IN if path is None else Path(path).expanduser()
    parts = read_folder(location) if location.is_dir() else read_file(location)
    if not parts or not len(parts[0].y):
        raise DataError(location, "there are no images")
    train, test = [*parts, Digits(np.zeros((0, PIXELS), np.float32), np.zeros(0, np.int64))][:2]
    is_mnist = matches_checksums(train, "train") and matches_checksums(test, "t10k")
    if path is None:
        if not is_mnist:
            raise DataError(location, "the built-in files' checksums are wrong; reinstall the project")
        return Dataset(*train, *test, "MNIST", built_in=True, is_mnist=True)
    name = location.resolve().name
    return Dataset(*train, *test, f"MNIST, from {name}" if is_mnist else name, is_mnist=is_mnist)


def matches_checksums(digits: Digits, prefix: str) -> bool:
    """Whether these digits, written as IDX, would be the original files."""
    n, expected = len(digits.y), checksums(BUILT_IN)
    labels = hashlib.md5(
        struct.pack(">2I", 0x801, n) + digits.y.astype(np.uint8).tobytes(), usedforsecurity=False
    )
    if labels.hexdigest() != expected[f"{prefix}-labels-idx1-ubyte"]:
        return False
    images = hashlib.md5(struct.pack(">4I", 0x803, n, 28, 28), usedforsecurity=False)
    for start in range(0, n, 200):
        images.update((digits.X[start : start + 200] * 255 + 0.5).astype(np.uint8))
    return images.hexdigest() == expected[f"{prefix}-images-idx3-ubyte"]


def pair_name(path: Path) -> tuple[str, ...]:
    """What the two files of a pair have in common: train-images.idx3-ubyte and train-labels-idx1-ubyte.gz."""
    words = re.findall(r"[a-z]+|\d+", re.sub(r"idx\d", "", path.name.lower()))
    return tuple(word for word in words if word not in ("images", "image", "data", "labels", "label", "gz"))


def is_labels(path: Path) -> bool:
    return bool(re.search(r"labels|label\.", path.name.lower()))


def read_file(path: Path) -> list[Digits]:
    with open_data(path) as stream:
        start = stream.read(256).lstrip(b"\xef\xbb\xbf \t\r\n")
    if start.startswith(b"PK"):
        return read_keras(path)
    if start.startswith((b"{", b"[")) or ".json" in path.name.lower():
        return read_jsonl(path)
    folder = path.parent.parent if pair_name(path.parent) == pair_name(path) else path.parent
    partners = [
        f for f in files_in(folder) if pair_name(f) == pair_name(path) and is_labels(f) != is_labels(path)
    ]
    if not partners and not start.startswith(b"\0"):
        return [read_labelled_table(path)]
    partner = only_file(partners, f"{'images' if is_labels(path) else 'labels'} of {path.name}", folder)
    return [read_pair(partner, path) if is_labels(path) else read_pair(path, partner)]


def read_folder(folder: Path) -> list[Digits]:
    files = [path for path in files_in(folder) if DATA_FILE.search(path.name.lower())]
    files = [path for path in files if not path.name.lower().startswith(("readme", "licen"))]
    images = [path for path in files if not is_labels(path)]
    tests = [path for path in images if re.search(r"t10k|(?<![a-z])test", path.name.lower())]
    others = [path for path in images if path not in tests]
    if not (tests and others):
        return read_file(only_file(images, "images", folder))
    parts = read_file(only_file(others, "training images", folder)) + read_file(
        only_file(tests, "test images", folder)
    )
    if len(parts) != 2:
        raise DataError(folder, "the folder holds more than one test set; name the file to use")
    return parts
