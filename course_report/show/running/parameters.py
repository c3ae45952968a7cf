"""Reading a notebook's parameters."""

import ast
from fractions import Fraction
from typing import Any


def as_list(parameter: Any) -> list:
    """Plain `papermill -p` passes a list as text. A quotient in it, such as 1/3, stays exact."""
    return list(
        value_of(ast.parse(parameter.strip(), mode="eval").body) if isinstance(parameter, str) else parameter
    )


def value_of(node: ast.expr) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items):
            return [value_of(item) for item in items]
        case ast.BinOp(top, ast.Div(), bottom):
            return Fraction(str(value_of(top))) / Fraction(str(value_of(bottom)))
    return ast.literal_eval(node)
