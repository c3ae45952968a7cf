"""The code that runs, shown where a notebook calls it."""

import inspect
import os
import re
import textwrap
from pathlib import Path
from typing import Any
from urllib.parse import quote

from IPython.display import publish_display_data

from ..editing.versions import own_name
from ..project import root
from ..protocol import KEY, plain


def source(thing: Any, *, in_pdf: bool = False) -> None:
    """Show a function, class or module under a link to its file. `in_pdf` prints it here in the PDF too."""
    thing = inspect.unwrap(thing)  # numba's functions, like any decorator's, wrap the one that was written
    code = textwrap.dedent(inspect.getsource(thing)).rstrip()
    path = Path(inspect.getfile(thing)).resolve()
    if path.is_file():  # a function of the notebook's own has none
        publish(f"From {file_link(path)}:", screen_only=True)
    fence = "```" + max(re.findall("`*", code), key=len)
    publish(f"{fence}python\n{code}\n{fence}", screen_only=not in_pdf)


def file_link(path: Path) -> str:
    name = own_name(str(path))
    if not name or not (root() / name).is_file():
        return f"{plain(path.name)}, which is installed and not in this project"
    target = Path(os.path.relpath(root() / name)).as_posix()
    return f"[{plain(name)}]({quote(target)})"


def publish(markdown: str, screen_only: bool) -> None:
    publish_display_data({"text/markdown": markdown}, {KEY: {"screen_only": screen_only}})
