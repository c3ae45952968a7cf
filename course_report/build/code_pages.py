"""Code as Typst for narrow columns: a line at a time, so that a wrapped line can hang under its start."""

import re
from functools import cache
from itertools import groupby

from pygments.lexers.python import PythonLexer
from pygments.token import String

from ..pdf.listings import UNBROKEN, ink_of
from ..pdf.literals import string

# A docstring's line that broke only for want of room. The column will break it elsewhere.
FULL_LINE = re.compile(r"(?<=.{90})\n *(?=\S)")


def line_markup(pieces: list[tuple[str, str]]) -> str:
    """`pieces` are inks and their texts."""
    line = "".join(text for _, text in pieces)
    if not line.strip():
        return "none"
    indent, is_unbroken = len(line) - len(line.lstrip(" ")), UNBROKEN.search(line)
    parts: list[str] = []
    for ink, group in groupby(pieces, lambda piece: piece[0]):
        text = "".join(text for _, text in group)
        if text := text if parts else text.lstrip(" "):
            content = f"breakable({string(text)})" if is_unbroken else string(text)
            parts.append(f"#text(ink.{ink}, {content})" if ink else f"#{content}")
    return f"({indent}, [{''.join(parts)}])"


@cache  # the combined report repeats each assignment's code
def source_file(name: str, source: str) -> str:
    lines: list[list[tuple[str, str]]] = [[]]
    for kind, text in PythonLexer().get_tokens(source.expandtabs()):
        first, *others = (FULL_LINE.sub(" ", text) if kind is String.Doc else text).split("\n")
        lines[-1].append((ink_of(kind), first))
        lines += [[(ink_of(kind), other)] for other in others]
    return f"#source-file({string(name)}, ({''.join(f'{line_markup(line)}, ' for line in lines[:-1])}))"
