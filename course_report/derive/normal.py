"""Rewrites a term, by rules that hold for all sizes, so that equal terms tend to look the same.

A normal form is a sum of monomials. Each sum over indices is a `Total` of one monomial, with its deltas
collapsed, its constant factors outside and standard names for its indices.
"""

from collections.abc import Callable
from functools import cache, reduce
from itertools import permutations, product

import sympy as sp

from . import terms as t
from .calculus import delta
from .outcomes import Undefined
from .polynomials import factored, monomials
from .scope import Scope
from .terms import Expr, free, ordered, powers, put
from .work import spend

MOST_RENAMINGS, LONGEST_SHIFT = 120, 20


class Normal:
    def __init__(self, scope: Scope, least: dict[str, int], positive: Callable[[Expr, bool], bool]) -> None:
        """`positive(value, strictly)` says whether a normal form is known to be above, or at least, 0."""
        self.scope, self.least, self.positive = scope, least, positive
        self.of, self.factors = cache(self._of), cache(self._factors)

    def kinds(self, value: Expr) -> frozenset[str]:
        return self.scope.kinds(value.name) if isinstance(value, t.Entry) else frozenset()

    def _of(self, value: Expr) -> Expr:
        spend(3 + t.length(value) // 4)
        if value in (sp.nan, sp.zoo):
            raise Undefined
        if not value.args or isinstance(value, sp.Tuple):
            return value
        if isinstance(value, t.Total):
            return self.summed(*t.opened(value))
        if isinstance(value, t.Binder):
            body, indices = t.opened(value)
            if isinstance(value, t.Product):
                return self.product(self.of(body), *indices)
            return self.closed(type(value), self.of(body), indices)
        first, *rest = parts = [self.of(part) for part in value.args]
        match value:
            case sp.Mul():
                return reduce(self.times, parts)
            case sp.Pow():
                return self.power(first, rest[0])
            case t.Power():
                return self.general_power(first, rest[0])
            case t.Exp():
                return self.expanded(sp.Mul(*map(self.exp, sp.Add.make_args(first))))
            case t.Log():
                return self.log(first)
            case t.Abs():
                return self.absolute(first)
            case t.Factorial():
                if first.is_Integer and 0 <= first <= 1000:
                    return sp.factorial(first)
                shift, core = first.as_coeff_Add()
                if shift.is_Integer and -LONGEST_SHIFT <= shift < 0:
                    return self.of(t.Factorial(core) / sp.Mul(*(core - k for k in range(-shift))))
                if shift.is_Integer and 0 <= shift <= LONGEST_SHIFT:
                    return self.expanded(sp.Mul(t.Factorial(core), *(core + k + 1 for k in range(shift))))
            case t.Delta():
                differ = self.positive(self.of((first - rest[0]) ** 2), True)
                return sp.S.Zero if differ else delta(*parts)
            case t.Entry() if "symmetric" in self.kinds(value):
                return t.Entry(*parts[:-2], *ordered(parts[-2:]))
            case t.Inverse():
                return self.inverse(first, *rest)
            case t.Det():
                return self.det(first)
        return value.func(*parts)

    def times(self, left: Expr, right: Expr) -> Expr:
        return self.expanded(left * right)

    def expanded(self, value: Expr) -> Expr:
        """Multiplies out a product of normal forms."""
        if value.has(sp.nan, sp.zoo):
            raise Undefined
        return sp.Add(*map(self.tidied, monomials(value)))

    def tidied(self, monomial: Expr) -> Expr:
        for base, n in powers(monomial):
            if not n.is_Integer:
                continue
            simpler = None
            if n > 1 and (isinstance(base, t.Delta) or "binary" in self.kinds(base)):
                simpler = base
            elif n != 1 and "sign" in self.kinds(base):
                simpler = base ** (n % 2)
            elif n != 1 and isinstance(base, t.Abs):
                simpler = self.power(base.args[0], n - n % 2) * base ** (n % 2)
            if simpler is not None:
                return self.expanded(monomial / base**n * simpler)
            if isinstance(base, t.Delta) and n == 1:
                kept, dropped = base.args
                if self.stands_for(kept, dropped) and dropped in free(rest := monomial / base):
                    return self.times(base, self.of(put(rest, [dropped], [kept])))
        return monomial

    def stands_for(self, value: Expr, index: Expr) -> bool:
        """Whether `value` is surely one of the values that `index` runs through."""
        if not isinstance(index, t.Index):
            return False
        least = int(index.size) if index.size.isdecimal() else self.least.get(index.size, 1)
        if value.is_Integer:
            return 1 <= value <= least
        return value == t.Size(index.size) or (isinstance(value, t.Index) and value.size == index.size)

    def _factors(self, value: Expr) -> dict[Expr, Expr]:
        """Irreducible factors and their powers. A sum that is known to be negative is turned round."""
        found: dict[Expr, Expr] = {}
        for base, n in factored(value, self.expanded):
            if base.is_Add and n.is_Integer and self.positive(-base, False):
                base, found[sp.S.NegativeOne] = -base, found.get(sp.S.NegativeOne, 0) + n
            found[base] = found.get(base, 0) + n
        if sp.S.NegativeOne in found:
            found[sp.S.NegativeOne] %= 2
        return {base: n for base, n in found.items() if n != 0 and base != 1}

    def split(self, value: Expr, strictly: bool) -> tuple[list[tuple[Expr, Expr]], Expr]:
        """The factors that a log or a root may be taken of alone, and the product of the others."""
        alone, rest = [], sp.S.One
        for base, n in self.factors(value).items():
            if self.positive(base, strictly):
                alone.append((base, n))
            elif n.is_even:
                alone.append((self.absolute(base), n))
            else:
                rest *= base**n
        return alone, self.expanded(rest)

    def power(self, base: Expr, n: Expr) -> Expr:
        if n.is_Integer and (n >= 0 or not base.is_Add):
            return self.expanded(base**n)
        if n.is_Integer:
            return self.expanded(sp.Mul(*(factor ** (k * n) for factor, k in self.factors(base).items())))
        alone, rest = self.split(base, False)
        return self.expanded(sp.Mul(rest**n, *(factor ** (k * n) for factor, k in alone)))

    def general_power(self, base: Expr, exponent: Expr) -> Expr:
        if exponent.is_Rational:
            value = t.power(base, exponent)
            return value if isinstance(value, t.Power) else self.power(base, exponent)
        if self.positive(base, True):
            return self.of(t.Exp(exponent * t.Log(base)))
        shift, core = exponent.as_coeff_Add()
        if shift.is_Integer and abs(shift) <= LONGEST_SHIFT and base != 0:
            return self.times(t.Power(base, core), self.power(base, shift))
        return t.Power(base, exponent)

    def exp(self, monomial: Expr) -> Expr:
        n, core = monomial.as_coeff_Mul()
        if isinstance(core, t.Log):
            return self.general_power(core.args[0], n)
        return t.Exp(core) ** n

    def log(self, value: Expr) -> Expr:
        alone, rest = self.split(value, True)
        parts = [t.Log(rest)] if rest != 1 else []
        for base, n in alone:
            if base.is_Rational:
                parts += [n * k * t.Log(sp.Integer(p)) for p, k in sp.factorrat(base, limit=1000).items()]
            else:
                parts.append(n * (base.args[0] if isinstance(base, t.Exp) else t.Log(base)))
        return self.expanded(sp.Add(*parts))

    def absolute(self, value: Expr) -> Expr:
        parts = []
        for base, n in self.factors(value).items():
            if not n.is_Integer or self.positive(base, False):
                parts.append(base**n)
            elif self.positive(-base, False):
                parts.append((-base) ** n)
            elif "sign" not in self.kinds(base):
                parts.append(t.Abs(base) ** n)
        return self.expanded(sp.Mul(*parts))

    def product(self, body: Expr, k: t.Index) -> Expr:
        parts = []
        for base, n in self.factors(body).items():
            if k not in free(base):
                parts.append(self.general_power(self.power(base, n), t.size_value(k.size)))
            elif self.positive(base, True):
                parts.append(self.of(t.Exp(t.Total(n * t.Log(base), k))))
            elif n.is_Integer:
                parts.append(self.closed(t.Product, base, [k]) ** n)
            else:
                parts.append(self.closed(t.Product, base**n, [k]))
        return self.expanded(sp.Mul(*parts))

    def total(self, monomial: Expr, indices: list[t.Index]) -> Expr:
        for base, n in powers(monomial):
            if isinstance(base, t.Total) and n.is_Integer and n > 0 and free(base) & set(indices):
                body, more = t.opened(base, [*indices, *monomial.atoms(t.Index)])
                return self.summed(monomial / base * body, indices + more)
        for index in indices:
            simpler = self.without(monomial, index, indices)
            if simpler is not None:
                return self.summed(*simpler)
        outside, groups = monomial, list[list[t.Index]]()
        for index in indices:
            touching = [group for group in groups if index in free(self.involving(monomial, group))]
            groups = [group for group in groups if group not in touching] + [sum(touching, [index])]
        totals = []
        for group in groups:
            inside = self.involving(monomial, group)
            outside /= inside
            totals.append(self.closed(t.Total, inside, group))
        return sp.Mul(outside, *totals)

    def summed(self, body: Expr, indices: list[t.Index]) -> Expr:
        return sp.Add(*(self.total(term, indices) for term in sp.Add.make_args(self.of(body))))

    @staticmethod
    def involving(monomial: Expr, indices: list[t.Index]) -> Expr:
        return sp.Mul(*(factor for factor in sp.Mul.make_args(monomial) if free(factor) & set(indices)))

    def without(
        self, monomial: Expr, k: t.Index, indices: list[t.Index]
    ) -> tuple[Expr, list[t.Index]] | None:
        """The summand and the indices that are left, if the sum over k can be carried out."""
        inside, others = self.involving(monomial, [k]), [index for index in indices if index != k]
        outside, size = monomial / inside, t.size_value(k.size)
        if inside == 1:
            return monomial * size, others
        for base, n in powers(inside):
            if isinstance(base, t.Delta) and n == 1 and k in base.args:
                other = base.args[base.args[0] == k]
                if self.stands_for(other, k):
                    return put(monomial / base, [k], [other]), others
        if size.is_Integer:
            return sum(put(monomial, [k], [sp.Integer(n + 1)]) for n in range(size)), others
        if inside in (k, k**2, k**3):
            return outside * sp.summation(inside, (k, 1, size)), others
        if (value := self.constraint(inside, k)) is not None:
            return outside * value, others
        divisors = [base for base, n in powers(outside) if isinstance(base, t.Total) and n < 0]
        if divisors and (whole := self.closed(t.Total, inside, [k])) in divisors:
            return outside * whole, others
        return self.cancelled_inverse(monomial, k, indices)

    def constraint(self, inside: Expr, k: t.Index) -> Expr | None:
        """The sum over k, where the kind of a name gives it."""
        entries = [base for base, n in powers(inside) if n in (1, 2) for _ in range(n)]
        if sp.Mul(*entries) != inside or not all(isinstance(e, t.Entry) for e in entries):
            return None
        first, last, kinds = entries[0], entries[-1], self.kinds(entries[0])
        if any(sum(k in free(index) for index in e.indices) != 1 for e in entries):
            return None
        if first == last and first.args[-1] == k and {1: "sums to one", 2: "unit"}.get(len(entries)) in kinds:
            return sp.S.One
        if "orthonormal" in kinds and len(entries) == 2 and first.args[:-2] == last.args[:-2]:
            if first.args[-2] == last.args[-2] == k:
                return delta(first.args[-1], last.args[-1])
            if first.args[-1] == last.args[-1] == k and len(set(self.scope.declared(first.name).shape)) == 1:
                return delta(first.args[-2], last.args[-2])
        return None

    def closed(self, binder: type, body: Expr, indices: list[t.Index]) -> Expr:
        """Binds the indices under standard names, which differ from those of every binder within."""
        within = {index for part in body.atoms(t.Binder) for index in part.args[1:]}
        tag = "z" * (1 + max((index.name.partition(":")[2].count("z") for index in within), default=0))
        if binder is t.Total:
            indices = sorted(indices, key=lambda index: index.size)
        standard: list[t.Index] = []
        for index in indices:
            standard.append(t.unused(index.size, [*standard, *body.atoms(t.Index) - set(indices)], tag))
        orders = [indices]
        if binder is t.Total:
            by_size = [[i for i in indices if i.size == size] for size in sorted({i.size for i in indices})]
            choices = zip(range(MOST_RENAMINGS), product(*map(permutations, by_size)), strict=False)
            orders = [[index for group in choice for index in group] for _, choice in choices]
        bodies = [self.of(put(body, order, standard)) for order in orders]
        factor, best = ordered(bodies)[0].as_coeff_Mul() if binder is t.Total else (1, bodies[0])
        return factor * binder(best, *standard)

    def transposed(self, grid: Expr) -> Expr:
        body, row, column = grid.args
        return self.of(t.Grid(body, column, row))

    def diagonal(self, grid: Expr) -> Expr | None:
        """The entry in row `grid.args[1]`, if the matrix is diagonal."""
        body, row, column = grid.args
        if all(delta(row, column) in sp.Mul.make_args(term) for term in sp.Add.make_args(body)):
            return self.of(put(body, [column], [row]))
        return None

    def inverse(self, grid: Expr, i: Expr, j: Expr) -> Expr:
        if (value := self.diagonal(grid)) is not None:
            return self.of(delta(i, j) / put(value, [grid.args[1]], [i]))
        size = grid.args[1].size
        for name in sorted(t.names(grid)):
            declared = self.scope.declared(name)
            if "orthonormal" in declared.kinds and declared.shape == (size, size):
                taken = [*grid.atoms(t.Index), *free(i), *free(j)]
                a, b, m, n = (t.unused(size, taken, tag) for tag in "abmn")
                rotated = t.Total(t.entry(name, a, m) * t.cell(grid, a, b) * t.entry(name, b, n), a, b)
                rotated = self.of(t.Grid(rotated, m, n))
                if self.diagonal(rotated) is not None:
                    middle = t.Inverse(rotated, m, n)
                    return self.of(t.Total(t.entry(name, i, m) * middle * t.entry(name, j, n), m, n))
        return ordered([t.Inverse(grid, i, j), t.Inverse(self.transposed(grid), j, i)])[0]

    def det(self, grid: Expr) -> Expr:
        body, row, column = grid.args
        if (value := self.diagonal(grid)) is not None:
            return self.of(t.Product(value, row))
        if not body.is_Add and (inside := self.involving(body, [row, column])) != body:
            scale = t.Power(body / inside, t.size_value(row.size))
            return self.of(scale * t.Det(t.Grid(inside, row, column)))
        own = {row, column}
        if isinstance(body, t.Inverse) and set(body.args[1:]) == own and not own & free(body.args[0]):
            return self.of(1 / t.Det(body.args[0]))
        return t.Det(ordered([grid, self.transposed(grid)])[0])

    def cancelled_inverse(
        self, monomial: Expr, k: t.Index, indices: list[t.Index]
    ) -> tuple[Expr, list[t.Index]] | None:
        """With M = lead + rest, rewrites lead·M⁻¹ as I − rest·M⁻¹."""
        for factor, n in powers(monomial):
            if not (isinstance(factor, t.Inverse) and n == 1 and k in factor.args[1:]):
                continue
            grid, row, column = factor.args
            matrix, far = (grid, column) if row == k else (self.transposed(grid), row)
            if far == k or k in free(grid):
                continue
            taken = [*monomial.atoms(t.Index), *indices]
            for near in ordered(index for index in free(monomial) - {k} if index.size == k.size):
                cells = sp.Add.make_args(self.of(t.cell(matrix, near, k)))
                lead = max(ordered(cells), key=lambda term: len(t.spelling(self.involving(term, [k]))))
                core = self.involving(lead, [k])
                if core.has(t.Delta) or not any(self.positive(sign * lead / core, True) for sign in (1, -1)):
                    continue
                body, inner = t.opened(core, taken) if isinstance(core, t.Total) else (core, [])
                for chosen in permutations(ordered(set(indices) - {k, near, far} - free(grid)), len(inner)):
                    spend(1)
                    if [index.size for index in chosen] != [index.size for index in inner]:
                        continue
                    found = self.of(put(body, inner, chosen))
                    if found * factor == self.involving(monomial, [k, *chosen]):
                        rest = t.Total((sp.Add(*cells) - lead) * factor, k)
                        left = [index for index in indices if index not in (k, *chosen)]
                        return monomial / (found * factor) * (delta(near, far) - rest) * core / lead, left
        return None
