"""The parts of a formula for one entry of a result.

sympy does the arithmetic, but is told nothing about these parts. So it makes only those simplifications that
hold for all complex numbers, and every other one is a rule in `normal` that first checks its condition.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from .work import spend

Expr = Any  # sympy has no type annotations


class Index(sp.Symbol):
    """Named "size:tag". It runs from 1 to that size."""

    @property
    def size(self) -> str:
        return self.name.partition(":")[0]


class Size(sp.Symbol):
    pass


def size_value(size: str) -> Expr:
    return sp.Integer(size) if size.isdecimal() else Size(size)


class Term(sp.Expr):
    is_commutative = True
    is_number = False


class Named(Term):
    @property
    def name(self) -> str:
        return self.args[0].name


class Entry(Named):
    """Entry(name, *labels, *position): one number of a variable."""

    @property
    def indices(self) -> tuple[Expr, ...]:
        return self.args[1:]


class Unknown(Named):
    """Unknown(name, orders, *arguments): a function, differentiated so many times by each argument."""


class Delta(Term):
    pass


class Exp(Term):
    pass


class Log(Term):
    pass


class Abs(Term):
    pass


class Factorial(Term):
    pass


class Power(Term):
    """A power whose exponent is not a rational number."""


class Binder(Term):
    """Binder(body, *indices)."""


class Total(Binder):
    pass


class Product(Binder):
    pass


class Largest(Binder):
    pass


class Grid(Binder):
    """Grid(body, row, column): a square matrix."""


class Det(Term):
    """Det(grid)."""


class Inverse(Term):
    """Inverse(grid, row, column): one entry of the inverse."""


@dataclass(frozen=True)
class Fact:
    """`value relation 0`, for every value of its arbitrary indices."""

    value: Expr
    relation: str
    text: str = ""


def is_arbitrary(index: Index) -> bool:
    """As against an index that is free in the chain, and so has one value all through it."""
    return index.name.partition(":")[2].startswith("_")


def entry(name: str, *indices: Expr) -> Expr:
    return Entry(Str(name), *indices)


def power(base: Expr, exponent: Expr) -> Expr:
    factor = base.as_coeff_Mul()[0]
    is_huge = factor.is_Rational and max(abs(factor.p), factor.q).bit_length() > 1000
    if exponent.is_Rational and abs(exponent) <= 1000 and not is_huge:
        return base**exponent
    return Power(base, exponent)


def cell(grid: Expr, row: Expr, column: Expr) -> Expr:
    return put(grid.args[0], grid.args[1:], [row, column])


def put(value: Expr, indices: Iterable[Index], values: Iterable[Expr]) -> Expr:
    """Substitutes for free indices. A binder that would capture one of the values is renamed first."""
    change = {old: new for old, new in zip(indices, values, strict=True) if old in free(value)}
    if not change:
        return value
    spend(3)
    if isinstance(value, Index):
        return change[value]
    if isinstance(value, Binder):
        body, *bound = value.args
        incoming = free(sp.Tuple(*change.values()))
        if incoming & set(bound):
            body, bound = opened(value, incoming)
        return value.func(put(body, change, change.values()), *bound)
    return value.func(*(put(part, change, change.values()) for part in value.args))


@lru_cache(maxsize=20_000)
def free(value: Expr) -> frozenset[Index]:
    if isinstance(value, Index):
        return frozenset([value])
    if isinstance(value, Binder):
        return free(value.args[0]) - set(value.args[1:])
    return frozenset().union(*map(free, value.args))


def names(*values: Expr) -> set[str]:
    spend(sum(map(length, values)) // 8)
    return {part.name for value in values for part in value.atoms(Named)}


@lru_cache(maxsize=20_000)
def length(value: Expr) -> int:
    """The number of its parts. A long number counts as many."""
    return (
        1 + sum(map(length, value.args)) + (value.p * value.q if value.is_Rational else 0).bit_length() // 64
    )


def unused(size: str, taken: Iterable[Index], tag: str = "o") -> Index:
    taken = set(taken)
    return next(index for n in count() if (index := Index(f"{size}:{tag}{n}")) not in taken)


def opened(binder: Expr, taken: Iterable[Index] = ()) -> tuple[Expr, list[Index]]:
    """The body, with new names for the bound indices, so that no substitution can capture one."""
    taken = {*taken, *binder.atoms(Index)}
    fresh: list[Index] = []
    for index in binder.args[1:]:
        fresh.append(unused(index.size, [*taken, *fresh]))
    return put(binder.args[0], binder.args[1:], fresh), fresh


def ordered(values: Iterable[Expr]) -> list[Expr]:
    return sorted(values, key=spelling)


@lru_cache(maxsize=20_000)
def spelling(value: Expr) -> str:
    """A key that orders formulas in the same way in every run."""
    if not value.args:
        return value.name if hasattr(value, "name") else f" {value}"
    return f"{type(value).__name__}({','.join(map(spelling, value.args))})"


def powers(monomial: Expr) -> Iterator[tuple[Expr, Expr]]:
    for factor in sp.Mul.make_args(monomial):
        yield factor.args if factor.is_Pow else (factor, sp.S.One)
