"""Which names a cell sets, and, inside a kernel, noticing one that replaces a value given with -p."""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Any

GIVEN = "Parameters given with -p"  # the comment that opens the injected cell


def bindings(statement: ast.AST) -> Iterator[tuple[str, Any]]:
    """Each name that it sets, with the syntax of its value."""
    match statement:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            yield from zip(map(ast.unparse, targets), values, strict=False)
        case ast.Assign(targets, value):
            yield from ((target.id, value) for target in targets if isinstance(target, ast.Name))
        case ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
            yield name, value
        case ast.AugAssign(ast.Name(name)):
            yield name, statement


def is_converted(name: str, code: str) -> bool:
    """Whether the code assigns to `name`, and only from itself: `n = int(n)`, or `n = parameter("n")`."""
    values = [value for node in ast.walk(ast.parse(code)) for bound, value in bindings(node) if bound == name]
    return bool(values) and all(re.search(rf"\b{name}\b", ast.unparse(value)) for value in values)


def watcher(shell: Any, note: Callable[..., None]) -> Callable[[Any], None]:
    """What to call after each cell. A given None asks the notebook to choose."""
    values: dict[str, Any] = {}

    def look(result: Any) -> None:
        code = result.info.raw_cell
        if code.startswith(f"# {GIVEN}\n"):
            values.update(dict.fromkeys(re.findall(r"(?m)^(\w+) = ", code)))
        for name, before in values.items():
            values[name] = now = shell.user_ns.get(name, before)
            is_changed = before is not None and now is not before and repr(now) != repr(before)
            if is_changed and not is_converted(name, shell.transform_cell(code)):
                note("replaced", name, lambda _: len(shell.user_ns["_ih"]) - 1)  # %run nests cells

    return look
