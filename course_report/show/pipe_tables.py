"""A table in the Markdown that Pandoc reads, which has one heading row and no shading."""

import html
import re

from .markup import CODE, MATH, Markdown, plain
from .wording import fit_for_latex

POINTER = "•"  # stands for shading
WIDEST, PADDING = 30, 2  # characters
BREAK = "\u200b"  # a space of no width
MAY_BE_A_SIGN = re.compile(rf"{MATH.pattern}|{CODE}|(?P<sign>&#\d+;|[^ -~])", re.DOTALL)
ONLY_IN_FORMULAS = re.compile("(?!−)[\u0391-\u03f5\u2190-\u22ff]")  # Greek, arrows and operators


def pipe_table(
    titles: list[list[str]], columns: list[list[str]], sides: list[str], shaded: set[int], markdown: bool
) -> str:
    """Each column has a title of one or more levels. Pandoc shares out the page's width as the dashes do."""

    def cell(text: str) -> str:
        if not markdown and not isinstance(text, Markdown):
            return plain(text)
        source = " ".join(fit_for_latex(text).split())
        # Pandoc knows that a bar in a formula is no border.
        return re.sub(rf"{MATH.pattern}|(?<!\\)\|", lambda found: found[1] or r"\|", source)

    def heading(text: str) -> str:
        return cell(text).replace(plain("_"), plain("_") + BREAK)

    cells = [
        [" ".join(map(heading, title)), *map(cell, column)]
        for title, column in zip(titles, columns, strict=True)
    ]
    if shaded:
        cells.append([POINTER if row - 1 in shaded else "" for row in range(len(cells[0]))])
        sides = [*sides, "left"]
    for column, side in zip(cells, sides, strict=True):
        words = [*column[0].replace(BREAK, " ").split(), *column[1:]]  # a title may wrap
        dashes = "-" * (PADDING + min(WIDEST, max((len(html.unescape(word)) for word in words), default=0)))
        column.insert(1, f"{dashes}:" if side == "right" else f":{dashes}")
    return "\n".join(f"|{'|'.join(map(with_signs, row))}|" for row in zip(*cells, strict=True))


def with_signs(source: str) -> str:
    """LaTeX's text font has no λ or ≤, and prints nothing in their place."""

    def printable(found: re.Match[str]) -> str:
        sign = html.unescape(found["sign"] or "")
        return rf"\ensuremath{{{sign}}}" if ONLY_IN_FORMULAS.fullmatch(sign) else found[0]

    return MAY_BE_A_SIGN.sub(printable, source)
