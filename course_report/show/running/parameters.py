"""Reading a notebook's parameters, as typed in their cell or passed as text by papermill."""

import ast
import sys
from fractions import Fraction
from numbers import Real
from typing import Any, get_args

from .refusals import Refused

TRUTHS = {"true": True, "false": False, "1": True, "0": False}
NOUNS = {bool: "truth value (True or False)", int: "whole number", float: "number", list: "list"}


def parameter(name: str, kind: Any, at_least: float | None = None, above: float | None = None) -> Any:
    """The notebook's variable `name` as a bool, int, float or list, such as list[int]; or a refusal."""
    given = sys._getframe(1).f_globals[name]
    [entry] = get_args(kind) or [None]
    wanted = f"a list of {NOUNS[entry]}s" if entry else f"a {NOUNS[kind]}"
    if at_least is not None:
        wanted += f", {'each ' if entry else ''}at least {at_least:,}"
    if above is not None:
        wanted += f", {'each ' if entry else ''}above {above:,}"
    refusal = Refused(f"{name} must be {wanted}, not {given!r}.")
    try:
        value = as_kind(given, kind)
    except (ValueError, TypeError, KeyError, SyntaxError, ArithmeticError):
        raise refusal from None
    for number in value if entry else [value]:
        if (at_least is not None and number < at_least) or (above is not None and number <= above):
            raise refusal
    return value


def as_kind(value: Any, kind: Any) -> Any:
    if kind is bool:
        return TRUTHS[str(value).lower()]
    if kind in (int, float):
        exact = Fraction(str(value))  # which refuses True, None and nan
        if kind is int and exact.denominator != 1:
            raise ValueError
        return kind(exact)
    items = as_list(value)
    if not items:
        raise ValueError
    return items if kind is list else [as_kind(item, *get_args(kind)) for item in items]


def as_list(given: Any) -> list:
    """Plain `papermill -p` passes a list as text. A quotient in it, such as 1/3, stays exact."""
    value = value_of(ast.parse(given.strip(), mode="eval").body) if isinstance(given, str) else given
    return [value] if isinstance(value, Real) else list(value)


def value_of(node: ast.expr) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items):
            return [value_of(item) for item in items]
        case ast.BinOp(top, ast.Div(), bottom):
            return Fraction(str(value_of(top))) / Fraction(str(value_of(bottom)))
    return ast.literal_eval(node)
