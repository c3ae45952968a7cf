"""Decides whether two equations have the same solutions."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from . import terms as t
from .evaluation import Place
from .outcomes import FalseStep, Holds, Strength, Undefined
from .proving import Prover
from .sampling import Point
from .tensors import fresh
from .terms import Expr
from .verdict import WORK, Step
from .work import within


class Equivalence(Step):
    """`left` and `right` are the same entry of two equations, each with all its terms on one side."""

    can_be_sampled = False  # few points solve an equation

    @property
    def entry(self) -> list[t.Index]:
        return [
            index for index in t.ordered(t.free(self.everything)) if index.name.endswith((".row", ".column"))
        ]

    def provisos(self) -> list[str]:
        """To divide by what may be 0 loses solutions."""
        divisors = (fact for fact in self.needs if fact.relation == "!=")
        return [f.text for f in divisors if not within(WORK / 10, partial(self.follows, f, []))]

    def proof(self) -> Holds | None:
        prover = Prover(self.scope, self.least, [*self.given, *(f for f in self.facts if f.relation != "!=")])
        first = [roots for form in self.forms(self.left, prover) if (roots := self.roots(form, prover))]
        same = any(self.roots(form, prover) in first for form in self.forms(self.right, prover))
        return Holds(Strength.PROVED) if same or prover.is_zero(self.gap) else None

    def forms(self, gap: Expr, prover: Prover) -> Iterator[Expr]:
        """Terms that vanish when this does: squared, exponentiated, or times an invertible matrix."""
        for form in prover.forms(prover.normal.of(gap)):
            yield form
            if form.has(t.Log):
                yield from prover.forms(prover.normal.of(t.Exp(form) - 1))
        for fact in self.facts:
            if isinstance(fact.value, t.Det) and fact.relation != ">=":
                grid, product = fact.value.args[0], gap
                for index in self.entry if not any(map(t.is_arbitrary, t.free(grid))) else ():
                    if index.size == grid.args[1].size:
                        k = fresh(index.size)
                        cell = (
                            t.cell(grid, index, k) if index.name.endswith("row") else t.cell(grid, k, index)
                        )
                        yield (product := t.Total(cell * t.put(product, [index], [k]), k))

    def roots(self, gap: Expr, prover: Prover) -> set[Expr] | None:
        """The factors that could be 0, and their negatives. None if one of them is a divisor."""
        normal, gap, found = prover.normal, prover.normal.of(gap), set()
        known = (value for f in self.facts if f.relation != ">=" for value in prover.instances(f, gap))
        nonzero = {base for value in known for base in normal.factors(value)}
        for base, n in normal.factors(gap).items():
            if not ({base, -base} & nonzero or prover.evident(normal.of(base**2), True)):
                if n < 0 and not prover.evident(base, True):
                    return None
                found |= set() if prover.evident(base, True) else {base, -base}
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
