"""What a name with subscripts stands for: a definition, a variable, or a part of either."""

import ast
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace

import sympy as sp

from . import tensors
from . import terms as t
from .calculus import delta
from .outcomes import Refused
from .parsing import Line
from .scope import Definition, Scope
from .tensors import OUTCOME, Tensor, fresh, number
from .terms import Expr, Fact

DEEPEST_RECURSION, LAST_NUMERAL = 8, 100


@dataclass
class Notes:
    """What reading a chain finds out on the way."""

    domain: list[Fact] = field(default_factory=list)
    least: dict[str, int] = field(default_factory=dict)  # x[i][3] needs a length of 3 or more
    labels: dict[str, set[tuple[Expr, ...]]] = field(default_factory=dict)  # the subscripts of each name
    declared: set[str] = field(default_factory=set)  # the names whose kinds a proof may use
    bounds: list[list[Line]] = field(default_factory=list)  # assumptions, other than those given to derive
    constants: set[str] = field(default_factory=set)  # held constant by a derivative or an expectation
    numbers: set[str] = field(default_factory=set)  # undeclared, and scaling a vector or a matrix


@dataclass(frozen=True)
class Names(ABC):
    scope: Scope
    notes: Notes = field(default_factory=Notes)
    bound: dict[str, Expr] = field(default_factory=dict)
    inside: tuple[Definition, ...] = ()
    held: frozenset[str] = frozenset()  # defined names that a derivative treats as variables
    given: frozenset[str] = frozenset()  # names with a value for this chain, which every derivative holds
    arguments: dict[str, tuple[Tensor, str]] = field(default_factory=dict)  # of a function, and their text

    @abstractmethod
    def of(self, node: ast.expr) -> Tensor: ...

    def undeclared(self, value: Tensor) -> set[str]:
        return t.names(value.any_entry()) - {*self.scope.declarations, *self.held}

    def named(self, name: str, indices: list[Expr]) -> Tensor:
        if name in self.arguments:
            return self.part_of(self.argument(name), indices)
        declared = self.scope.declared(name)
        uses = self.notes.labels.setdefault(name, set())
        if definitions := self.definitions_for(name, len(indices)):
            if definitions[-1].arguments:
                raise Refused(f"{name} is a function. Write {name}({', '.join(definitions[-1].arguments)}).")
            uses.add(tuple(indices))
            reader = replace(self, arguments={}) if name in self.given else self
            value = reader.expanded(definitions, indices)
            if name not in self.held:
                return value
            if OUTCOME in t.free(value.any_entry()):
                raise Refused(f"{name} is random, so it is not a variable.")
            variable = tensors.from_entries(tuple(value.sizes), lambda *at: t.entry(name, *indices, *at))
            return variable if value.rows else variable.T
        if name == "delta" and len(indices) == 2 and name not in self.scope.declarations:
            return number(delta(*indices))
        if name == "pi" and not indices and (name not in self.scope.declarations or declared.shape):
            return number(sp.pi)
        if "function" in declared.kinds:
            raise Refused(f"{name} is a function. Give it an argument.")
        labels = indices[: len(indices) - self.picking(name, indices)]
        uses.add(tuple(labels))
        if declared.shape and any(
            use and not t.free(use[-1]) and len(use) - 1 in map(len, uses) for use in uses
        ):
            raise Refused(
                f"A numbered {name} could be a part of {name}, or another of its kind. For an entry, use an "
                f"index or write ({name}.T)[1]. For another, use another name."
            )
        if "identity" in declared.kinds:
            whole = tensors.from_entries(declared.shape, delta)
        else:
            outcome = [OUTCOME] if "random" in declared.kinds else []
            whole = tensors.from_entries(declared.shape, lambda *at: t.entry(name, *outcome, *labels, *at))
        return self.part_of(whole, indices[len(labels) :])

    def argument(self, name: str) -> Tensor:
        """Within another definition it has two meanings, which agree only if it is passed as itself."""
        (value, text), here = self.arguments[name], self.inside[-1]
        if name not in here.arguments and text.strip("()") != name:
            function = next(d.name for d in reversed(self.inside) if name in d.arguments)
            raise Refused(
                f"`{name}` is an argument of {function}, and also stands in the definition of {here.name}. "
                f"If it should change there too, make it an argument of {here.name}, or write that out. "
                f"If not, give the argument of {function} another name."
            )
        return value

    def as_declared(self, name: str, indices: list[Expr], value: Tensor) -> Tensor:
        """A value has the shape of its name. 0 has any."""
        shape = self.scope.declared(name).shape[self.picking(name, indices) :]
        if shape and not value.sizes and value.number() == 0:
            return tensors.from_entries(shape, lambda *_: sp.S.Zero)
        if name in self.scope.declarations and tuple(value.sizes) != shape:
            raise Refused(f"The value of {name} is {value}, which is not how {name} was declared.")
        return value

    def picking(self, name: str, indices: list[Expr]) -> int:
        """How many of the last subscripts pick an entry or a row, as against a member of a family."""
        declared = self.scope.declared(name)
        shape, sizes = declared.shape, [i.size if isinstance(i, t.Index) else None for i in indices]
        if not shape:
            return 0
        last = set(sizes[-len(shape) :])
        numerals_pick = len(shape) == 2 or shape[0].isdecimal() or "sums to one" in declared.kinds
        if len(indices) >= len(shape) and last <= {*shape, None} and (numerals_pick or None not in last):
            return len(shape)
        if len(shape) == 2 and sizes[-1:] == [shape[0]] != [shape[1]]:
            return 1
        if {index.size for index in t.free(sp.Tuple(*indices))} & set(shape):
            raise Refused(f"It is not clear which part of {name} is meant. Give an index for each size.")
        return 0

    def part_of(self, whole: Tensor, indices: list[Expr]) -> Tensor:
        if len(indices) > len(whole.sizes):
            raise Refused(f'Too many subscripts for {whole}. Declare a vector as declare("w", "d").')
        for index, size in zip(indices, whole.sizes, strict=False):
            if index.is_Integer and 1 <= index <= (int(size) if size.isdecimal() else LAST_NUMERAL):
                self.notes.least[size] = max(self.notes.least.get(size, 1), int(index))
            elif index != t.Size(size) and not (isinstance(index, t.Index) and index.size == size):
                raise Refused(f"This subscript must run from 1 to {size}.")
        if not indices:
            return whole
        if len(indices) < len(whole.sizes):
            return Tensor(whole.columns, tensors.ONE, lambda j, _: whole.at(indices[0], j))
        return number(whole.at(indices[0], indices[-1]))

    def definitions_for(self, name: str, count: int) -> list[Definition]:
        """Those with as many subscripts, or else those of the whole, or else those of the entries."""
        found = [d for d in self.scope.definitions if d.name == name]
        found = [d for d in found if len(d.parameters) == count or d not in self.inside]
        if name == "pi" and not count:
            found = [d for d in found if not d.parameters]
        counts = {len(d.parameters) for d in found}
        nearest = min(counts, key=lambda n: (n > count, abs(n - count)), default=0)
        return [d for d in found if len(d.parameters) == nearest]

    def expanded(self, definitions: list[Definition], indices: list[Expr]) -> Tensor:
        name, parameters = definitions[-1].name, definitions[-1].parameters
        if len(parameters) > len(indices):
            return self.assembled(definitions, indices)
        for place, index in enumerate(indices[: len(parameters)]):
            if not index.is_Integer and any(isinstance(d.parameters[place], int) for d in definitions):
                return self.by_cases(definitions, indices, place)
        fitting = [
            d
            for d in definitions
            if all(isinstance(p, str) or p == i for p, i in zip(d.parameters, indices, strict=False))
        ]
        if not fitting:
            return number(t.entry(name, *indices))
        definition = min(fitting, key=lambda d: sum(isinstance(p, str) for p in d.parameters))
        if self.inside.count(definition) > DEEPEST_RECURSION:
            raise Refused(f"{name} is defined by itself. Give the new value a new name, such as {name}_new.")
        bound = {p: i for p, i in zip(definition.parameters, indices, strict=False) if isinstance(p, str)}
        for letter, index in bound.items():
            size = self.scope.ranges.get(letter)
            if size and isinstance(index, t.Index) and index.size != size:
                raise Refused(f"This subscript of {name} runs to {size}, not {index.size}.")
        value = replace(self, bound=bound, inside=(*self.inside, definition)).of(definition.formula)
        if name in self.given:
            value = self.as_declared(name, indices[: len(parameters)], value)
        return self.part_of(value, indices[len(parameters) :])

    def assembled(self, definitions: list[Definition], indices: list[Expr]) -> Tensor:
        """The vector z, where z[j] is defined."""
        name, parameters = definitions[-1].name, definitions[-1].parameters
        sizes = tuple(self.scope.ranges.get(str(letter), "") for letter in parameters[len(indices) :])
        if not all(sizes) or len(sizes) > 2 or self.scope.declared(name).shape not in ((), sizes):
            raise Refused(f"{name} is defined with subscripts. Give them all.")
        places = [fresh(size) for size in sizes]
        body = self.expanded(definitions, indices + places).number()
        return tensors.from_entries(sizes, lambda *at: t.put(body, places, at))

    def by_cases(self, definitions: list[Definition], indices: list[Expr], place: int) -> Tensor:
        """p[k], where p[1] and p[2] are defined."""
        index = indices[place]
        if not (isinstance(index, t.Index) and index.size.isdecimal()):
            raise Refused(
                f"{definitions[0].name} is defined case by case. "
                "Use a numeral, or an index of a fixed size, as in Algebra(k=2)."
            )
        numerals = [sp.Integer(n + 1) for n in range(int(index.size))]
        cases = [self.expanded(definitions, [*indices[:place], n, *indices[place + 1 :]]) for n in numerals]
        return tensors.entrywise(
            lambda *values: sum(delta(index, n) * x for n, x in zip(numerals, values, strict=True)), *cases
        )
