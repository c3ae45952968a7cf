"""Decides one step: it holds, it is false at some numbers, or it is undecided."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, combinations, permutations
from typing import Any

import sympy as sp
from mpmath import mpf, nstr

from . import terms as t
from .evaluation import Exact, Place
from .outcomes import FalseStep, Holds, Strength, Undecided, Undefined
from .proving import Prover
from .sampling import GenericPoint, Point, surely
from .scope import Declaration, Scope
from .terms import Expr, Fact, is_arbitrary
from .work import within

WORK = 80_000  # for a proof; each search for a counterexample gets a fraction
POINTS, NUDGES = 100, 150
SCALES: list[list[float]] = [
    [],
    [0, 1],
    [],
    [0, 1, 2, 0.5],
    [5, 10, 30],
    [1 / 64, 1 / 1024],
    [1e3, 1e6, 1e12],
    [1e-6, 1e-12, 1e30],
]


@dataclass
class Step:
    text: str
    left: Expr
    relation: str
    right: Expr
    scope: Scope
    least: dict[str, int]
    given: list[Fact]
    domain: list[Fact]  # where the lines before this one are defined
    needs: list[Fact]  # where this line is
    can_be_sampled = True

    @cached_property
    def gap(self) -> Expr:
        return self.right - self.left if "<" in self.relation else self.left - self.right

    @cached_property
    def facts(self) -> list[Fact]:
        return list(dict.fromkeys([*self.given, *self.domain, *self.needs]))

    @cached_property
    def everything(self) -> Expr:
        return sp.Tuple(self.left, self.right, *(fact.value for fact in self.facts))

    @cached_property
    def declarations(self) -> list[Declaration]:
        return [self.scope.declared(name) for name in sorted(t.names(self.everything))]

    @cached_property
    def size_names(self) -> list[str]:
        used = {index.size for index in self.everything.atoms(t.Index)}
        used |= {size.name for size in self.everything.atoms(t.Size)}
        return sorted(filter(str.isidentifier, used.union(*(d.shape for d in self.declarations))))

    def sizes_from(self, row: Sequence[int]) -> dict[str, int]:
        sizes = {name: n + self.least.get(name, 1) - 1 for name, n in zip(self.size_names, row, strict=False)}
        for height, width in (d.shape for d in self.declarations if "orthonormal" in d.kinds):
            if height in sizes:
                sizes[height] = max(sizes[height], int(sizes.get(width, width)))
        return sizes

    @cached_property
    def size_sets(self) -> list[dict[str, int]]:
        """Small sizes, in which each of any two is the larger at least once."""
        count = len(self.size_names)
        rising = [2 + min(k, 3) for k in range(count)]
        rows = [[1] * count, rising, [n + 1 for n in rising[::-1]], [5, *rising], [3] * count]
        return list({str(sizes): sizes for sizes in map(self.sizes_from, rows)}.values())

    def add_unrelated_sizes(self) -> bool:
        """Whether the inverses all exist at some sizes that differ, as those of XᵀX and XXᵀ do not."""
        divisors = [fact.value for fact in self.facts if fact.relation != ">=" and fact.value.has(t.Grid)]
        orders = map(self.sizes_from, permutations(range(2, len(self.size_names) + 2)))
        for sizes in chain(self.size_sets, orders) if divisors else ():
            differ = len({1, *sizes.values()}) > len(sizes)
            if differ and all(self.vanishes(divisor, sizes) is False for divisor in divisors):
                self.size_sets += [sizes] if sizes not in self.size_sets else []
                return True
        return not divisors

    def verdict(self, may_sample: bool) -> Holds:
        tried: list[dict[str, int]] = []
        invertible = within(WORK, self.add_unrelated_sizes)
        within(WORK / 2, lambda: self.search(range(2), tried))
        holds = within(WORK, self.proof)
        if holds is None or not tried:
            units = WORK if may_sample or holds else WORK / 6
            within(units, lambda: self.search(range(2, POINTS), tried, one_is_enough=bool(holds)))
        if holds is None:
            within(units / 2, self.descend)
        if not tried:
            raise self.undecided(
                "No point was found at which both sides are defined and the assumptions hold. "
                "Look for a division by 0, or assumptions that conflict."
            )
        if not invertible:
            raise self.undecided("These inverses exist only where a size is 1, or two sizes are equal.")
        if advice := self.advice(self.needs, self.domain, WORK):
            raise self.undecided(f"The second side is not always defined. {advice}")
        if holds:
            return holds
        if may_sample and self.can_be_sampled:
            return Holds(Strength.SAMPLED, tuple(sizes for sizes in self.size_sets if sizes in tried))
        advice = self.advice(self.domain + self.needs, [], WORK / 10)
        advice = advice or "Add a line in between, or an assumption with given= or kind=."
        if self.can_be_sampled:
            advice += " Or pass sampled=True, which marks the step as only sampled."
        raise self.undecided(f"Neither a proof nor a counterexample was found. {advice}")

    def undecided(self, why: str) -> Undecided:
        return Undecided(f"Undecided: {self.text}\n{why}")

    def advice(self, conditions: list[Fact], known: list[Fact], units: float) -> str:
        """What to assume so that these logs and roots are defined. Empty if they surely are."""
        logs = (fact for fact in conditions if fact.relation != "!=")
        missing = (fact.text for fact in logs if not within(units, partial(self.follows, fact, known)))
        wanted = ", ".join(dict.fromkeys(missing))
        return wanted and f'Assume given="{wanted}", or declare the names with kind="positive".'

    def follows(self, fact: Fact, known: list[Fact]) -> bool:
        if self.prover.evident(self.prover.normal.of(fact.value), fact.relation == ">"):
            return True
        return self.prover_with(known).is_positive(fact.value, fact.relation == ">")

    def prover_with(self, known: list[Fact]) -> Prover:
        return Prover(self.scope, self.least, self.given + [f for f in known if f.relation != "!="])

    @cached_property
    def prover(self) -> Prover:
        return self.prover_with([])

    def proof(self) -> Holds | None:
        if self.relation != "=":
            proved = self.prover.is_positive(self.gap, "=" not in self.relation)
            return Holds(Strength.PROVED) if proved else None
        if self.prover.is_zero(self.gap):
            return Holds(Strength.PROVED)
        gap = self.prover.normal.of(self.gap)
        if not gap.has(t.Grid) or any(not isinstance(i, t.Index) for d in gap.atoms(t.Delta) for i in d.args):
            return None  # a numbered entry could lie beyond the sizes tried
        sets = [sizes for sizes in self.size_sets if self.vanishes(gap, sizes) is not None]
        if len(sets) >= min(2, len(self.size_sets)) and all(self.vanishes(gap, sizes) for sizes in sets):
            return Holds(Strength.SIZES_TRIED, tuple(sets))
        return None

    def vanishes(self, gap: Expr, sizes: dict[str, int]) -> bool | None:
        exact = Exact(sizes, GenericPoint(self.scope, sizes, 0, []).entry)
        try:
            return all(exact.of(gap, at) == 0 for at in exact.places(t.free(gap)))
        except Undefined:
            return None

    def points(self, seeds: range) -> Iterator[tuple[Point, Place]]:
        written = sorted({abs(Fraction(n.p, n.q)) for n in self.everything.atoms(sp.Rational)})[-8:]
        near = [x for a in written for x in (a, a + 1, 2 * a, a / 2)]
        near += [a / b for a, b in combinations(written, 2) if a]
        pools = [[Fraction(x) for x in scale] for scale in SCALES]
        pools[2:2] = [written, near]
        indices = [index for index in t.ordered(t.free(self.everything)) if not is_arbitrary(index)]
        sets = self.size_sets
        if len(sets[0]) == 1:  # a bound on a size can fail only when the size is large
            (name,) = sets[0]
            if not self.everything.has(t.Binder) or not t.names(self.everything):
                sets = [*sets, *({name: int(n) + 1} for n in written[-2:] if 5 <= n <= 1000)]
        for seed in seeds:
            point = Point(self.scope, sets[seed % len(sets)], seed, pools[seed // len(sets) % len(pools)])
            at = {i: point.random.randint(1, point.evaluation().size(i.size)) for i in indices}
            if point.repaired(self.facts, at):
                yield point, at

    def search(self, seeds: range, tried: list[dict[str, int]], one_is_enough: bool = False) -> None:
        """Raises at a counterexample. Notes the sizes of each point that could be tried."""
        for point, at in self.points(seeds):
            if self.slack(point, at) is not None:
                tried.append(point.sizes)
                if one_is_enough:
                    return

    def descend(self) -> None:
        """Walks downhill from a few points, for an inequality that fails only in a narrow dip."""
        for point, at in self.points(range(0, 4) if self.relation != "=" else range(0)):
            best, stride = self.slack(point, at), Fraction(1)
            for _ in range(NUDGES if point.drawn and best is not None else 0):
                key = point.random.choice(sorted(point.drawn))
                old = point.drawn[key]
                point.drawn[key] += stride * point.random.choice((-1, 1))
                slack = None if point.broken(self.facts, at) else self.slack(point, at)
                if slack is not None and slack < best:
                    best, stride = slack, stride * 4
                else:
                    point.drawn[key], stride = old, stride / 2 if point.random.random() < 0.7 else stride

    def slack(self, point: Point, at: Place) -> Any:
        """By how much the step holds at this point; None if it is not defined there."""
        evaluation, point.shown = point.evaluation(), {}
        try:
            left, right = evaluation.of(self.left, at), evaluation.of(self.right, at)
        except Undefined:
            return None
        gap = right - left if "<" in self.relation else left - right
        if surely(-gap, {"=": "!=", "<": ">=", ">": ">="}.get(self.relation, ">")):
            sides = f"the two sides are {decimal(left)} and {decimal(right)}"
            if decimal(left) == decimal(right) and gap != 0:
                sides += f", which differ by {decimal(abs(gap))}"
            raise FalseStep(self.refutation(point, at, sides))
        return mpf(gap.mid)

    def refutation(self, point: Point, at: Place, what: str) -> str:
        parts = [f"{name} = {size}" for name, size in point.sizes.items()]
        parts += [f"{index.name.partition(':')[2].strip('.')} = {value}" for index, value in at.items()]
        parts += [f"{name}{list(at) or ''} = {decimal(x)}" for (name, at), x in sorted(point.shown.items())]
        message = f"False: {self.text}\nAt {', '.join(parts) or 'every point'}, {what}."
        name = self.text.partition(" = ")[0].partition("[")[0]
        if name in t.names(self.left) - t.names(self.right) - self.scope.declarations.keys():
            message += f"\nThis Algebra has no definition of {name}. Has each cell run?"
        return message


def decimal(value: Any) -> str:
    """Of an interval, or of a fraction, which stays one if it has no short decimal."""
    if not isinstance(value, Fraction):
        return nstr(mpf(value.mid), 8).removesuffix(".0")
    short = nstr(mpf(value.numerator) / value.denominator, 12).removesuffix(".0")
    return short if Fraction(short) == value else str(value)
