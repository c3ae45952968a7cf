"""Filling in a template's <<fields>>, each in the form that its place needs: prose, formula or code."""

import re
from collections.abc import Callable
from typing import Any

from .markup import MATH, Markdown
from .wording import as_tex, is_number, number, written

FIELD = re.compile(r"<<(?!<)(\S.*?)(?::([-+,_\d.]*[defg%]?))?>>", re.DOTALL)
CODE = r"(?<![`\\])(?P<fence>`+)(?!`)(?P<code>.+?)(?<!`)(?P=fence)(?!`)"
STAND_IN = "\ue001"  # holds a field's place, so that its Python is not taken for Markdown
PLACES = re.compile(f"{MATH.pattern}|{CODE}|{STAND_IN}", re.DOTALL)


def filled(template: str, names: dict[str, Any]) -> str:
    """Only the template is run. What a field gives is never read for fields again."""
    fields = (
        (eval(compile(f"({field[1]})", field[0], "eval"), names), field[2] or "")
        for field in FIELD.finditer(template)
    )

    def fill(source: str, write: Callable[[Any, str], str]) -> str:
        return re.sub(STAND_IN, lambda _: write(*next(fields)), source)

    def place(found: re.Match[str]) -> str:
        if STAND_IN not in found[0]:
            return found[0]
        if found["fence"]:
            return fenced(fill(found["code"], in_code), found["fence"])
        return fill(found[0], written if found[0] == STAND_IN else in_formula)

    return PLACES.sub(place, FIELD.sub(STAND_IN, template))


def in_formula(value: Any, spec: str) -> str:
    if isinstance(value, Markdown):
        return as_tex(value)
    if is_number(value):
        return as_tex(number(value, spec)).replace(",", "{,}")  # TeX sets a space after a bare comma
    words = " ".join(format(value, spec).split())
    return re.sub(r"[^\w,.+\-=/()]|_", lambda sign: rf"\unicode{{{ord(sign[0])}}}", words)


def in_code(value: Any, spec: str) -> str:
    return " ".join(format(value, spec).splitlines())


def fenced(code: str, fence: str) -> str:
    """With enough backticks that none in `code` ends it."""
    while fence in code:
        fence += "`"
    padding = " " if "`" in (code[:1], code[-1:]) else ""
    return f"{fence}{padding}{code}{padding}{fence}"
