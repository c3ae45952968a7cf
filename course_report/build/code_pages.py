"""Code as Typst: a line at a time, so that a wrapped line can hang under its start."""

from functools import cache
from itertools import groupby

from pygments.lexers.python import PythonLexer

from ..pdf.listings import UNBROKEN, ink_of
from ..pdf.literals import string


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
def code_lines(source: str) -> str:
    lines: list[list[tuple[str, str]]] = [[]]
    for kind, text in PythonLexer().get_tokens(source.expandtabs()):
        first, *others = text.split("\n")
        lines[-1].append((ink_of(kind), first))
        lines += [[(ink_of(kind), other)] for other in others]
    return f"#code-lines({', '.join(map(line_markup, lines[:-1]))})"
