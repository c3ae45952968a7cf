"""The value of a term at a point: as an interval that surely holds it, or in exact arithmetic."""

import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import product
from random import Random
from typing import Any

import numpy as np
import sympy as sp
from mpmath.ctx_iv import MPIntervalContext

from . import terms as t
from .outcomes import Undefined
from .terms import Expr
from .work import spend

Place = dict[t.Index, int]
iv = MPIntervalContext()
iv.prec = 200
LARGEST_EXPONENT = 1e40


class Evaluation:
    """Interval arithmetic. So rounding can hide a difference, but never invent one."""

    highest_power = LARGEST_EXPONENT

    def __init__(self, sizes: dict[str, int], entry: Callable[[str, tuple[int, ...]], Fraction]) -> None:
        self.sizes, self.entry = sizes, entry
        self.known: dict[tuple[Expr, tuple[int, ...]], Any] = {}

    def size(self, name: str) -> int:
        return int(name) if name.isdecimal() else self.sizes[name]

    def places(self, indices: Any) -> Iterator[Place]:
        indices = list(indices)
        for values in product(*(range(1, self.size(index.size) + 1) for index in indices)):
            yield dict(zip(indices, values, strict=True))

    def subscript(self, value: Expr, at: Place) -> int:
        if value in at:
            return at[value]
        return int(value.xreplace(at | {size: self.size(size.name) for size in value.atoms(t.Size)}))

    def of(self, value: Expr, at: Place) -> Any:
        key = value, tuple(at[index] for index in t.free(value))
        spend(1)
        if key not in self.known:
            self.known[key] = self.computed(value, at)
        return self.known[key]

    def computed(self, value: Expr, at: Place) -> Any:
        match value:
            case sp.Rational():
                return self.number(Fraction(value.p, value.q))
            case t.Index():
                return self.function(value, [self.number(Fraction(at[value]))])
            case t.Entry():
                return self.number(
                    self.entry(value.name, tuple(self.subscript(i, at) for i in value.indices))
                )
            case t.Delta():
                return self.number(Fraction(len({self.subscript(index, at) for index in value.args}) == 1))
            case sp.Add() | sp.Mul():
                parts = (self.of(part, at) for part in value.args)
                return reduce(operator.add if value.is_Add else operator.mul, parts)
            case sp.Pow() if value.exp.is_Integer:
                base = self.of(value.base, at)
                if (value.exp < 0 and not self.is_nonzero(base)) or abs(value.exp) > self.highest_power:
                    raise Undefined
                return base ** int(value.exp)
            case t.Total() | t.Product() | t.Largest():
                values = [self.of(value.args[0], at | place) for place in self.places(value.args[1:])]
                if isinstance(value, t.Largest):
                    return self.function(value, values)
                return reduce(operator.add if isinstance(value, t.Total) else operator.mul, values)
            case t.Grid():
                body, row, column = value.args
                span = range(1, self.size(row.size) + 1)
                cells = [[self.of(body, at | {row: i, column: j}) for j in span] for i in span]
                return self.inverted(np.array(cells, dtype=object))
            case t.Det():
                return self.of(value.args[0], at)[0]
            case t.Inverse():
                if (inverse := self.of(value.args[0], at)[1]) is None:
                    raise Undefined
                return inverse[self.subscript(value.args[1], at) - 1][self.subscript(value.args[2], at) - 1]
        arguments = value.args[2:] if isinstance(value, t.Unknown) else value.args
        return self.function(value, [self.of(part, at) for part in arguments])

    def inverted(self, matrix: Any) -> tuple[Any, Any]:
        """The determinant and any inverse, by Faddeev and LeVerrier's rule, which needs no pivots."""
        n, coefficient, product = len(matrix), self.number(Fraction(1)), matrix * 0
        for k in range(1, n + 1):
            spend(n**3)
            adjugate = product + np.diag([coefficient] * n)
            product = matrix @ adjugate
            coefficient = -product.trace() / k
        return (-1) ** n * coefficient, adjugate / -coefficient if self.is_nonzero(coefficient) else None

    def number(self, value: Fraction) -> Any:
        return iv.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value

    def is_nonzero(self, value: Any) -> bool:
        return 0 not in value

    def function(self, value: Expr, arguments: list[Any]) -> Any:
        spend(3)
        x: Any = arguments[0] if arguments else None
        match value:
            case t.Index():
                return x
            case t.Size():
                return iv.mpf(self.size(value.name))
            case sp.NumberSymbol():
                return +iv.pi
            case t.Exp():
                return exp(x)
            case t.Log() if x.a > 0:
                return iv.log(x)
            case t.Abs():
                return abs(x)
            case t.Largest():
                return iv.mpf([max(v.a for v in arguments), max(v.b for v in arguments)])
            case t.Factorial() if x.a >= 0 and x.b < 1e6:
                return iv.factorial(x)
            case sp.Pow() | t.Power():
                y = arguments[1]
                if iv.isint(y) and abs(y).b < 1e6 and (y.a >= 0 or 0 not in x):
                    return x ** int(y.a)
                if x.a > 0:
                    return exp(y * iv.log(x))
                if x == 0 and y.a > 0:
                    return x
            case t.Unknown() if all(z.delta < 1e-30 for z in arguments):
                # A smooth function and its derivatives can have any values at finitely many points.
                orders = ",".join("'" * order for order in value.args[1]).rstrip(",")
                place = ", ".join(str(round(float(z.mid), 9) + 0) for z in arguments)
                return self.number(self.entry(f"{value.name}{orders}({place})", ()))
        raise Undefined


class Exact(Evaluation):
    """Each function is replaced by a random one, and each size that is used as a number by a random number.

    A difference that is exactly 0 all the same owes nothing to rounding, a branch or a coincidence of sizes.
    """

    highest_power = 100

    def number(self, value: Fraction) -> Any:
        return value

    def is_nonzero(self, value: Any) -> bool:
        spend((value.numerator.bit_length() // 500) ** 2)  # quotients are what makes numbers long
        return value != 0

    def function(self, value: Expr, arguments: list[Any]) -> Any:
        name = value.args[:2] if isinstance(value, t.Unknown) else type(value) if arguments else value
        digits = [f"{x.numerator:x}/{x.denominator:x}" for x in arguments]
        return Fraction(Random(f"{name}{digits}").getrandbits(64))


def exp(x: Any) -> Any:
    if abs(x).b > LARGEST_EXPONENT:
        raise Undefined
    return iv.exp(x)


def is_surely_positive(constant: Expr) -> bool:
    try:
        return Evaluation({}, lambda name, at: Fraction(0)).of(constant, {}).a > 0
    except Undefined:
        return False
