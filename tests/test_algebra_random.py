"""Each layer of the checker against the oracle, on random formulas."""

import math
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from algebra_formulas import RULES, formula, names
from algebra_oracle import Oracle, mp, opinions

from course_report.derive import Algebra, CheckFailed, Refused, parsing, terms
from course_report.derive.equations import Equivalence
from course_report.derive.evaluation import Evaluation
from course_report.derive.meaning import Meaning
from course_report.derive.outcomes import Undefined
from course_report.derive.proving import Prover
from course_report.derive.work import within

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 4))]
COUNT = 30
SIGNS = RULES | {"S": [rule for rule in RULES["S"] if not any(w in rule for w in ("diff", "M", "f("))]}


def value_at(oracle, term):
    def entry(name, at):
        rank = len(oracle.scope.declared(name).shape)
        labels, place = at[: len(at) - rank], [*at[len(at) - rank :], 1, 1][:2]
        return Fraction(mp.nstr(oracle.whole(name, labels)[place[0] - 1, place[1] - 1], 55))

    at = {index: int(oracle.free[index.name.partition(":")[2]]) for index in terms.free(term)}
    interval = Evaluation(oracle.sizes, entry).of(term, at)
    if interval.delta > 1e-30:
        raise Undefined
    return mp.mpf(interval.mid._mpi_[0])


@pytest.mark.parametrize("seed", SEEDS)
def test_meaning_and_normal_form_keep_the_value(seed):
    scope, random, compared = names().scope, Random(seed), 0
    for _ in range(COUNT * (3 if seed else 1)):
        text = formula(random, random.choice([2, 3])).replace("f(", "exp(")
        oracle = Oracle(scope, random.random())
        try:
            term = Meaning(scope).of(parsing.formula(text)).number()
            expected, found = oracle.of(parsing.formula(text), oracle.free).item(), value_at(oracle, term)
            normal = within(15_000, lambda: Prover(scope, {}, []).normal.of(term))  # noqa: B023
            values = [found, value_at(oracle, term if normal is None else normal)]
        except (Refused, Undefined, ZeroDivisionError):
            continue
        assert all(abs(value - expected) < 1e-12 * (1 + abs(expected)) for value in values), text
        compared += 1
    assert compared > COUNT / 2


@pytest.mark.parametrize("seed", SEEDS)
def test_a_proved_inequality_is_true(seed):
    """The prover alone, without the search for a counterexample that would hide its mistakes."""
    scope, random, proved = names().scope, Random(seed), 0
    for _ in range(COUNT * (3 if seed else 1)):
        left, right = (
            parsing.formula(formula(random, depth, rules=SIGNS)) for depth in (2, random.randrange(3))
        )
        relation = random.choice([">", ">=", ">="])
        try:
            gap = Meaning(scope).of(left).number() - Meaning(scope).of(right).number()
        except Refused:
            continue
        if within(4_000, lambda: Prover(scope, {}, []).is_positive(gap, relation == ">")):  # noqa: B023
            assert all(opinions(scope, left, relation, right, points=20)), (gap, relation)
            proved += 1
    assert proved


def test_equations_proved_equivalent_have_the_same_solutions(shown, monkeypatch):
    """The prover alone, against plain Python on a grid that holds these equations' solutions."""
    monkeypatch.setattr(Equivalence, "slack", lambda *_: 0)
    random, proved = Random(0), 0
    cores = ["a", "a - 1", "a - b", "a * b - 1", "a + b", "a**2 - b**2", "abs(a) - b", "sqrt(a**2) - 1"]
    changes = ["({})", "({})**2", "({}) * a", "({}) * exp(b)", "exp({}) - 1", "abs({})", "({}) * (1 + b**2)"]
    changes += ["({}) * (a - b)", "max({}, 0)", "log(1 + ({})**2)", "abs({0}) + ({0})", "({}) * abs(b)"]
    for _ in range(150):
        core = random.choice(cores)
        sides = [random.choice(changes).format(c) for c in (core, random.choice([core, core, *cores[:3]]))]
        try:
            Algebra().derive("\n".join(f"{side} = 0" for side in sides))
        except CheckFailed:
            continue
        proved += 1
        for a, b in product([-2, -1, -0.5, 0, 0.5, 1, 2], repeat=2):
            first, second = (eval(side, vars(math) | {"a": a, "b": b}) == 0 for side in sides)
            assert first == second, (sides, a, b)
    assert proved > 10
