"""Opening a data file, gzipped or not, and saying in one sentence what is wrong with it."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MAX_ROWS = 1_000_000
MAX_VALUES = 800_000_000
MAX_LINE_LENGTH = 4_000_000


class DataError(ValueError):
    def __init__(self, path: Path, cause: str, place: str = "") -> None:
        super().__init__(f"{path}{', ' if place else ''}{place}: {cause}.")


@contextmanager
def open_data(path: Path) -> Iterator[Any]:
    if not path.is_file():
        raise DataError(path, "there is no such file or folder")
    try:
        with path.open("rb") as raw:
            # By content, because browsers unzip downloads and keep the name.
            stream: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            start = stream.read(256)
            stream.seek(0)
            if not start:
                raise DataError(path, "the file is empty")
            if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
                raise DataError(path, "this is a saved web page, not data; download the file again")
            if start.startswith(b"\x80") or {".pkl", ".pickle"} & set(path.suffixes):
                raise DataError(path, "this is a pickle, which is refused because loading one can run code")
            yield stream
    except EOFError:
        raise DataError(path, "the file is cut off before its end; download it again") from None
    except (gzip.BadGzipFile, zlib.error):
        raise DataError(path, "the compressed data is damaged; download the file again") from None
    except UnicodeDecodeError:
        raise DataError(path, "this is not UTF-8 text; save it as UTF-8") from None


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    with open_data(path) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ""), start=1):
            if len(line) == MAX_LINE_LENGTH:
                raise DataError(path, f"the limit is {MAX_LINE_LENGTH:,} characters a line", f"line {number}")
            if number > 2 * MAX_ROWS + 100:  # room for a blank line after every row
                raise DataError(path, f"the file has more than the limit of {MAX_ROWS:,} rows")
            yield number, line


def check_size(path: Path, rows: int, width: int) -> None:
    if rows > MAX_ROWS or rows * width > MAX_VALUES:
        limit = f"the limit is {MAX_ROWS:,} rows and {MAX_VALUES:,} values"
        raise DataError(path, f"{rows:,} rows of {width:,} values are too many; {limit}")


def files_in(folder: Path) -> list[Path]:
    """The folder's files and those one level down, where unzipping often leaves them."""
    found = sorted(folder.glob("*")) + sorted(folder.glob("*/*"))
    return [path for path in found if path.is_file() and not path.name.startswith(".")]


def only_file(candidates: list[Path], what: str, folder: Path) -> Path:
    """The one candidate. A file beside its own .gz, or in a folder of the same name, is still one."""
    nearest = [path for path in candidates if path.parent == folder] or candidates
    if len({(path.parent, path.name.removesuffix(".gz")) for path in nearest}) > 1:
        names = ", ".join(path.name for path in nearest)
        raise DataError(folder, f"several files could be the {what} ({names}); keep one, or name the file")
    if not nearest:
        raise DataError(folder, f"there is no file for the {what}")
    return nearest[0]


def checksums(folder: Path) -> dict[str, str]:
    lines = (folder / "MD5SUMS").read_text().splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


def verify_checksums(folder: Path) -> None:
    for name, expected in checksums(folder).items():
        with open_data(folder / f"{name}.gz") as stream:
            if hashlib.md5(stream.read(), usedforsecurity=False).hexdigest() != expected:
                raise DataError(folder / f"{name}.gz", "its checksum is wrong; reinstall the project")
