"""Polynomial arithmetic in which every other kind of term is one more unknown."""

from collections.abc import Callable
from math import lcm
from typing import Any

import sympy as sp

from .terms import Expr, length, ordered, powers
from .work import spend

MOST_TERMS_TO_FACTOR, HARDEST_TO_FACTOR, HIGHEST_DEGREE = 30, 4000, 40


def monomials(value: Expr) -> list[Expr]:
    spend(4 + length(value) // 8)
    if value.is_Add:
        return [monomial for term in value.args for monomial in monomials(term)]
    for base, n in powers(value):
        if base.is_Add and n >= 1:
            others = (factor for factor in sp.Mul.make_args(value) if factor != base**n)
            rest = sp.Add(*monomials(sp.Mul(*others, base ** (n - 1))))
            spend(4 * len(base.args) * len(sp.Add.make_args(rest)))
            return monomials(sp.Add(*(a * b for a in base.args for b in sp.Add.make_args(rest))))
    return [value]


def fraction(value: Expr, expanded: Callable[[Expr], Expr]) -> tuple[Expr, dict[Expr, Expr]]:
    """The numerator, and the factors of the common denominator with their powers."""
    below: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(value):
        for base, n in powers(term):
            if n < 0:
                below[base] = max(below.get(base, 0), -n)
    common = [base**n for base, n in below.items()]
    return sp.Add(*(expanded(sp.Mul(term, *common)) for term in sp.Add.make_args(value))), below


def polynomial(value: Expr) -> tuple[Any, list[Expr]] | None:
    """A sum as a sympy Poly, and what each of its unknowns stands for. None if it is not a small one."""
    roots: dict[Expr, int] = {}
    split = [term.as_coeff_Mul() for term in sp.Add.make_args(value)]
    for _, term in split:
        for base, n in powers(term):
            if base != 1:
                roots[base] = lcm(roots.get(base, 1), n.q)
    bases = ordered(roots)
    unknowns = sp.symbols(f"x:{len(bases)}")
    coefficients = {
        tuple(int(dict(powers(term)).get(base, 0) * roots[base]) for base in bases): number
        for number, term in split
    }
    if not all(0 <= n <= HIGHEST_DEGREE for degrees in coefficients for n in degrees):
        return None
    spend(len(split) * len(bases) * max(map(sum, coefficients)))
    meanings = [base ** sp.Rational(1, roots[base]) for base in bases]
    return sp.Poly.from_dict(coefficients, *unknowns, domain="QQ"), meanings


def factored(value: Expr, expanded: Callable[[Expr], Expr]) -> list[tuple[Expr, Expr]]:
    if not value.is_Add:
        number, rest = value.as_coeff_Mul()
        sign = [(sp.S.NegativeOne, sp.S.One)] if number < 0 else []
        return [*sign, (abs(number), sp.S.One), *powers(rest)]
    top, below = fraction(value, expanded)
    found = [(base, -n) for base, n in below.items()]
    if not top.is_Add:
        return found + factored(top, expanded)
    if (written := polynomial(top)) is None:
        return [(value, sp.S.One)]
    whole, meanings = written
    shared, rest = whole.terms_gcd()
    effort = len(rest.free_symbols) ** 2 * sum(rest.degree_list())  # sympy's, as far as it can be foreseen
    if len(top.args) > MOST_TERMS_TO_FACTOR or effort > HARDEST_TO_FACTOR:
        number, parts = sp.S.One, [(rest, 1)]
    else:
        spend(2 * effort)
        number, parts = rest.factor_list()
    found += factored(sp.Mul(number, *map(sp.Pow, meanings, shared)), expanded)
    for part, n in parts:
        base = expanded(part.as_expr(*meanings))
        found += [(base, sp.Integer(n))] if base.is_Add else [(b, k * n) for b, k in factored(base, expanded)]
    return found
