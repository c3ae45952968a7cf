"""Code and terminal output as Typst markup. Pygments highlights it several times faster than Typst does."""

import re
from collections import Counter
from functools import cache, lru_cache
from itertools import groupby

from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, String
from pygments.util import ClassNotFound

from .literals import string

# Each name is a colour in template.typ.
INKS = [
    (Comment, "comment"),
    (String.Doc, "comment"),
    (String, "string"),
    (Number, "number"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (Name.Function, "name"),
    (Name.Class, "name"),
]
UNBROKEN = re.compile(r"\S{60,}")
COLUMN_GAP = re.compile(r"\S {2,}\S|[|│]")
PAGE_COLUMNS, MOST_COLUMNS = 90, 144  # the characters in a line, at 8 pt and at 5 pt


@cache
def ink_of(kind: tuple) -> str:
    return next((ink for family, ink in INKS if kind in family), "")


@cache
def lexer_for(language: str) -> Lexer:
    try:
        return get_lexer_by_name(language or "text")
    except ClassNotFound:
        return TextLexer()


def line_markup(pieces: list[tuple[str, str]]) -> str:
    """`pieces` are inks and their texts."""
    line = "".join(text for _, text in pieces)
    is_unbroken = UNBROKEN.search(line)
    parts = []
    for ink, alike in groupby(pieces, lambda piece: piece[0]):
        text = "".join(text for _, text in alike)
        content = f"breakable({string(text)})" if is_unbroken else string(text)
        parts.append(f"#text(ink.{ink}, {content})" if ink else f"#{content}")
    indent = len(line) - len(line.lstrip(" "))
    return f"({indent}, [{''.join(parts) if line.strip() else '~'}])"


def highlighted(source: str, language: str) -> str:
    """The argument of template.typ's `code-lines`: each line, with the width of its indentation."""
    lines: list[list[tuple[str, str]]] = [[]]
    for _, kind, text in lexer_for(language).get_tokens_unprocessed(source + "\n"):
        first, *others = text.split("\n")
        lines[-1].append((ink_of(kind), first))
        lines += [[(ink_of(kind), other)] for other in others]
    return f"({''.join(f'{line_markup(line)}, ' for line in lines[:-1])})"


def table_width(text: str) -> int:
    """In characters, that of a printed table that smaller type would keep in line. Otherwise the page's."""
    wide = [line for line in text.split("\n") if PAGE_COLUMNS < len(line) <= MOST_COLUMNS]
    counts = Counter(map(len, wide))
    rows = [line for line in wide if COLUMN_GAP.search(line) or counts[len(line)] > 1]
    return max(map(len, rows)) if len(rows) > 1 else PAGE_COLUMNS


@lru_cache(maxsize=256)  # the combined report repeats each assignment's code
def listing(source: str, kind: str, language: str) -> str:
    source = source.rstrip().expandtabs().replace("\r\n", "\n")
    may_be_table = kind != "error" and isinstance(lexer_for(language), TextLexer)
    columns = table_width(source) if may_be_table else PAGE_COLUMNS
    return f"#listing({string(kind)}, {PAGE_COLUMNS / columns:.4f}, {highlighted(source, language)})"
