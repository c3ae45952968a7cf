"""Where the files that come with the tool are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries data/ and notebooks/ inside this package; a checkout has them beside it.
BUNDLED = PACKAGE / "_bundled" if (PACKAGE / "_bundled").is_dir() else PACKAGE.parent
