"""Keeping users' text as text when it is written into Markdown."""

import re
from typing import Any


def plain(text: Any) -> str:
    escaped = re.sub(r"[^\w ,.$]|_", lambda sign: f"&#{ord(sign[0])};", " ".join(str(text).split()))
    return escaped.replace("$", r"\$")
