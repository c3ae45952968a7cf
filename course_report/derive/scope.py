"""What the names mean at one place in a notebook."""

import ast
from dataclasses import dataclass, field

from .outcomes import Refused
from .parsing import ARGUMENTS, Line, subscripts

ANY = (0, 1, 2)
KINDS = {  # each kind, the numbers of sizes that it can have, and how it prints after a name
    "positive": (ANY, r"\gt 0"),
    "nonnegative": (ANY, r"\ge 0"),
    "sign": (ANY, r"= \pm 1"),
    "binary": (ANY, r"\in \{0, 1\}"),
    "count": (ANY, r"\in \mathbb{N}_0"),
    "random": (ANY, r"\text{ random, with finitely many outcomes}"),
    "sums to one": ((1,), r"\text{ summing to 1}"),
    "unit": ((1,), r"\text{ of length 1}"),
    "symmetric": ((1, 2), r"\text{ symmetric}"),
    "positive definite": ((1, 2), r"\text{ positive definite}"),
    "identity": ((1, 2), r"\text{ the identity}"),
    "orthonormal": ((2,), r"\text{ orthonormal}"),
    "function": ((0,), r"\text{ smooth}"),
}
CHANCE, OUTCOMES = "chance of outcome", "outcomes"  # the hidden weights of an expectation, and their number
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
    arguments: tuple[str, ...] = ()  # of a function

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

    def __post_init__(self) -> None:
        self.declarations[CHANCE] = Declaration((OUTCOMES,), frozenset({"positive", "sums to one"}))

    def declared(self, name: str) -> Declaration:
        return self.declarations.get(name, Declaration())

    def kinds(self, name: str) -> frozenset[str]:
        return self.declared(name).kinds

    @property
    def random(self) -> set[str]:
        return {name for name in self.declarations if "random" in self.kinds(name)}

    def define(self, left: ast.expr, formula: ast.expr) -> None:
        new = defined(left, formula)
        taken = {*self.ranges, *(() if new.parameters else self.sizes)}
        if new.arguments:
            taken |= ARGUMENTS.keys() - {"sigma", "tanh"}  # these two print as any function does
        if clash := taken & {new.name, *new.arguments}:
            raise Refused(f"{min(clash)} is an index, a size or a built-in function. Use another name.")
        self.definitions = [*(old for old in self.definitions if old.key != new.key), new]


def declaration(shape: tuple[str, ...], kind: str, given: list[list[Line]]) -> Declaration:
    kinds = {part.strip() for part in kind.split(",")} - {"real"}
    for name in sorted(kinds):
        if name not in KINDS:
            raise Refused(f'"{name}" is not a kind. Choose from: {", ".join(KINDS)}.')
        if len(shape) not in KINDS[name][0]:
            raise Refused(f'The kind "{name}" takes {" or ".join(map(str, KINDS[name][0]))} sizes.')
    if any(chain[1].relation == "=" for chain in given):
        raise Refused("A declaration takes only inequalities. Give a value in derive, or with define.")
    if len(kinds - {"random"}) > 1 and not any(kinds - {"random"} <= group for group in COMPATIBLE):
        raise Refused(f'The kinds "{kind}" cannot be combined. Keep one, and say the rest with given=.')
    if kinds & SQUARE:
        if shape[0] != shape[-1]:
            raise Refused(f'A matrix of the kind "{kind}" is square. Give the same size twice.')
        shape, kinds = (shape[0], shape[0]), kinds | {"symmetric"}
    return Declaration(shape, frozenset(kinds), tuple(given))


def defined(left: ast.expr, formula: ast.expr) -> Definition:
    if isinstance(left, ast.Call):
        arguments = tuple(dict.fromkeys(node.id for node in left.args if isinstance(node, ast.Name)))
        if len(arguments) == len(left.args):
            return Definition(ast.unparse(left.func), (), formula, arguments)
    name, written = (left.value, subscripts(left)) if isinstance(left, ast.Subscript) else (left, [])
    texts = [ast.unparse(part) for part in written]
    letters = [text for text in texts if not text.isdecimal()]
    if not isinstance(name, ast.Name) or not all(map(str.isidentifier, letters)):
        raise Refused(f"Cannot define `{ast.unparse(left)}`. Write the left side as J, p[i, l] or f(z).")
    if len(set(letters)) < len(letters):
        raise Refused(f"`{ast.unparse(left)}` repeats an index. Give each place its own letter.")
    return Definition(name.id, tuple(int(text) if text.isdecimal() else text for text in texts), formula)
