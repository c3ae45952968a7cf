"""Reading -p NAME VALUE against what the notebooks declare."""

import ast
import json
import os
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from .. import ReportError
from .catalogue import Question
from .privacy import is_credential
from .settings import nearest
from .watching import bindings

PATH_ENDINGS = ("_path", "_dir", "_folder", "_file")
WORDS = {"true": True, "false": False, "none": None, "null": None}
PASSWORD_IN_ADDRESS = re.compile(r"://[^/\s]*:[^/\s]*@|[?&](\w*key|\w*token)=")
SHELL_SIGNS = re.compile(r'["$`!%\\\n]')  # what some shell reads even between double quotes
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


def parameter_cells(question: Question) -> list[Any]:
    return [cell for cell in question.notebook.cells if "parameters" in cell.metadata.get("tags", [])]


def parsed(question: Question) -> tuple[list[str], list[ast.stmt]]:
    """The lines and the statements of the cell tagged `parameters`."""
    source = "\n".join(cell.source for cell in parameter_cells(question))
    lines = [line for line in source.splitlines() if not line.startswith(("%", "!"))]
    try:
        return lines, ast.parse("\n".join(lines)).body
    except SyntaxError as error:
        raise ReportError(f"{question.name}, parameters cell: {error}") from None


def declared(question: Question) -> dict[str, Parameter]:
    """Papermill's own reader skips lines with a second =."""
    lines, statements = parsed(question)
    found = {}
    for statement in statements:
        for name, value in bindings(statement):
            comment = lines[(statement.end_lineno or 1) - 1].encode()[statement.end_col_offset :].decode()
            default: Any = ...
            with suppress(ValueError, TypeError):
                json.dumps(written := ast.literal_eval(value))  # results.json must be able to hold it
                default = written
            is_float = isinstance(statement, ast.AnnAssign) and ast.unparse(statement.annotation) == "float"
            found[name] = Parameter(default, comment.strip(" #"), float if is_float else type(default))
    return found


def read_value(name: str, text: str, parameter: Parameter) -> Any:
    """A path becomes absolute, since kernels start in their notebook's folder."""
    value = text if parameter.kind is str else literal(text)
    names_a_file = isinstance(value, str) and Path(text).name != Path(text).stem and os.path.isfile(text)  # noqa: PTH113
    if value is not None and text and (name.endswith(PATH_ENDINGS) or names_a_file):
        return Path(text).expanduser().resolve()
    is_secret = is_credential(name) and (isinstance(value, str) or not name.lower().endswith(("key", "keys")))
    if (is_secret and value and value is not True) or PASSWORD_IN_ADDRESS.search(text):
        raise ReportError(
            f"{name} looks like a secret, and parameters are printed in the PDF and the zip. Put it in an "
            f"environment variable and read os.environ[{name.upper()!r}], or rename it if it is no secret."
        )
    if parameter.kind in (list, tuple) and type(value) in (int, float):
        value = [value]
    if value is not None and parameter.kind in KINDS:
        allowed, wanted = KINDS[parameter.kind]
        if type(value) not in allowed:
            message = f"{name} must be {wanted}, not {text!r}."
            if parameter.kind is int and type(value) is float and not value.is_integer():
                message += " If fractions make sense, give its default a decimal point."
            raise ReportError(message)
    return json.loads(json.dumps(value, default=list))  # papermill cannot write tuples or sets


def refuse_lost_values(question: Question, given: set[str]) -> None:
    """Values take effect just after the parameters cell, so its own lines miss them."""
    if len(parameter_cells(question)) > 1:
        raise ReportError(f"{question.name} has more than one cell tagged parameters. Join them, to use -p.")
    for statement in parsed(question)[1]:
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        uses, sets = ({n.id for n in names if isinstance(n.ctx, kind)} for kind in (ast.Load, ast.Store))
        if uses & given and not (sets and sets <= given):
            line = ast.unparse(statement).splitlines()[0]
            raise ReportError(
                f"{question.name}: '{line}' would not follow -p {min(uses & given)}. "
                "Move it from the parameters cell to the next one."
            )


def distribute(pairs: list[list[str]], questions: list[Question]) -> dict[Question, dict[str, Any]]:
    """Each notebook's share of the parameters."""
    known = sorted({name for question in questions for name in declared(question)})
    for name, _ in pairs:
        if name not in known:
            guess = nearest(name, known)
            hint = f"Did you mean {guess!r}?" if guess else "'course-report list' shows the names."
            raise ReportError(f"No selected notebook has the parameter {name!r}. {hint}")
    shares = {}
    for question in questions:
        parameters = declared(question)
        texts = {name: text for name, text in sorted(dict(pairs).items()) if name in parameters}
        if texts:
            refuse_lost_values(question, set(texts))
        shares[question] = {name: read_value(name, text, parameters[name]) for name, text in texts.items()}
    return shares


def portable(values: dict[str, Any]) -> dict[str, Any]:
    """For anything that is handed in: a path shrinks to its last name, which says nothing of this machine."""

    def is_full_path(name: str, value: Any) -> bool:
        is_text = isinstance(value, str) and name.endswith(PATH_ENDINGS)
        return isinstance(value, Path) or (is_text and Path(value).is_absolute())

    return {name: Path(value).name if is_full_path(name, value) else value for name, value in values.items()}


def quoted(text: str) -> str:
    """Double quotes where they will do, since Windows knows no others."""
    is_plain = shlex.quote(text) == text and "," not in text
    return text if is_plain else shlex.quote(text) if SHELL_SIGNS.search(text) else f'"{text}"'


def as_typed(values: dict[str, Any]) -> str:
    """The -p options that give these values."""

    def typed(value: Any) -> str:
        if isinstance(value, str | Path):
            return str(value)
        return repr(value) if '"' in json.dumps(value) else json.dumps(value)

    return " ".join(f"-p {name} {quoted(typed(value))}" for name, value in values.items())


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
