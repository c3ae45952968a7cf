"""Turns a chain and its assumptions into steps, and decides each."""

import ast
import operator
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from . import tensors
from . import terms as t
from .deadline import within
from .meaning import Meaning
from .notation import pieces, symbol
from .outcomes import Holds, Refused, Undecided
from .parsing import Line, free_letters
from .scope import Scope
from .terms import Fact
from .verdict import SECONDS, Step


def check(lines: list[Line], given: list[list[Line]], scope: Scope, may_sample: bool) -> Holds:
    """The weakest verdict on any step."""
    steps = within(SECONDS * len(lines), lambda: steps_of(lines, given, scope))
    if steps is None:
        raise Undecided("Undecided: these formulas are too large to write out. Derive their parts in turn.")
    return min((step.verdict(may_sample) for step in steps), key=lambda holds: holds.strength)


def steps_of(lines: list[Line], given: list[list[Line]], scope: Scope) -> list[Step]:
    meaning = Meaning(scope)
    values, ends = [], []
    for line in lines:
        values.append(meaning.of(line.formula))
        ends.append(len(meaning.notes.domain))
    shape = next((value for value in values if value.sizes), values[0])
    row = t.Index(f"{shape.rows}:.row") if shape.rows else None
    column = t.Index(f"{shape.columns}:.column") if shape.columns else None
    for line, value in zip(lines, values, strict=True):
        if value.shape != shape.shape and (value.sizes or value.number() != 0):
            raise Refused(
                f"`{ast.unparse(line.formula)}` is {value}, but another line is {shape}. "
                'Check each .T, and declare each vector as declare("w", "d").'
            )
        if line.relation != "=" and len(shape.sizes) == 2:
            raise Refused("An inequality of matrices is ambiguous. Compare entries, or v.T @ A @ v.")
    entries = [value.at(row, column) for value in values]
    domain = list(meaning.notes.domain)
    fixed = free_letters(lines, scope.ranges)
    facts = [fact for chain in given for fact in facts_of(chain, meaning, fixed)]
    facts += declared_facts(scope, t.names(*entries, *(fact.value for fact in domain + facts)))
    insist_on_distinct_symbols(meaning)
    return [
        Step(
            f"{ast.unparse(lines[n - 1].formula)} {lines[n].relation} {ast.unparse(lines[n].formula)}",
            entries[n - 1],
            lines[n].relation,
            entries[n],
            scope,
            meaning.notes.least,
            facts,
            domain[: ends[n - 1]],
            domain[ends[n - 1] : ends[n]],
        )
        for n in range(1, len(lines))
    ]


def insist_on_distinct_symbols(meaning: Meaning) -> None:
    """x_i prints as x[i] does, and w1 as w[1], but each would be checked as an unrelated number."""
    uses, scope, printed = meaning.notes.labels, meaning.scope, dict[str, str]()
    for name in sorted({*uses, *scope.sizes, *scope.ranges}):
        if (twin := printed.setdefault(symbol(name), name)) != name:
            raise Refused(f"`{name}` and `{twin}` print alike. Use one spelling.")
        stem, suffixes = pieces(name)
        for suffix in suffixes if name in uses else ():
            subscripts = {index for use in uses.get(stem, ()) for index in use}
            has_parts = stem in uses and (scope.declared(stem).shape or any(map(t.free, subscripts)))
            is_part = has_parts and ((suffix.isdecimal() and suffix != "0") or suffix in scope.sizes)
            if is_part or suffix in scope.ranges or suffix in map(str, subscripts):
                raise Refused(f"`{name}` prints as {stem}[{suffix}] does. Write that, or use another name.")


def declared_facts(scope: Scope, names: set[str]) -> list[Fact]:
    """Those that are linked to these names, directly or through another."""
    chains = {id(chain): chain for declared in scope.declarations.values() for chain in declared.given}
    waiting = [fact for chain in chains.values() for fact in facts_of(chain, Meaning(scope), set())]
    found: list[Fact] = []
    while linked := [fact for fact in waiting if t.names(fact.value) & names or not t.names(fact.value)]:
        names = names | t.names(*(fact.value for fact in linked))
        found, waiting = found + linked, [fact for fact in waiting if fact not in linked]
    return found


def facts_of(chain: list[Line], meaning: Meaning, fixed: set[str]) -> Iterator[Fact]:
    """An assumption holds for every value of each index that the chain does not fix."""
    ranges = meaning.scope.ranges
    letters = free_letters(chain, ranges)
    meaning = replace(meaning, bound={i: tensors.fresh(ranges[i]) for i in sorted(letters - fixed)})
    for first, second in pairwise(chain):
        gap = tensors.entrywise(operator.sub, meaning.of(first.formula), meaning.of(second.formula))
        if len(gap.sizes) == 2:
            raise Refused(
                'An inequality of matrices is ambiguous. Compare entries, or use "positive definite".'
            )
        if second.relation == "!=" and gap.sizes:
            yield Fact(tensors.sqnorm(gap).number(), ">")
        else:
            yield Fact(
                gap.any_entry() * (-1 if "<" in second.relation else 1), second.relation.replace("<", ">")
            )
