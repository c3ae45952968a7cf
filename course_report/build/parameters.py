"""Reading -p NAME VALUE against what the notebooks declare."""

import ast
import json
import os
import shlex
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from .. import ReportError
from .catalogue import Question
from .settings import nearest

PATH_ENDINGS = ("_path", "_dir", "_folder", "_file")
WORDS = {"true": True, "false": False, "none": None, "null": None}
# For the type of a default: the types that may replace it, and their name.
KINDS: dict[type, tuple[tuple[type, ...], str]] = {
    bool: ((bool,), "true or false"),
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
    list: ((list, tuple), "a list, like [1, 2]"),
    tuple: ((list, tuple), "a list, like [1, 2]"),
}


class Parameter(NamedTuple):
    default: Any
    help: str
    kind: type


class QuotientsAsText(ast.NodeTransformer):
    """No float holds 1/3 exactly, so it goes to the notebook as written."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        if not isinstance(node.op, ast.Div):
            return node
        return ast.Constant(f"{ast.literal_eval(node.left)!r}/{ast.literal_eval(node.right)!r}")


def python_literal(text: str) -> Any:
    tree = ast.parse(text, mode="eval").body
    return ast.literal_eval(QuotientsAsText().visit(tree) if isinstance(tree, ast.List | ast.Tuple) else tree)


def literal(text: str) -> Any:
    for read in (json.loads, python_literal):
        with suppress(ValueError, SyntaxError, TypeError):
            return read(text.strip())
    return WORDS.get(text.lower(), text)


@cache
def declared(question: Question) -> dict[str, Parameter]:
    """The assignments in the cell tagged `parameters`. Papermill's own reader skips lines with a second =."""
    cells = [cell for cell in question.notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    lines = (
        [line for line in cells[0].source.splitlines() if not line.startswith(("%", "!"))] if cells else []
    )
    try:
        statements = ast.parse("\n".join(lines)).body
    except SyntaxError as error:
        raise ReportError(f"{question.name}, parameters cell: {error}") from None
    found = {}
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                comment = lines[(value.end_lineno or 1) - 1].encode()[value.end_col_offset :].decode()
                default: Any = ...
                with suppress(ValueError, TypeError):
                    json.dumps(written := ast.literal_eval(value))  # results.json must be able to hold it
                    default = written
                is_float = (
                    isinstance(statement, ast.AnnAssign) and ast.unparse(statement.annotation) == "float"
                )
                found[name] = Parameter(default, comment.strip(" #"), float if is_float else type(default))
            case ast.AugAssign(ast.Name(name)) if name in found:
                found[name] = found[name]._replace(default=...)
    return found


def read_value(name: str, text: str, parameter: Parameter) -> Any:
    """A path becomes absolute, since kernels start in their notebook's folder."""
    value = text if parameter.kind is str else literal(text)
    names_a_file = isinstance(value, str) and Path(text).name != Path(text).stem and os.path.isfile(text)  # noqa: PTH113
    if value is not None and text and (name.endswith(PATH_ENDINGS) or names_a_file):
        return Path(text).expanduser().resolve()
    if value is not None and parameter.kind in KINDS:
        allowed, wanted = KINDS[parameter.kind]
        if type(value) not in allowed:
            message = f"{name} must be {wanted}, not {text!r}."
            if parameter.kind is int and type(value) is float and not value.is_integer():
                message += " If fractions make sense, give its default a decimal point."
            raise ReportError(message)
    return json.loads(json.dumps(value, default=list))  # papermill cannot write tuples or sets


def distribute(pairs: list[list[str]], questions: list[Question]) -> dict[Question, dict[str, Any]]:
    """Each notebook's share of the parameters."""
    known = sorted({name for question in questions for name in declared(question)})
    for name, _ in pairs:
        if name not in known:
            guess = nearest(name, known)
            hint = f"Did you mean {guess!r}?" if guess else "'course-report list' shows the names."
            raise ReportError(f"No selected notebook has the parameter {name!r}. {hint}")
    return {
        question: {
            name: read_value(name, text, declared(question)[name])
            for name, text in sorted(dict(pairs).items())
            if name in declared(question)
        }
        for question in questions
    }


def portable(values: dict[str, Any]) -> dict[str, Any]:
    """For anything that is handed in: a path shrinks to its last name, which says nothing of this machine."""

    def is_full_path(name: str, value: Any) -> bool:
        is_text = isinstance(value, str) and name.endswith(PATH_ENDINGS)
        return isinstance(value, Path) or (is_text and Path(value).is_absolute())

    return {name: Path(value).name if is_full_path(name, value) else value for name, value in values.items()}


def as_typed(values: dict[str, Any]) -> str:
    """The -p options that give these values."""
    texts = {name: str(v) if isinstance(v, str | Path) else json.dumps(v) for name, v in values.items()}
    return " ".join(shlex.join(["-p", name, text]) for name, text in texts.items())


def named_paths(question: Question, values: dict[str, Any]) -> list[Path]:
    """The data that the parameters name: a path parameter's value, and any given text that is a path."""
    named = [
        parameter.default
        for name, parameter in declared(question).items()
        if name.endswith(PATH_ENDINGS) and name not in values
    ]
    for value in values.values():
        named += value if isinstance(value, list) else [value]
    texts = [str(item) for item in named if isinstance(item, str | Path) and item]
    paths = [question.path.parent / os.path.expanduser(text) for text in texts]  # noqa: PTH111
    return [path.resolve() for path in paths if os.path.exists(path)]  # noqa: PTH110
