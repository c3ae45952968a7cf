"""Seeded random points that respect each name's kind and every assumption."""

from fractions import Fraction
from random import Random
from typing import Any

from sympy import Add

from . import terms as t
from .evaluation import Evaluation, Place
from .outcomes import Undefined
from .scope import Scope
from .terms import Expr, Fact, is_arbitrary
from .work import spend

REPAIRS = 60
Key = tuple[str, tuple[int, ...]]


class Point:
    """Draws each number when it is first asked for. `pool` holds the sizes of number to favour."""

    def __init__(self, scope: Scope, sizes: dict[str, int], seed: int, pool: list[Fraction]) -> None:
        self.scope, self.sizes, self.pool, self.random = scope, sizes, pool, Random(seed)
        self.drawn: dict[Key, Fraction] = {}
        self.shown: dict[Key, Fraction] = {}
        self.touched: list[Key] = []
        self.moved: dict[Key, Any] = {}  # intervals that hold a solution

    def evaluation(self) -> Evaluation:
        return Evaluation(self.sizes, self.entry)

    def draw(self) -> Fraction:
        if self.pool and self.random.random() < 0.7:
            return self.random.choice(self.pool) * self.random.choice((-1, 1))
        return Fraction(self.random.choice((-1, 1)) * self.random.randint(1, 40), 16)

    def raw(self, name: str, *at: int) -> Fraction:
        spend(1)
        self.touched.append((name, at))
        if (name, at) not in self.drawn:
            self.drawn[name, at] = self.draw()
        return self.drawn[name, at]

    def entry(self, name: str, at: tuple[int, ...]) -> Fraction:
        try:
            self.shown[name, at] = (
                self.moved[name, at] if (name, at) in self.moved else self.constrained(name, at)
            )
        except ZeroDivisionError:
            raise Undefined from None
        return self.shown[name, at]

    def plain(self, name: str, *at: int) -> Fraction:
        kinds, value = self.scope.kinds(name), self.raw(name, *at)
        if "sign" in kinds:
            return Fraction(1 if value > 0 else -1)
        if "binary" in kinds:
            return Fraction(value > 0)
        if "count" in kinds:
            value = Fraction(int(2 * value))
        if "positive" in kinds:
            return abs(value) or Fraction(1)
        return abs(value) if kinds & {"nonnegative", "count"} else value

    def constrained(self, name: str, at: tuple[int, ...]) -> Fraction:
        kinds, shape = self.scope.kinds(name), self.scope.declared(name).shape
        if not shape or len(at) < len(shape):
            return self.plain(name, *at)
        labels, position = at[: -len(shape)], at[-len(shape) :]
        span = range(1, int(self.sizes.get(shape[0], shape[0])) + 1)
        if "sums to one" in kinds and "binary" in kinds:
            return Fraction(position[0] == max(span, key=lambda k: self.raw(name, *labels, k)))
        if "sums to one" in kinds:
            return self.plain(name, *at) / sum(self.plain(name, *labels, k) for k in span)
        if "positive definite" in kinds:  # L Lᵀ, for a triangular L with no 0 on its diagonal
            rows = [[self.raw(name, *labels, i, k) or Fraction(i == k) for k in span[:i]] for i in position]
            return sum((a * b for a, b in zip(*rows, strict=False)), Fraction(0))
        if kinds & {"unit", "orthonormal"}:  # a column of a product of reflections
            column: list[Any] = [Fraction(k == (*position, 1)[1]) for k in span]
            for turn in range(1 + (self.raw(name, *labels, 0, 0) > 0)):
                v = [self.raw(name, *labels, -1 - turn, k) for k in span]
                along = 2 * sum(a * b for a, b in zip(v, column, strict=True)) / sum(a * a for a in v)
                column = [x - along * a for x, a in zip(column, v, strict=True)]
            return column[position[0] - 1]
        return self.plain(name, *labels, *(sorted(position) if "symmetric" in kinds else position))

    def solves(self, gap: Expr, places: list[Place]) -> bool:
        """Whether the gap is 0 in all these places. If it is a name less other terms, that name is moved."""
        evaluation = self.evaluation()
        for term in Add.make_args(gap):
            is_alone = isinstance(term, t.Entry) and term.name not in t.names(gap - term)
            if is_alone and t.free(gap) <= t.free(term) and self.scope.kinds(term.name) <= {"positive"}:
                for at in places:
                    key = term.name, tuple(evaluation.subscript(index, at) for index in term.indices)
                    self.moved[key] = evaluation.of(term - gap, at)
                return all(x.a > 0 for (name, _), x in self.moved.items() if self.scope.kinds(name))
        return all(evaluation.of(gap, at) == 0 for at in places)

    def broken(self, facts: list[Fact], at: Place) -> bool:
        """Whether some fact may fail. If so, `touched` lists the numbers that it depends on."""
        for fact in facts:
            for place in self.evaluation().places(filter(is_arbitrary, t.ordered(t.free(fact.value)))):
                self.touched = []
                try:
                    if not surely(self.evaluation().of(fact.value, at | place), fact.relation):
                        return True
                except Undefined:
                    return True
        return False

    def repaired(self, facts: list[Fact], at: Place) -> bool:
        for _ in range(REPAIRS):
            if not self.broken(facts, at):
                return True
            if not self.touched:
                return False
            key = self.random.choice(self.touched)
            old = self.drawn[key]
            self.drawn[key] = self.random.choice([-old, -old, old / 4, old * 4, self.draw(), self.draw()])
        return False


class GenericPoint(Point):
    """Large random integers, under only those constraints that are linear. No discrete case is missed."""

    def draw(self) -> Fraction:
        return Fraction(self.random.getrandbits(64))

    def constrained(self, name: str, at: tuple[int, ...]) -> Fraction:
        kinds = self.scope.kinds(name)
        if "sums to one" in kinds and at[-1] == 1:
            size = self.scope.declared(name).shape[0]
            others = range(2, int(self.sizes.get(size, size)) + 1)
            return 1 - sum((self.raw(name, *at[:-1], k) for k in others), Fraction(0))
        return self.raw(name, *at[:-2], *(sorted(at[-2:]) if "symmetric" in kinds else at[-2:]))


def surely(value: Any, relation: str) -> bool:
    """Whether every number in the interval stands in this relation to 0."""
    return {">": value.a > 0, ">=": value.a >= 0, "!=": 0 not in value}[relation]
