"""Derivatives and limits of terms."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import sympy as sp

from . import terms as t
from .outcomes import Refused, Undecided
from .scope import Scope
from .terms import Expr
from .work import spend

IN_SYMPY: dict[type, Expr] = {t.Exp: sp.exp, t.Log: sp.log, t.Abs: sp.Abs, t.Power: sp.Pow}
LONGEST_LIMIT = 60  # parts of a term, since sympy's own work cannot be counted


def delta(first: Expr, second: Expr) -> Expr:
    if len({index.size for index in (first, second) if isinstance(index, t.Index)}) > 1:
        raise Refused(
            f"One subscript runs to both {first.size} and {second.size}. Use indices of one size for it."
        )
    if (first - second).is_Rational:
        return sp.Integer(first == second)
    return t.Delta(*t.ordered([first, second]))


@cache
def partial_derivatives(operation: Expr, count: int) -> tuple[tuple[Expr, ...], dict[Expr, Expr]]:
    slots = sp.symbols(f"slot:{count}")
    whole = (IN_SYMPY.get(operation) or operation)(*slots)
    return slots, {slot: sp.diff(whole, slot).replace(sp.exp, t.Exp) for slot in slots}


def derivative(value: Expr, by: Expr, symmetric: bool, fresh: Callable[[str], t.Index]) -> Expr:
    """A symmetric matrix gets the symmetric gradient G for which df = trace(G dS), as in the textbooks."""

    @cache
    def d(part: Expr) -> Expr:
        if by.name not in t.names(part):
            return sp.S.Zero
        spend(10 * len(part.args))
        first, *rest = part.args
        match part:
            case t.Entry() if len(part.indices) == len(by.indices):
                same = sp.Mul(*map(delta, part.indices, by.indices))
                if not symmetric:
                    return same
                *labels, row, column = by.indices
                return (same + sp.Mul(*map(delta, part.indices, [*labels, column, row]))) / 2
            case t.Entry():
                return sp.S.Zero
            case sp.Add() | sp.Mul() | t.Exp() | t.Log():
                slots, slopes = partial_derivatives(part.func, len(part.args))
                values = dict(zip(slots, part.args, strict=True))
                return sp.Add(*(slopes[slot].xreplace(values) * d(x) for slot, x in values.items()))
            case sp.Pow() | t.Power():  # sympy's rule divides by the base, which may be 0
                return rest[0] * t.power(first, rest[0] - 1) * d(first) + part * t.Log(first) * d(rest[0])
            case t.Abs():
                return first / part * d(first)
            case t.Total():
                return t.Total(d(first), *rest) if d(first) != 0 else sp.S.Zero
            case t.Product():
                return part * t.Total(d(first) / first, *rest)
            case t.Unknown():
                orders, *arguments = rest
                raised = ([n + (k == j) for k, n in enumerate(orders)] for j in range(len(orders)))
                return sum(
                    t.Unknown(first, sp.Tuple(*new), *arguments) * d(argument)
                    for new, argument in zip(raised, arguments, strict=True)
                )
            case t.Det() | t.Inverse():
                a, b = (fresh(index.size) for index in first.args[1:])
                change = d(t.cell(first, a, b))
                if isinstance(part, t.Det):
                    return part * t.Total(t.Inverse(first, b, a) * change, a, b)
                return -t.Total(t.Inverse(first, rest[0], a) * change * t.Inverse(first, b, rest[1]), a, b)
        raise Refused("A factorial, or a max or min over an index, has no derivative here.")

    return d(value)


def slope_at(slope: Expr, values: dict[Expr, Expr]) -> Expr:
    """Puts values into a derivative. Unchecked, sympy would take 0 / |0| for 0."""
    for divisor in (part.base for part in slope.atoms(sp.Pow) if part.exp < 0):
        inner = divisor.xreplace(values)
        while isinstance(inner, t.Abs | t.Total):
            inner = inner.args[0]
        if inner == 0:
            raise Refused(
                "There is no derivative at this value: it is a kink or a pole. Take each side in turn."
            )
    return slope.xreplace(values)


def limit(value: Expr, variable: Expr, scope: Scope) -> Expr:
    """The finite limit as `variable` grows. A finite sum is taken term by term."""
    if variable.name not in t.names(value):
        return value
    if isinstance(value, t.Total):
        return t.Total(limit(value.args[0], variable, scope), *value.args[1:])
    if value.is_Add or value.is_Mul:
        with suppress(Undecided):
            return value.func(*(limit(part, variable, scope) for part in value.args))
    symbols = {variable: sp.Dummy(positive=True)}
    failure = Undecided(
        f"Undecided: no finite limit in {variable.name} was found. "
        'If it depends on the sign of a name, declare that name with kind="positive".'
    )

    def for_sympy(part: Expr) -> Expr:
        if part.is_Number or part == sp.pi:
            return part
        if type(part) in IN_SYMPY or part.is_Add or part.is_Mul or part.is_Pow:
            return IN_SYMPY.get(type(part), part.func)(*map(for_sympy, part.args))
        if part != variable and variable.name in t.names(part):
            raise failure
        positive = isinstance(part, t.Size) or (
            type(part) is t.Entry and "positive" in scope.kinds(part.name)
        )
        return symbols.setdefault(part, sp.Dummy(real=True, positive=positive or None))

    written = for_sympy(value)
    if t.length(written) > LONGEST_LIMIT or any(
        abs(p.exp) > 8 for p in written.atoms(sp.Pow) if p.base.is_Add and p.exp.is_Number
    ):
        raise failure
    # sympy takes a coefficient that might be 0 to be something else, so each must have a known sign.
    growing = symbols[variable]
    for part in sp.preorder_traversal(written):
        coefficients: dict[Expr, Expr] = defaultdict(int)
        for term in sp.Add.make_args(sp.expand_mul(part)):
            coefficient, varying = term.as_independent(growing, as_Add=False)
            coefficients[varying] += coefficient
        if any(c.is_zero is None for varying, c in coefficients.items() if varying != 1):
            raise failure
        if (
            part.is_Pow
            and part.has(growing)
            and any(x.free_symbols and not x.has(growing) for x in part.args)
        ):
            raise failure
    try:
        found = sp.limit(written, growing, sp.oo)
    except (NotImplementedError, ValueError, TypeError, sp.PoleError):
        raise failure from None
    if not (found.is_real and found.is_finite) or found.has(sp.Limit, sp.AccumBounds, sp.sign):
        raise failure
    found = found.xreplace({symbol: part for part, symbol in symbols.items()} | {sp.E: t.Exp(sp.S.One)})
    for ours, theirs in list(IN_SYMPY.items())[:3]:
        found = found.replace(theirs, ours)
    return found.replace(sp.Pow, t.power)
