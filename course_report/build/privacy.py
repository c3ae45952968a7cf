"""Keeping credentials out of a hand-in, and this machine's paths and notices out of outputs."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from ..project import BUNDLED, PACKAGE
from .paths import LIBRARY_FOLDERS

# Patterns of words. The ambiguous ones count only at the end, for token_counts.csv is data.
CREDENTIAL = re.compile(
    r"credential|\b(creds|secrets?|pass(words?|wd|phrase)|pwd?|o?auth|api ?keys?|service account)\d*\b"
    r"|\b(token|keys?|pass) ?\d*(\.\w+)?$|\bid (rsa|ecdsa|ed25519)\b|^kaggle\b.*\.json$|\.(pem|env|p12|pfx)$"
)
# Any such word marks a secret, except within a common term. In doubt, a name is kept out.
COMMON_TERM = re.compile(
    r"\b((pad|[be]os|unk|sep|cls|mask|start|end|stop) token|(answer|sort|group|join|label) keys?"
    r"|(forward|backward|first|second|n) pass|secret sharing|password (strength|length))\b"
)
# ipykernel names each cell as a file in the temporary folder.
CELL_FILE = r"(?:[A-Za-z]:[\\/][^:\n]*?|(?<![^\s\"'(])/[^\s:]*?)[\\/]ipykernel_\d+[\\/]+\d+\.py"
# What libraries say of a new or read-only machine, and not of the work.
MACHINE_NOTICE = re.compile(
    r"^.*(Matplotlib is building the font cache|Matplotlib created a temporary|mkdir -p failed for path"
    r"|generated new fontManager|Could not save font_manager cache|Failed to extract font properties"
    r"|Fontconfig (error|warning)).*\n?",
    re.MULTILINE,
)


def is_credential(name: str) -> bool:
    words = re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", name)
    return bool(CREDENTIAL.search(COMMON_TERM.sub("term", words.lower())))


def tidied_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """A kernel cuts printed text wherever its timer falls, even within a path, so the pieces are joined."""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and output.output_type == "stream" and joined[-1].get("name") == output.name:
            joined[-1].text += output.text
        else:
            joined.append(output)
    for output in joined:
        if output.output_type == "stream":
            output.text = MACHINE_NOTICE.sub("", output.text)
    return [output for output in joined if output.get("text") != ""]


class Shortener:
    """Writes each path from the nearest folder that means something elsewhere too."""

    def __init__(self, starts: list[Path], data: list[Path]) -> None:
        """Paths in `starts` become relative to it. Each path in `data` shrinks to its name."""
        libraries = [Path(folder) for folder in LIBRARY_FOLDERS]
        environments = [Path(sys.prefix), Path(sys.base_prefix)]
        relative = [*environments, *libraries, PACKAGE.parent, BUNDLED, *starts]
        relative = [path for path in relative if len(path.parts) > 2]  # /code or /data tells nothing
        names = dict.fromkeys(relative, "") | {Path.home(): "~"} | {path: path.name for path in data}
        self.names = {
            spelling: name
            for path, name in names.items()
            if path != path.parent
            for form in (path, path.resolve())
            for spelling in (str(form), form.as_posix(), repr(str(form))[1:-1])
        }
        known = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True)))
        self.pattern = re.compile(rf"(?:(?<![\w.<])|(?<=\dm))({known})(?:([\\/]+)|(?![\w-]|\.\w))")

    def shorter(self, found: re.Match) -> str:
        name, separator = self.names[found[1]], found[2] or ""
        return name + separator if name else "" if separator else os.curdir

    def within(self, value: Any) -> Any:
        if isinstance(value, str):
            text = re.sub(CELL_FILE, "cell", value) if "ipykernel_" in value else value
            return self.pattern.sub(self.shorter, text) if any(path in text for path in self.names) else text
        if isinstance(value, list):
            return [self.within(item) for item in value]
        if isinstance(value, dict):
            return NotebookNode(
                (self.within(key), item if is_base64(key) else self.within(item))
                for key, item in value.items()
            )
        return value

    def clean(self, notebook: NotebookNode) -> None:
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs = self.within(tidied_streams(cell.outputs))
        if "widgets" in notebook.metadata:
            notebook.metadata.widgets = self.within(notebook.metadata.widgets)


def is_base64(key: str) -> bool:
    return key in ("application/pdf", "buffers") or (key.startswith("image/") and key != "image/svg+xml")
