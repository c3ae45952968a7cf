"""Where the built-in data is, and where a running notebook may write."""

from pathlib import Path

from course_report.project import BUNDLED
from course_report.show import output_path as output_path


def built_in(name: str) -> Path:
    """A built-in data set's folder: beside this package, as in a hand-in, or else the tool's own."""
    beside = Path(__file__).parent.parent / "data" / name
    return beside if (beside / "MD5SUMS").is_file() else BUNDLED / "data" / name
