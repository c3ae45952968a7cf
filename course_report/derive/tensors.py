"""Numbers, vectors and matrices of any size, each held as a rule for its entries."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import sympy as sp

from . import calculus
from . import terms as t
from .outcomes import Refused
from .scope import CHANCE, OUTCOMES
from .terms import Expr
from .work import spend

ONE = ""  # the width of a vector, and both sizes of a number
OUTCOME = t.Index(f"{OUTCOMES}:.outcome")  # the hidden first subscript of a random name
_serial = count()


def fresh(size: str, tag: str = "_") -> Expr:
    return t.Index(f"{size}:{tag}{next(_serial):09}") if size else None


@dataclass(frozen=True)
class Tensor:
    rows: str
    columns: str
    rule: Callable[[Expr, Expr], Expr]

    def at(self, row: Expr, column: Expr) -> Expr:
        value = self.rule(row, column)
        spend(2 + t.length(value) // 8)
        return value

    @property
    def shape(self) -> tuple[str, str]:
        return self.rows, self.columns

    @property
    def sizes(self) -> list[str]:
        return [size for size in self.shape if size]

    @property
    def T(self) -> "Tensor":
        return Tensor(self.columns, self.rows, lambda i, j: self.at(j, i))

    def __str__(self) -> str:
        return f"{self.rows or 1}×{self.columns or 1}" if self.sizes else "a number"

    def any_entry(self) -> Expr:
        return self.at(fresh(self.rows), fresh(self.columns))

    def number(self) -> Expr:
        if self.sizes:
            raise Refused(f"A number is needed, but this is {self}.")
        return self.at(None, None)

    def map(self, function: Callable[[Expr], Expr]) -> "Tensor":
        return Tensor(self.rows, self.columns, lambda i, j: function(self.at(i, j)))


def number(value: Expr) -> Tensor:
    return Tensor(ONE, ONE, lambda i, j: value)


def from_entries(sizes: tuple[str, ...], rule: Callable[..., Expr]) -> Tensor:
    rows, columns = (*sizes, ONE, ONE)[:2]
    return Tensor(rows, columns, lambda i, j: rule(*(i, j)[: len(sizes)]))


def entrywise(function: Callable[..., Expr], *parts: Tensor) -> Tensor:
    """A number stands for itself in every entry."""
    shapes = {part.shape for part in parts if part.sizes} or {(ONE, ONE)}
    if len(shapes) > 1:
        raise Refused(f"The shapes differ: {' and '.join(map(str, parts))}. Check each .T and declare.")
    return Tensor(*shapes.pop(), lambda i, j: function(*(part.at(i, j) for part in parts)))


def add(left: Tensor, right: Tensor) -> Tensor:
    if {len(left.sizes), len(right.sizes)} == {0, 2}:
        raise Refused('A number cannot be added to a matrix. Multiply it by an I of kind="identity".')
    return entrywise(sp.Add, left, right)


def multiply(left: Tensor, right: Tensor) -> Tensor:
    if not (left.sizes and right.sizes):
        return entrywise(sp.Mul, left, right)
    if left.columns != right.rows:
        raise Refused(f"Cannot multiply {left} by {right}. Use .T, dot(u, v) or hadamard(u, v).")

    def at(i: Expr, j: Expr) -> Expr:
        k = fresh(left.columns)
        term = left.at(i, k) * right.at(k, j)
        return t.Total(term, k) if left.columns else term

    return Tensor(left.rows, right.columns, at)


def vector(value: Tensor) -> Tensor:
    if not value.rows or value.columns:
        raise Refused(f'A vector is needed, but this is {value}. Declare one as declare("w", "d").')
    return value


def square(value: Tensor) -> Tensor:
    if not value.rows or value.rows != value.columns:
        raise Refused(f'A square matrix is needed, but this is {value}. Use declare("A", "d", "d").')
    return value


def dot(left: Tensor, right: Tensor) -> Tensor:
    return multiply(vector(left).T, vector(right))


def sqnorm(value: Tensor) -> Tensor:
    if len(value.sizes) == 2:
        raise Refused("A matrix has several norms. For the Frobenius norm, write trace(A.T @ A).")
    k = fresh(vector(value).rows)
    return number(t.Total(value.at(k, None) ** 2, k))


def trace(value: Tensor) -> Tensor:
    k = fresh(square(value).rows)
    return number(t.Total(value.at(k, k), k))


def diag(value: Tensor) -> Tensor:
    return Tensor(vector(value).rows, value.rows, lambda i, j: calculus.delta(i, j) * value.at(i, None))


def grid(value: Tensor) -> Expr:
    i, j = map(fresh, square(value).shape)
    return t.Grid(value.at(i, j), i, j)


def det(value: Tensor) -> Tensor:
    return number(t.Det(grid(value)))


def inverse(value: Tensor) -> Tensor:
    matrix = grid(value)
    return Tensor(value.rows, value.rows, lambda i, j: t.Inverse(matrix, i, j))


def for_any_outcome(value: Tensor) -> Expr:
    return t.put(value.any_entry(), [OUTCOME], [fresh(OUTCOMES)])


def expectation(value: Tensor) -> Tensor:
    k = fresh(OUTCOMES)
    return value.map(lambda x: t.Total(t.entry(CHANCE, k) * t.put(x, [OUTCOME], [k]), k))


def covariance(*values: Tensor) -> Tensor:
    """Of two values, or of one with itself. For vectors it is a matrix."""
    if any(value.columns for value in values):
        raise Refused("Var and Cov take numbers or vectors.")
    centred = [entrywise(lambda x, mean: x - mean, value, expectation(value)) for value in values]
    return expectation(multiply(centred[0], centred[-1].T))


def derivative(value: Tensor, by: Tensor, symmetric: bool = False) -> Tensor:
    shape = value.rows or by.rows, value.columns or by.columns
    return Tensor(*shape, lambda i, j: calculus.derivative(value.at(i, j), by.at(i, j), symmetric, fresh))
