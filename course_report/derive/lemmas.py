"""The textbook's inequalities, for the logs, exponentials and sums that a formula contains."""

from collections.abc import Callable, Iterator
from itertools import permutations

import sympy as sp

from . import terms as t
from .scope import Scope
from .tensors import fresh
from .terms import Expr, Fact

Known = Callable[[Expr, bool], bool]  # whether a term is known to be above, or at least, 0


def lemmas(value: Expr, scope: Scope, positive: Known) -> Iterator[Fact]:
    """Facts that hold wherever `value` is defined."""
    parts = t.ordered(value.atoms(t.Term))
    totals = [part for part in parts if isinstance(part, t.Total) and len(part.args) == 2]
    bounds = [size - 1 for size in t.ordered(value.atoms(t.Size))]
    for part in parts:
        bounds += tangents(part, positive)
        if isinstance(part, t.Largest):
            bounds.append(part - any_term(part))
    for total in totals:
        for sign in (sign for sign in (1, -1) if positive(sign * total.args[0], False)):
            bounds += [sign * total, sign * (total - any_term(total))]
        bounds += [*cauchy_schwarz(total, positive), *jensen(total, positive)]
        yield from quadratic_form(total, scope, positive)
    for first, second in permutations(totals, 2):
        bounds += gibbs(first, second, positive)
    yield from (Fact(bound, ">=") for bound in bounds)


def any_term(binder: Expr) -> Expr:
    return t.put(binder.args[0], binder.args[1:], [fresh(binder.args[1].size)])


def varying(body: Expr, k: t.Index) -> list[Expr]:
    return [factor for factor in sp.Mul.make_args(body) if k in t.free(factor)]


def tangents(part: Expr, positive: Known) -> list[Expr]:
    """1 − 1/x ≤ log x ≤ x − 1, and eˣ ≥ 1 + x."""
    x = part.args[0]
    if isinstance(part, t.Log) and positive(x, True):
        return [x - 1 - part, part - 1 + 1 / x]
    return [part - 1 - x] if isinstance(part, t.Exp) else []


def cauchy_schwarz(total: Expr, positive: Known) -> Iterator[Expr]:
    body, k = total.args
    factors = varying(body, k)
    if len(factors) != 2:
        return
    inner, squares = t.Total(sp.Mul(*factors), k), [t.Total(factor**2, k) for factor in factors]
    lengths = sp.Mul(*map(sp.sqrt, squares))
    yield from (lengths - inner, lengths + inner, sp.Mul(*squares) - inner**2)
    for weight, x in permutations(factors):
        if positive(weight, False):  # a variance is at least 0
            yield t.Total(weight, k) * t.Total(weight * x**2, k) - inner**2


def weighted(total: Expr, positive: Known) -> Iterator[tuple[Expr, Expr]]:
    """The weights and the log or exponential, if this is a weighted sum of them."""
    factors = varying(*total.args)
    for part in factors:
        weight = sp.Mul(*factors) / part
        if isinstance(part, t.Log | t.Exp) and tangents(part, positive) and positive(weight, False):
            yield weight, part


def jensen(total: Expr, positive: Known) -> Iterator[Expr]:
    k = total.args[1]
    for weight, part in weighted(total, positive):
        yield from (t.Total(weight * bound, k) for bound in tangents(part, positive))
        if positive(mass := t.Total(weight, k), True):
            x = part.args[0]
            for term in [part] if isinstance(part, t.Exp) else [part, t.Log(1 / x)]:
                mean = t.Total(weight * term.args[0], k) / mass
                excess = t.Total(weight * term, k) - mass * term.func(mean)
                yield excess if isinstance(part, t.Exp) else -excess


def gibbs(first: Expr, second: Expr, positive: Known) -> Iterator[Expr]:
    """The tangent of log, for the ratio within two sums of logs that have the same weights."""
    k, other = first.args[1], second.args[1]
    if k.size != other.size or k in t.free(second):
        return
    for weight, top in weighted(first, positive):
        for same, bottom in weighted(second, positive):
            if isinstance(top, t.Log) and isinstance(bottom, t.Log) and t.put(same, [other], [k]) == weight:
                ratio = top.args[0] / t.put(bottom.args[0], [other], [k])
                yield t.Total(weight * (ratio - 1 - t.Log(ratio)), k)


def is_definite(scope: Scope, part: Expr, a: Expr, b: Expr) -> bool:
    """Whether this is entry (a, b) of a matrix that was declared positive definite, or of its inverse."""
    if not isinstance(part, t.Entry | t.Inverse) or a == b or set(part.args[-2:]) != {a, b}:
        return False
    if {a, b} & t.free(sp.Tuple(*part.args[:-2])):
        return False
    if isinstance(part, t.Inverse):
        return is_definite(scope, *part.args[0].args)
    return "positive definite" in scope.kinds(part.name)


def quadratic_form(total: Expr, scope: Scope, positive: Known) -> Iterator[Fact]:
    """vᵀSv, for a positive definite S."""
    body, a = total.args
    for inner in varying(body, a):
        if not (isinstance(inner, t.Total) and len(inner.args) == 2) or (b := inner.args[1]) in t.free(body):
            continue
        for matrix in (part for part in varying(inner.args[0], b) if is_definite(scope, part, a, b)):
            v, other = sp.Mul(*varying(body / inner, a)), sp.Mul(*varying(inner.args[0] / matrix, b))
            difference = other - t.put(v, [a], [b])
            if a not in t.free(other) and positive(difference, False) and positive(-difference, False):
                strictly = positive(t.Total(v**2, a), True)
                yield Fact(t.Total(v * matrix * other, a, b), ">" if strictly else ">=")
