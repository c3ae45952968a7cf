"""Which of a folder's files hold the training and test images, and which holds their labels."""

import re
from pathlib import Path

from .digits import PIXELS
from .files import DataError, files_in, open_data

IDX_START = b"\0\0"
DATA_FILE = re.compile(r"(ubyte|\.(idx\d?|csv|tsv|txt|jsonl|npz))(\.gz)?$", re.IGNORECASE)
OTHER_FILE = re.compile(r"\.(zip|tar|tgz|bz2|xz|7z|mat|npy|h5|hdf5|parquet|arff|xlsx?|pkl|json)(\.gz)?$")
TEST_NAME = re.compile(r"t10k|(?<![a-z])test")
IMAGE_WORDS = {"images", "image", "data", "features", "pixels", "x"}
LABEL_WORDS = {"labels", "label", "targets", "target", "y"}


def first_bytes(path: Path) -> bytes:
    with open_data(path) as stream:
        return stream.read(65_536).removeprefix(b"\xef\xbb\xbf")


def words(path: Path) -> list[str]:
    return re.findall(r"[a-z]+|\d+", re.sub(r"idx\d|\.gz$", "", path.name.lower()))


def pair_name(path: Path) -> list[str]:
    """What the two files of a pair have in common: train-images.idx3-ubyte and train-labels-idx1-ubyte.gz."""
    return [word for word in words(path) if word not in IMAGE_WORDS | LABEL_WORDS]


def is_wide(path: Path) -> bool:
    """Whether the file's rows are long enough to be images."""
    try:
        start = first_bytes(path)
    except DataError:  # which is raised again if the file turns out to be needed
        return False
    if start.startswith(IDX_START):
        return start[3:4] != b"\x01"
    return b"\0" in start or max(map(len, start.splitlines()), default=0) >= 2 * PIXELS - 1


def holds_labels(path: Path) -> bool:
    """The name alone would not do: test_with_labels.csv holds images."""
    return bool(LABEL_WORDS.intersection(words(path))) and not is_wide(path)


def partners(path: Path) -> tuple[list[Path], Path]:
    """The files that are named as the other half of this one's pair, and the folder searched."""
    path, name = path.absolute(), pair_name(path)
    folder, files = path.parent, files_in(path.parent)
    if name and pair_name(folder) == name:  # each file was unzipped into a folder of its own name
        folder = folder.parent
        files = files_in(folder) + [
            file for file in files_in(folder, "*/*") if pair_name(file.parent) == name
        ]
    return [f for f in files if pair_name(f) == name and holds_labels(f) != holds_labels(path)], folder


def data_files(folder: Path, pattern: str) -> list[Path]:
    files = (
        file for file in files_in(folder, pattern) if not file.name.lower().startswith(("readme", "licen"))
    )
    return [file for file in files if DATA_FILE.search(file.name) or OTHER_FILE.search(file.name)]


def image_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """The candidates for the training images, and for the test images."""
    files, below = data_files(folder, "*"), data_files(folder, "*/*")
    tests = [file for file in files + below if is_test(file, files + below, folder)]
    if any(is_readable(file) and file not in tests for file in files):
        below = [file for file in below if TEST_NAME.match(file.parent.name.lower())]
        tests = [file for file in tests if file in files] + below
    files += below
    trains, tests = likeliest([file for file in files if file not in tests], "train"), likeliest(tests, "")
    if not trains and not tests:  # so that the refusal can name the fault of a file
        return likeliest(files, ""), []
    return trains, tests


def is_test(file: Path, files: list[Path], folder: Path) -> bool:
    """By a word of its name, or by a twin: mnisttest.csv and test/data.csv, but not latest.csv."""
    name, names = str(file.relative_to(folder)).lower(), (str(f.relative_to(folder)).lower() for f in files)
    return bool(TEST_NAME.search(file.name.lower())) or (
        "test" in name and name.replace("test", "train") in names
    )


def is_readable(file: Path) -> bool:
    return bool(DATA_FILE.search(file.name)) and is_wide(file)


def likeliest(files: list[Path], word: str) -> list[Path]:
    """The files that can be images. A faulty one with `word` in its name is never passed over for another."""
    readable = list(filter(is_readable, files))
    if any(word in file.name.lower() for file in readable):
        return readable
    named = [file for file in files if word in file.name.lower() and not holds_labels(file)]
    return readable + sorted(named, key=lambda file: file.stat().st_size)[-1:]
