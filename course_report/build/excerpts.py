"""The parts of a Python module that a run used."""

import ast
from collections.abc import Callable

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORTS = (ast.Import, ast.ImportFrom)


def is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_stored_argument(node: ast.stmt) -> bool:
    """`self.passes = passes`."""
    match node:
        case ast.Assign([ast.Attribute(ast.Name("self"), name)], ast.Name(value)):
            return name == value
    return False


def is_telling(method: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return not all(map(is_stored_argument, method.body))


def names_in(nodes: list[ast.stmt], context: type) -> set[str]:
    names = [inner for node in nodes for inner in ast.walk(node) if isinstance(inner, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, context)}


class Module:
    def __init__(self, source: str) -> None:
        self.lines, self.body = source.split("\n"), ast.parse(source).body

    def text(self, node: ast.stmt, last: int | None = None) -> str:
        """With its decorators, and the comments just above."""
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
        while first and self.lines[first - 1].lstrip().startswith("#"):
            first -= 1
        return "\n".join(self.lines[first : last or node.end_lineno])

    def heading(self, node: ast.ClassDef | ast.FunctionDef) -> str:
        """The lines before the body."""
        first = node.body[0]
        return self.text(node, max(node.lineno, (first.end_lineno or 0) - len(self.text(first).split("\n"))))

    def outline(self, node: ast.FunctionDef) -> str:
        """The signature and the docstring."""
        first = node.body[0]
        heading = self.text(node, first.end_lineno) if is_docstring(first) else self.heading(node)
        return f"{heading}\n{' ' * first.col_offset}..."

    def excerpt(self, is_wanted: Callable[[str], bool], is_outlined: Callable[[str], bool]) -> str:
        """The docstring, the functions and methods that are wanted, and the constants that those name."""
        parts: dict[ast.stmt, str] = {}
        used: list[ast.stmt] = []

        def shown(node: ast.stmt, name: str) -> str:
            if isinstance(node, ast.FunctionDef) and is_outlined(name):
                return self.outline(node)
            used.append(node)
            return self.text(node)

        for node in self.body:
            if isinstance(node, FUNCTIONS) and is_wanted(node.name):
                parts[node] = shown(node, node.name)
            elif isinstance(node, ast.ClassDef):
                names: dict[ast.stmt, str] = {
                    m: f"{node.name}.{m.name}"
                    for m in node.body
                    if isinstance(m, FUNCTIONS) and is_telling(m)
                }
                methods = {m: name for m, name in names.items() if is_wanted(name)}
                if set(methods.values()) - {f"{node.name}.__init__"}:  # to construct is not to use
                    kept = [m for m in node.body if m in methods or is_docstring(m) or is_definition(m)]
                    body = "\n\n".join(shown(m, methods.get(m, "")) for m in kept)
                    parts[node] = f"{self.heading(node)}\n{body}"
        if not parts:
            return ""
        for node in reversed(self.body):
            if is_definition(node) and names_in([node], ast.Store) & names_in(used, ast.Load):
                parts[node] = self.text(node)
                used.append(node)
        kept = [node for node in self.body if node in parts or (node is self.body[0] and is_docstring(node))]
        return "\n\n".join(parts.get(node) or self.text(node) for node in kept)

    def is_idle(self, ran: set[str]) -> bool:
        """Whether it holds nothing but functions, in classes or not, of which none ran."""

        def idle(node: ast.stmt, prefix: str = "") -> bool:
            if isinstance(node, ast.ClassDef):
                return all(idle(inner, f"{prefix}{node.name}.") for inner in node.body)
            if isinstance(node, FUNCTIONS):
                return prefix + node.name not in ran
            return isinstance(node, IMPORTS) or is_docstring(node)

        return all(map(idle, self.body))


def is_definition(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) or (isinstance(node, ast.AnnAssign) and node.value is not None)
