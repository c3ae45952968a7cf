"""Filling in a template's <<fields>>, each in the form that its place needs: prose, formula or code."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from contextlib import contextmanager
from typing import Any

from .grouping import grouped
from .markup import CODE, MATH, Markdown
from .running.refusals import Refused
from .wording import as_tex, is_number, number, written

Writer = Callable[[Any, str], str]
FIELD = re.compile(r"<<(?!<)((?:(?!<<).)+?)(?::\s*([-+,_\d.]*[defg%]?))?\s*>>", re.DOTALL)
UNCLOSED = re.compile(r"(?<![\w)}\]<])<<[^\s<]\S*")  # but not "n << d" or "1<<3"
STAND_IN = "\ue001"  # holds a field's place, so that its Python is not taken for Markdown
PLACES = re.compile(f"{MATH.pattern}|{CODE}|{STAND_IN}", re.DOTALL)
MAX_ENTRIES, ENTRIES_AT_EACH_END = 100, 3
AS_TEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {" ": r"{\ }", "\\": r"{\backslash}", "^": r"\hat{}", "`": r"\grave{}", "~": r"{\sim}"}
    | {"<": r"{\lt}", ">": r"{\gt}", "|": r"{\vert}"}
)


def filled(template: str, names: dict[str, Any]) -> str:
    """Only the template is run. What a field gives is never read for fields again."""
    fields = filter(is_field, FIELD.finditer(template))
    outline = FIELD.sub(lambda found: STAND_IN if is_field(found) else found[0], template)
    if unclosed := UNCLOSED.search(outline):
        raise Refused(f"The field {unclosed[0]} needs a Python expression, and then >> to close it.")

    def fill(source: str, write: Writer) -> str:
        done, *pieces = source.split(STAND_IN)
        for following in pieces:
            field = next(fields)
            text = text_of(field, names, write)
            if write is in_formula:
                text = grouped(done, text, following, has_own_sign="+" in (field[2] or ""))
            done += text + following
        return done

    def place(found: re.Match[str]) -> str:
        if STAND_IN not in found[0]:
            return found[0]
        if found["fence"]:
            return fenced(fill(found["code"], in_code), found["fence"])
        return fill(found[0], written if found[0] == STAND_IN else in_formula)

    return PLACES.sub(place, outline)


def is_field(found: re.Match[str]) -> bool:
    """False for what lies between two signs, as in "$n << d$ but $m >> k$"."""
    try:
        ast.parse(f"({found[1]})")
    except SyntaxError:
        return not re.search("[$`]", found[0])
    return True


@contextmanager
def evaluating(typed: str) -> Iterator[None]:
    """Report a slip in what was typed, without a traceback."""
    try:
        yield
    except Exception as error:
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise Refused(f"{type(error).__name__} in {typed}: {cause}") from error


def text_of(field: re.Match[str], names: dict[str, Any], write: Writer) -> str:
    with evaluating(field[0]):
        return by_entry(eval(f"({field[1]})", names), field[2] or "", write)


def by_entry(value: Any, spec: str, write: Writer) -> str:
    """An array, list, tuple, set or dictionary has each of its entries formatted."""
    if hasattr(type(value), "free_symbols"):
        return symbolic(value, spec, write)
    if is_labelled(value):
        value = dict(value.items())
    elif hasattr(value, "__array__") and hasattr(value, "ndim"):
        value = value.__array__()[()]  # a number, if it has no axes
    has_entries = (
        isinstance(value, list | tuple | Mapping | Set | ValuesView) or getattr(value, "ndim", 0) > 0
    )
    if not has_entries or (write is in_code and not spec):
        return write(value, spec)

    def entry(item: Any, spec: str = spec) -> str:
        has_commas = is_number(item) and not spec and "," in number(item)  # they would read as more entries
        return by_entry(round(item), "d", write) if has_commas else by_entry(item, spec, write)

    def keyed(key: Any) -> str:
        return f"{entry(key, '')}: {entry(value[key])}"

    items, each = list(value), keyed if isinstance(value, Mapping) else entry
    if len(items) > MAX_ENTRIES:
        texts = [*map(each, items[:ENTRIES_AT_EACH_END]), "…", *map(each, items[-ENTRIES_AT_EACH_END:])]
    else:
        texts = [each(item) for item in items]
    opening, closing = (
        "{}" if isinstance(value, Mapping | Set) else "()" if isinstance(value, tuple) else "[]"
    )
    return write(opening, "") + ", ".join(texts) + write(closing, "")


def is_labelled(value: Any) -> bool:
    """Whether it is a pandas Series whose index says more than its order does."""
    is_series = getattr(value, "ndim", 0) == 1 and hasattr(value, "loc")
    return is_series and value.index.is_unique and list(value.index) != list(range(len(value)))


def symbolic(value: Any, spec: str, write: Writer) -> str:
    """SymPy's values print as formulas. Within one, parentheses keep `1 - <<x - 1>>` true."""
    import sympy

    if value.is_Matrix and spec:
        return by_entry(value.tolist(), spec, write)
    if isinstance(value, sympy.Integer):
        return write(int(value), spec)
    if spec or write is in_code:
        return write(float(value) if spec else value, spec)
    tex = sympy.latex(value)
    if write is not in_formula:
        return f"${tex}$"
    stands_alone = value.is_Matrix or value.is_Symbol or value.is_Relational
    return f"{{{tex}}}" if stands_alone else rf"\left({tex}\right)"


def in_formula(value: Any, spec: str) -> str:
    if isinstance(value, Markdown):
        return as_tex(value)
    if is_number(value):
        return as_tex(number(value, spec)).replace(",", "{,}")  # TeX sets a space after a bare comma
    return " ".join(format(value, spec).split()).translate(AS_TEX)


def in_code(value: Any, spec: str) -> str:
    return " ".join(format(value, spec).splitlines())


def fenced(code: str, fence: str) -> str:
    """With enough backticks that none in `code` ends it."""
    while fence in code:
        fence += "`"
    padding = " " if "`" in (code[:1], code[-1:]) else ""
    return f"{fence}{padding}{code}{padding}{fence}"
