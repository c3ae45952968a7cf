"""Changes each sign, factor, index and transpose of each derivation. No false one may pass."""

import ast
import copy
import os
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest
from algebra_corpus import SOURCES, calls
from algebra_oracle import agreement, opinions

from course_report.derive import CheckFailed, parsing, verdict
from course_report.derive.checking import check

MOST_PER_CHAIN = int(os.environ.get("MUTANTS", "8"))  # after changing the prover, run with MUTANTS=1000
OPPOSITE = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
OTHER_RELATIONS = {">=": ["<=", ">"], "<=": [">=", "<"], ">": ["<"], "<": [">"], "=": [">"]}


def changes(node, scope):
    match node:
        case ast.BinOp(left, sign, right):
            if type(sign) in OPPOSITE:
                yield ast.BinOp(left, OPPOSITE[type(sign)](), right)
            if isinstance(sign, ast.Mult | ast.MatMult | ast.Div):
                yield from (left, right)
        case ast.UnaryOp(_, inner) | ast.Attribute(inner):
            yield inner
        case ast.Constant(number):
            yield ast.Constant(number + 1)
        case ast.Name(name) if name in scope.ranges:
            yield from (ast.Name(other) for other in scope.ranges if other != name)
            yield ast.Constant(1)
        case ast.Name(name) if name in scope.sizes:
            yield from (ast.Name(other) for other in sorted(scope.sizes - {name}))
            yield from (ast.Constant(2), ast.Constant(3))
        case ast.Name(name) if len(scope.declared(name).shape) == 2:
            yield ast.Attribute(node, "T")


def mutants(node, scope):
    yield from changes(node, scope)
    for name, value in ast.iter_fields(node):
        for place, child in enumerate(value if isinstance(value, list) else [value]):
            if isinstance(child, ast.expr) and name != "func":
                for changed in mutants(child, scope):
                    new = copy.copy(node)
                    is_list = isinstance(value, list)
                    setattr(new, name, [*value[:place], changed, *value[place + 1 :]] if is_list else changed)
                    yield new


def mutated_steps(lines, scope):
    """Each line is changed against the line before it, and the first against the second."""
    first, second = lines[:2]
    yield from ((replace(first, formula=new), second) for new in mutants(first.formula, scope))
    for before, line in pairwise(lines):
        yield from ((before, replace(line, formula=new)) for new in mutants(line.formula, scope))
        if line.left:
            yield from ((before, replace(line, left=new)) for new in mutants(line.left, scope))
        else:
            yield from ((before, replace(line, relation=new)) for new in OTHER_RELATIONS[line.relation])


def written(line, relation=""):
    return f"{f'{ast.unparse(line.left)} =' if line.left else relation} {ast.unparse(line.formula)}"


def oracle_on(first, second, scope, given, last):
    if first.left:
        return agreement(scope, [first, second], last, given)
    fixed = parsing.free_letters([first, second], scope.ranges)
    points = 2 if second.relation == "=" else 12
    return opinions(scope, first.formula, second.relation, second.formula, given, fixed, points)


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES)
def test_no_false_mutant_passes(source, shown, monkeypatch, record_property):
    monkeypatch.setattr(verdict, "NUDGES", 0)  # a longer search can only turn undecided into false
    monkeypatch.setattr(verdict, "POINTS", 20)
    outcomes = Counter()
    for call in (call for call in calls(source) if call.method == "derive"):
        scope, lines = call.algebra.scope, parsing.chain(*call.arguments)
        given = parsing.assumptions(call.options.get("given", ""))
        for first, second in pairwise(lines):
            assert set(oracle_on(first, second, scope, given, lines[-1])) == {True}, ast.unparse(
                second.formula
            )
        mutated = list(mutated_steps(lines, scope))
        for first, second in Random(0).sample(mutated, min(len(mutated), MOST_PER_CHAIN)):
            text = f"{written(first)}\n{written(second, second.relation)}"
            try:
                check(steps := parsing.chain(text), given, scope, may_sample=False)
            except CheckFailed as error:
                outcomes[type(error).__name__] += 1
            else:
                outcomes["Holds"] += 1
                assert all(oracle_on(*steps, scope, given, lines[-1])), text
    assert outcomes["FalseStep"] > 0
    record_property("mutants", dict(outcomes))
    print(source, dict(outcomes))
