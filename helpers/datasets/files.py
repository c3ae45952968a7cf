"""Opening a data file, gzipped or not, and saying in one sentence what is wrong with it."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MAX_ROWS, MAX_VALUES, MAX_LINE_LENGTH = 1_000_000, 800_000_000, 4_000_000
BLOCK_ROWS = 500  # work on a large array goes block by block, so that it is never copied whole
PICKLE_REFUSAL = "this is a pickle, which is refused because loading one can run code"


class DataError(ValueError):
    def __init__(self, path: Path, cause: str, place: str = "") -> None:
        super().__init__(f"{path}, {place}: {cause}." if place else f"{path}: {cause}.")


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
            if start.lstrip().startswith((b"<", b"version https://git-lfs")):
                raise DataError(
                    path, "this is a saved web page or a Git LFS pointer; download the data again"
                )
            if start.startswith(b"\x80"):
                raise DataError(path, PICKLE_REFUSAL)
            yield stream
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise DataError(path, "the file is cut off or damaged; download it again") from None
    except PermissionError:
        raise DataError(path, "you have no permission to read the file") from None
    except UnicodeDecodeError:
        raise DataError(path, "this is not UTF-8 text; save it as CSV in UTF-8") from None


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    with open_data(path) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ""), start=1):
            if len(line) == MAX_LINE_LENGTH:
                raise DataError(path, f"the limit is {MAX_LINE_LENGTH:,} characters a line", f"line {number}")
            check_size(path, number // 3, 0)  # even blank lines must end
            if not line.isspace():
                yield number, line


def check_size(path: Path, rows: int, width: int, limit: int = MAX_VALUES) -> None:
    if rows > MAX_ROWS or rows * width > limit:
        raise DataError(path, f"the file passes the limit of {MAX_ROWS:,} rows or {limit:,} values")


def blocks(array: Any) -> list[slice]:
    return [slice(start, start + BLOCK_ROWS) for start in range(0, len(array), BLOCK_ROWS)]


def files_in(folder: Path, pattern: str = "*") -> list[Path]:
    """Without hidden files. The pattern "*/*" looks one level down, where unzipping often leaves them."""
    return sorted(path for path in folder.glob(pattern) if path.is_file() and not is_hidden(path, folder))


def is_hidden(path: Path, folder: Path) -> bool:
    return any(part.startswith(".") for part in path.relative_to(folder).parts)


def only_file(candidates: list[Path], what: str, folder: Path) -> Path:
    """The one candidate. A file beside its own .gz, or in a folder of the same name, is still one."""
    nearest = [path for path in candidates if path.parent == folder] or candidates
    if not nearest:
        raise DataError(folder, f"there is no file for the {what}")
    if len({str(path).removesuffix(".gz") for path in nearest}) > 1:
        names = ", ".join(str(path.relative_to(folder)) for path in nearest)
        raise DataError(folder, f"several files could be the {what} ({names}); keep one, or name the file")
    return nearest[0]
