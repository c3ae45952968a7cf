"""What the names mean at one place in a notebook."""

import ast
from dataclasses import dataclass, field

from .outcomes import Refused
from .parsing import Line, subscripts

KINDS = {  # each kind, and the numbers of sizes that it can have
    **dict.fromkeys(("real", "positive", "nonnegative", "sign", "binary", "count"), (0, 1, 2)),
    **dict.fromkeys(("sums to one", "unit"), (1,)),
    **dict.fromkeys(("symmetric", "positive definite", "identity"), (1, 2)),
    "orthonormal": (2,),
    "function": (0,),
}
SQUARE = {"symmetric", "positive definite", "identity"}
DISCRETE = {"sign", "binary", "count"}
COMPATIBLE = [
    {"positive", "nonnegative", "sums to one"},
    {"binary", "nonnegative", "sums to one"},
    {"count", "positive", "nonnegative"},
    {"symmetric", "positive definite"},
    {"symmetric", "positive", "nonnegative"},
]


@dataclass(frozen=True)
class Declaration:
    shape: tuple[str, ...] = ()
    kinds: frozenset[str] = frozenset()
    given: tuple[list[Line], ...] = ()


@dataclass(frozen=True)
class Definition:
    name: str
    parameters: tuple[str | int, ...]
    formula: ast.expr

    @property
    def key(self) -> tuple[str, tuple[int | None, ...]]:
        """p[i] and p[j] are one definition; p[0] and p[1] are two."""
        return self.name, tuple(p if isinstance(p, int) else None for p in self.parameters)


@dataclass
class Scope:
    sizes: set[str]
    ranges: dict[str, str]
    declarations: dict[str, Declaration] = field(default_factory=dict)
    definitions: list[Definition] = field(default_factory=list)

    def declared(self, name: str) -> Declaration:
        return self.declarations.get(name, Declaration())

    def kinds(self, name: str) -> frozenset[str]:
        return self.declared(name).kinds


def declaration(shape: tuple[str, ...], kind: str, given: list[list[Line]]) -> Declaration:
    kinds = {part.strip() for part in kind.split(",")}
    for name in sorted(kinds):
        if name not in KINDS:
            raise Refused(f'"{name}" is not a kind. Choose from: {", ".join(KINDS)}.')
        if len(shape) not in KINDS[name]:
            raise Refused(f'The kind "{name}" takes {" or ".join(map(str, KINDS[name]))} sizes.')
    kinds.discard("real")
    if len(kinds) > 1 and not any(kinds <= group for group in COMPATIBLE):
        raise Refused(f'The kinds "{kind}" cannot be combined. Keep one, and say the rest with given=.')
    if kinds & SQUARE:
        if shape[0] != shape[-1]:
            raise Refused(f'A matrix of the kind "{kind}" is square. Give the same size twice.')
        shape, kinds = (shape[0], shape[0]), kinds | {"symmetric"}
    return Declaration(shape, frozenset(kinds), tuple(given))


def defined(left: ast.expr, formula: ast.expr) -> Definition:
    name, written = (left.value, subscripts(left)) if isinstance(left, ast.Subscript) else (left, [])
    texts = [ast.unparse(part) for part in written]
    letters = [text for text in texts if not text.isdecimal()]
    if not isinstance(name, ast.Name) or not all(map(str.isidentifier, letters)):
        raise Refused(f"Cannot define `{ast.unparse(left)}`. The left side is a name, as in J or p[i, l].")
    if len(set(letters)) < len(letters):
        raise Refused(f"`{ast.unparse(left)}` repeats an index. Give each place its own letter.")
    return Definition(name.id, tuple(int(text) if text.isdecimal() else text for text in texts), formula)
