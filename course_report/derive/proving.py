"""Proofs, for all sizes, that a term is zero or positive. False means only that none was found."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import sympy as sp

from . import terms as t
from .evaluation import is_surely_positive
from .lemmas import is_definite, lemmas
from .normal import Normal
from .polynomials import fraction, polynomial
from .scope import Scope
from .tensors import fresh
from .terms import Expr, Fact, free, is_arbitrary, ordered, powers, put
from .work import spend

MOST_EFFORT = 7


def pinned(value: Expr) -> Expr:
    """Fixes each arbitrary index, so that what a case assumes of it is not taken to hold for all."""
    indices = ordered(filter(is_arbitrary, free(value)))
    return put(value, indices, [fresh(index.size, "some") for index in indices])


def has_root(value: Expr) -> bool:
    parts = (part for term in sp.Add.make_args(value) for part in powers(term))
    return any(isinstance(base, t.Abs) or not n.is_Integer for base, n in parts)


@dataclass(frozen=True)
class Goal:
    """`opened` lists the indices over which it is enough for the sum of the value to have the sign."""

    value: Expr
    strictly: bool = False
    cases: tuple[Fact, ...] = ()
    opened: tuple[t.Index, ...] = ()


class Prover:
    def __init__(self, scope: Scope, least: dict[str, int], facts: list[Fact]) -> None:
        self.scope, self.facts, self.lemmas = scope, list[Fact](), list[Fact]()
        self.signs: dict[tuple[Expr, bool], bool] = {}
        self.failed: dict[Goal, int] = {}
        self.normal = Normal(scope, least, self.evident)
        for fact in sorted(facts, key=lambda fact: len(t.spelling(fact.value))):
            value = self.normal.of(fact.value**2 if fact.relation == "!=" else fact.value)
            relation = ">=" if fact.relation == ">=" else ">"
            self.facts += [
                Fact(form, relation) for form in dict.fromkeys(self.forms(value)) if not form.is_Rational
            ]
            self.signs, self.normal = {}, Normal(scope, least, self.evident)  # the new fact may allow more

    def forms(self, value: Expr) -> Iterator[Expr]:
        """An assumption as it is, without its positive factors, and squared if that removes a root."""
        yield value
        factors = (base**n for base, n in self.normal.factors(value).items())
        yield (core := self.normal.expanded(sp.Mul(*(f for f in factors if not self.evident(f, True)))))
        plus, minus = self.sides(core)
        if has_root(core) and self.evident(minus, False):
            yield self.normal.of(plus**2 - minus**2)

    def sides(self, value: Expr) -> tuple[Expr, Expr]:
        """The term as plus − minus, where plus is at least 0."""
        plus = sp.Add(*(term for term in sp.Add.make_args(value) if self.evident(term, False)))
        return plus, plus - value

    def is_zero(self, value: Expr, opened: tuple[t.Index, ...] = ()) -> bool:
        value = self.normal.of(value)
        if value == 0 or fraction(value, self.normal.expanded)[0] == 0:
            return True
        if cases := self.cases(value):
            return all(self.is_zero(case) for case, _ in cases)
        return any(self.is_zero(summand, (*opened, k)) for summand, k in self.summands(value, opened))

    def cases(self, value: Expr) -> list[tuple[Expr, tuple[Fact, ...]]]:
        """The term in each case of one absolute value, maximum or two-valued name that no sum runs over."""
        for atom in ordered(
            part for part in value.atoms(t.Abs, t.Entry, t.Largest) if free(part) <= free(value)
        ):
            kinds = self.normal.kinds(atom)
            if isinstance(atom, t.Abs):
                sides = (atom.args[0], -atom.args[0])
                return [(value.xreplace({atom: side}), (Fact(side, ">="),)) for side in sides]
            if isinstance(atom, t.Largest):
                body, k = atom.args
                best = put(body, [k], [fresh(k.size, "best")])
                return [(value.xreplace({atom: best}), (Fact(best - put(body, [k], [fresh(k.size)]), ">="),))]
            if kinds & {"sign", "binary"}:
                numbers = (-1, 1) if "sign" in kinds else (0, 1)
                return [(value.xreplace({atom: sp.Integer(number)}), ()) for number in numbers]
        return []

    def summands(
        self, value: Expr, opened: tuple[t.Index, ...], *taken: t.Index
    ) -> Iterator[tuple[Expr, t.Index]]:
        """Ways to write the term as one sum over a new index. The whole has any sign that the summand has."""
        spend(t.length(value))
        terms = sp.Add.make_args(value)
        totals = [[(b, n) for b, n in powers(term) if isinstance(b, t.Total) and n >= 1] for term in terms]
        for size in sorted(
            {index.size for found in totals for total, _ in found for index in total.args[1:]}
        ):
            new = t.unused(size, [*value.atoms(t.Index), *opened, *taken], "s")
            parts = []
            for term, found in zip(terms, totals, strict=True):
                ways = []
                for total, n in found:
                    body, indices = t.opened(total, [new])
                    for index in (index for index in indices if index.size == size):
                        inner, rest = put(body, [index], [new]), [i for i in indices if i != index]
                        ways += [term / total * (t.Total(inner, *rest) if rest else inner)] * int(n)
                parts.append(sp.Add(*ways) / len(ways) if ways else term / t.size_value(size))
            summand = sp.Add(*parts)
            twins = [put(summand, [new, old], [old, new]) for old in opened if old.size == size]
            yield self.normal.of(summand + sp.Add(*twins[-1:])), new

    def evident(self, value: Expr, strictly: bool) -> bool:
        """Whether the sign can be read off a normal form, or off one assumption."""
        if (value, strictly) not in self.signs:
            spend(5)
            self.signs[value, strictly] = False  # ends a circular argument
            self.signs[value, strictly] = self.by_form(value, strictly) or any(
                self.by_form(rest.value, rest.strictly)
                for rest in self.reduced(Goal(value, strictly), self.facts)
            )
        return self.signs[value, strictly]

    def by_form(self, value: Expr, strictly: bool) -> bool:
        kinds = self.normal.kinds(value)
        match value:
            case sp.Rational():
                return bool(value > 0 if strictly else value >= 0)
            case sp.Add() if (own := self.normal.kinds(1 - value)) & {"binary", "sums to one"}:
                return not strictly and bool(own & {"binary", "positive", "nonnegative"})
            case sp.Add():
                some = not strictly or any(self.evident(term, True) for term in value.args)
                return some and all(self.evident(term, False) for term in value.args)
            case sp.Mul() if isinstance(-value, t.Log):
                return self.evident(1 - (-value).args[0], strictly)
            case sp.Mul():
                unsure = [factor for factor in value.args if not self.evident(factor, strictly)]
                return len(unsure) % 2 == 0 and all(self.evident(-factor, strictly) for factor in unsure)
            case sp.Pow():
                base, n = value.args
                if n.is_even and (not strictly or self.evident(-base, True)):
                    return True
                return (not n.is_Integer and not strictly) or self.evident(base, strictly)
            case t.Exp() | t.Size() | t.Index() | sp.NumberSymbol():
                return True
            case t.Abs() | t.Delta():
                return not strictly
            case t.Factorial():
                return self.evident(value.args[0], False)
            case t.Log():
                return self.evident(value.args[0] - 1, strictly)
            case t.Power() | t.Product() | t.Largest():
                return self.evident(value.args[0], strictly)
            case t.Total():
                return any(self.evident(summand, strictly) for summand, _ in self.summands(value, ()))
            case t.Entry() if "positive definite" in kinds:
                return value.args[-1] == value.args[-2]
            case t.Det():
                return is_definite(self.scope, *value.args[0].args)
        return "positive" in kinds or (not strictly and bool(kinds & {"nonnegative", "binary", "count"}))

    def instances(self, fact: Fact, value: Expr) -> Iterator[Expr]:
        arbitrary = ordered(filter(is_arbitrary, free(fact.value)))
        numerals = ordered({i for e in value.atoms(t.Entry) for i in e.indices if not i.args} - free(value))
        present = [*ordered(free(value)), *(n for n in numerals if not isinstance(n, t.Index))]
        choices = [[p for p in present if self.normal.stands_for(p, index)] for index in arbitrary]
        for choice in product(*choices):
            yield self.normal.of(put(fact.value, arbitrary, choice))

    def reduced(self, goal: Goal, facts: list[Fact]) -> Iterator[Goal]:
        """What is left to show after taking away a multiple of a fact that cancels a term."""
        for fact in facts:
            if (names := t.names(fact.value)) and not names & t.names(goal.value):
                continue
            for known in self.instances(fact, goal.value):
                spend(2 * len(sp.Add.make_args(goal.value)) * len(sp.Add.make_args(known)))
                pairs = product(sp.Add.make_args(goal.value), sp.Add.make_args(known))
                ratios = {ours / theirs for ours, theirs in pairs if self.divides(theirs, ours)}
                for ratio in ordered(ratios):
                    if ratio != goal.value and self.evident(ratio, False):
                        settled = fact.relation == ">" and self.evident(ratio, True)
                        rest = goal.value - self.normal.times(ratio, known)
                        yield Goal(rest, goal.strictly and not settled, goal.cases, goal.opened)

    @staticmethod
    def divides(part: Expr, whole: Expr) -> bool:
        have = dict(powers(whole.as_coeff_Mul()[1]))
        need = [(base, n) for base, n in powers(part.as_coeff_Mul()[1]) if base != 1]
        return (
            all(have.get(base, 0) / n >= 1 for base, n in need) if need else part != 0 and whole.is_Rational
        )

    def as_written(self, value: Expr) -> bool:
        """Whether the term is plainly at least 0. This spares multiplying out a large square."""
        if value.is_Add or value.is_Mul:
            return all(map(self.as_written, value.args))
        if isinstance(value, t.Total):
            return self.as_written(value.args[0])
        return (value.is_Pow and value.exp.is_even) or self.evident(self.normal.of(value), False)

    def is_positive(self, value: Expr, strictly: bool) -> bool:
        value = pinned(value)
        spare = sorted(filter(self.as_written, sp.Add.make_args(value)), key=lambda x: len(t.spelling(x)))
        for kept in range(len(spare)):  # leave out the longest terms that can only help
            if self.evident(self.normal.of(value - sp.Add(*spare[kept:])), strictly):
                return True
        goal = Goal(self.normal.of(value), strictly)
        if self.evident(goal.value, strictly):
            return True
        bounds = lemmas(
            value, self.scope, lambda v, strictly: self.shown(Goal(self.normal.of(pinned(v)), strictly), 1)
        )
        self.lemmas, self.failed = [replace(fact, value=self.normal.of(fact.value)) for fact in bounds], {}
        # The sums as written may match term by term where their normal forms do not.
        goals = [goal, *(Goal(summand, strictly) for summand, _ in self.summands(value, ()))]
        return any(self.shown(goal, effort) for effort in range(MOST_EFFORT + 1) for goal in goals)

    def shown(self, goal: Goal, effort: int) -> bool:
        if self.evident(goal.value, goal.strictly):
            return True
        if effort <= 0 or goal.value.is_Rational or self.failed.get(goal, 0) >= effort:
            return False
        self.failed[goal] = effort  # until it succeeds, which also ends a circular argument
        # Each tactic yields lists of goals, any one of which implies this goal. A guess costs more effort.
        tactics = [
            (1, self.by_arithmetic),
            (1, self.by_assumption),
            (0, self.by_factors),
            (0, self.by_logs),
            (1, self.by_cases),
            (1, self.by_summand),
            (2, self.by_squares),
            (2, self.by_discriminant),
            (3, self.by_lemma),
        ]
        for cost, tactic in tactics:
            for parts in tactic(goal) if cost <= effort else ():
                if all(self.shown(part, effort - cost) for part in parts):
                    self.failed.pop(goal, None)
                    return True
        return False

    def instead(self, goal: Goal, value: Expr, *cases: Fact) -> Goal:
        return Goal(self.normal.of(value), goal.strictly, goal.cases + cases)

    def by_arithmetic(self, goal: Goal) -> Iterator[list[Goal]]:
        if not (t.names(goal.value) or goal.value.atoms(sp.Symbol)) and is_surely_positive(goal.value):
            yield []

    def by_assumption(self, goal: Goal) -> Iterator[list[Goal]]:
        yield from ([rest] for rest in self.reduced(goal, [*goal.cases, *self.facts]))
        if any(self.evident(rest.value, rest.strictly) for rest in self.reduced(goal, self.lemmas)):
            yield []

    def by_lemma(self, goal: Goal) -> Iterator[list[Goal]]:
        yield from ([rest] for rest in self.reduced(goal, self.lemmas))

    def by_factors(self, goal: Goal) -> Iterator[list[Goal]]:
        factors = self.normal.factors(goal.value)
        unsure = [base for base, n in factors.items() if not self.evident(base**n, goal.strictly)]
        if not all(factors[base].is_odd for base in unsure):
            return
        sign = -1 if -1 in unsure else 1
        match [base for base in unsure if base != -1]:
            case [] if sign == 1:
                yield []
            case [only] if sign * only != goal.value:
                yield [self.instead(goal, sign * only)]
            case [first, second]:
                for side in (1, -1):
                    yield [self.instead(goal, side * sign * first), self.instead(goal, side * second)]

    def by_squares(self, goal: Goal) -> Iterator[list[Goal]]:
        plus, minus = self.sides(goal.value)
        if plus != 0 and has_root(goal.value):
            yield [self.instead(goal, plus**2 - minus**2)]

    def by_logs(self, goal: Goal) -> Iterator[list[Goal]]:
        """Takes the log or the exponential of both sides."""
        value, terms = goal.value, sp.Add.make_args(goal.value)
        plus, minus = self.sides(value)
        if len(terms) == 2 and value.has(t.Exp) and self.evident(plus, True) and self.evident(minus, True):
            yield [self.instead(goal, t.Log(plus) - t.Log(minus))]
        if any(isinstance(term.as_coeff_Mul()[1], t.Log) for term in terms):
            yield [self.instead(goal, t.Exp(value) - 1)]

    def by_cases(self, goal: Goal) -> Iterator[list[Goal]]:
        if cases := self.cases(goal.value):
            yield [self.instead(goal, value, *facts) for value, facts in cases]

    def by_summand(self, goal: Goal) -> Iterator[list[Goal]]:
        taken = free(sp.Tuple(*(case.value for case in goal.cases)))
        for summand, index in self.summands(goal.value, goal.opened, *taken):
            yield [Goal(summand, goal.strictly, goal.cases, (*goal.opened, index))]

    def by_discriminant(self, goal: Goal) -> Iterator[list[Goal]]:
        """A polynomial keeps its sign if it has no root."""
        if not goal.value.is_Add or (written := polynomial(goal.value)) is None:
            return
        whole, meanings = written
        if len(meanings) == 1 and whole.eval(0) > 0:
            lowest = 0 if self.evident(meanings[0], False) else None
            if whole.count_roots(lowest) == 0:
                yield []
        for unknown in [unknown for unknown in whole.gens if whole.degree(unknown) == 2][:1]:
            values = dict(zip(whole.gens, meanings, strict=True))
            a, b, c = (k.xreplace(values) for k in sp.Poly(whole.as_expr(), unknown).all_coeffs())
            yield [Goal(self.normal.of(a), True, goal.cases), self.instead(goal, 4 * a * c - b**2)]
