"""Decides whether two equations have the same solutions."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from sympy import Add

from . import terms as t
from .conflicts import conflict
from .evaluation import Place
from .outcomes import FalseStep, Holds, Refused, Strength, Undefined
from .proving import Prover
from .sampling import Point
from .tensors import fresh
from .terms import Expr, Fact
from .verdict import WORK, Step
from .work import within


class Equivalence(Step):
    """`left` and `right` are the same entry of two equations, each with all its terms on one side."""

    can_be_sampled = False  # few points solve an equation

    @property
    def entry(self) -> list[t.Index]:
        return [i for i in t.ordered(t.free(self.everything)) if i.name.endswith((".row", ".column"))]

    def provisos(self) -> list[str]:
        """Where the two are defined, unless that is everywhere. Elsewhere a solution may be lost or won."""
        facts = self.domain + self.needs
        return [fact.text for fact in facts if not within(WORK / 10, partial(self.follows, fact, []))]

    def follows(self, fact: Fact, known: list[Fact]) -> bool:
        if fact.relation != "!=":
            return super().follows(fact, known)
        return self.roots(fact.value, self.prover_with(known), self.given + known) == set()

    def insist_on_no_lost_solution(self, unknowns: set[str]) -> None:
        for fact in (fact for fact in self.needs if t.names(fact.value) & unknowns):
            if not within(WORK, partial(self.follows, fact, self.domain)):
                mend = f'Treat the other case apart, and state given="{fact.text}"'
                raise Refused(
                    f"In `{self.text}`, the new condition {fact.text} could lose a solution. {mend}."
                )

    def insist_on_possible_solution(self, unknowns: set[str], kinds: list[Fact]) -> None:
        for term in Add.make_args(self.right):
            factor, unknown = term.as_coeff_Mul()
            if isinstance(unknown, t.Entry) and unknown.name in unknowns - t.names(rest := term - self.right):
                facts = [self.put_in(fact, unknown, rest / factor) for fact in self.facts + kinds]
                if broken := conflict(facts, self):
                    raise Refused(f"In `{self.text}`, the value of {unknown.name} is ruled out by {broken}.")

    def put_in(self, fact: Fact, unknown: Expr, value: Expr) -> Fact:
        """An equation of vectors gives every entry a value. One for p[j] gives only that entry one."""
        values = {}
        for other in fact.value.atoms(t.Entry):
            place = {i: k for i, k in zip(unknown.indices, other.indices, strict=False) if i in self.entry}
            if t.put(unknown, place, place.values()) == other:
                values[other] = t.put(value, place, place.values())
        return replace(fact, value=fact.value.xreplace(values))

    def proof(self) -> Holds | None:
        prover = Prover(self.scope, self.least, [f for f in self.facts if f.relation != "!="])
        first = [self.roots(form, prover, self.facts) for form in self.forms(self.left, prover)]
        second = [self.roots(form, prover, self.facts) for form in self.forms(self.right, prover)]
        same = any(roots is not None and roots in second for roots in first)
        return Holds(Strength.PROVED) if same or prover.is_zero(self.gap) else None

    def forms(self, gap: Expr, prover: Prover) -> Iterator[Expr]:
        """Terms that vanish when this does: squared, exponentiated, or times an invertible matrix."""
        for form in prover.forms(prover.normal.of(gap)):
            yield form
            if form.has(t.Log):
                yield from prover.forms(prover.normal.of(t.Exp(form) - 1))
        dets = (f.value for f in self.facts if isinstance(f.value, t.Det) and f.relation != ">=")
        for grid in (det.args[0] for det in dets if not any(map(t.is_arbitrary, t.free(det)))):
            product = gap
            for index in (index for index in self.entry if index.size == grid.args[1].size):
                k = fresh(index.size)
                cell = t.cell(grid, index, k) if index.name.endswith("row") else t.cell(grid, k, index)
                product = t.Total(cell * t.put(product, [index], [k]), k)
                yield product

    @staticmethod
    def roots(gap: Expr, prover: Prover, facts: list[Fact]) -> set[Expr] | None:
        """The factors that could be 0, and their negatives. None if one of them is a divisor."""
        normal, gap, found = prover.normal, prover.normal.of(gap), set()
        known = (value for f in facts if f.relation != ">=" for value in prover.instances(f, gap))
        nonzero = {base for value in known for base in normal.factors(value)}
        for base, n in normal.factors(gap).items():
            if {base, -base} & nonzero or any(prover.evident(x, True) for x in (base, normal.of(base**2))):
                continue
            if n < 0:
                return None
            found |= {base, -base}
        return found

    def slack(self, point: Point, at: Place) -> Any:
        at = {index: value for index, value in at.items() if index not in self.entry}
        places = [at | place for place in point.evaluation().places(self.entry)]
        for which, solved, other in (("first", self.left, self.right), ("second", self.right, self.left)):
            with suppress(Undefined):
                point.moved = {}
                holds = point.solves(solved, places) and not point.broken(self.facts, at | places[0])
                evaluation, point.shown = point.evaluation(), {}
                gaps = [(evaluation.of(solved, place), evaluation.of(other, place)) for place in places]
                if holds and any(0 not in gap for _, gap in gaps):
                    raise FalseStep(self.refutation(point, at, f"only the {which} equation holds"))
        return 0
