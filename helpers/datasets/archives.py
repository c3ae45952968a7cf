"""The arrays in an .npz archive. Pickles are refused, because loading one can run code."""

import tokenize
import zipfile
from pathlib import Path

import numpy as np

from .files import PICKLE_REFUSAL, DataError, open_data

MAX_BYTES = 4_000_000_000
# What zipfile and numpy raise on damaged bytes, on a pickle, and on a shape that is false.
DAMAGE = (
    zipfile.BadZipFile,
    tokenize.TokenError,
    SyntaxError,
    ValueError,
    RuntimeError,
    OSError,
    MemoryError,
)


def read_npz(path: Path) -> dict[str, np.ndarray]:
    with open_data(path) as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
                if not members:
                    raise ValueError("it holds no NumPy arrays; unzip it, or save it as CSV")
                if sum(member.file_size for member in members) > MAX_BYTES:
                    raise ValueError(f"it claims more than the limit of {MAX_BYTES:,} bytes")
                read = np.lib.format.read_array
                return {file.filename[:-4]: read(archive.open(file), allow_pickle=False) for file in members}
        except DAMAGE as error:
            if "allow_pickle" in str(error):
                raise DataError(path, PICKLE_REFUSAL) from None
            raise DataError(path, f"this is not an .npz archive that can be read ({error})") from None
