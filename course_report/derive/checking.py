"""Turns a chain and its assumptions into steps, and decides each."""

import ast
import operator
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from . import tensors
from . import terms as t
from .conflicts import conflict, facts_of_kinds
from .equations import Equivalence
from .meaning import Meaning, insist_on_declared
from .names import Notes
from .notation import pieces, symbol
from .outcomes import Holds, Refused, Undecided
from .parsing import Line, assumptions, free_letters
from .proving import Prover
from .scope import CHANCE, Scope, defined
from .tensors import Tensor, for_any_outcome, fresh
from .terms import Fact
from .verdict import WORK, Step
from .work import within

MOMENTS = (
    'To name a moment, write given="mu = E(X)" or given="s2 = Var(X)". For a mean that a family shares, or '
    'a mean of 0, use declare("Z", kind="random") and given="X[i] = mu + Z[i] - E(Z[i])". A number for Var '
    "or Cov cannot be stated, nor can independence: keep that term in the result."
)


def check(lines: list[Line], given: list[list[Line]], scope: Scope, may_sample: bool) -> tuple[Holds, Notes]:
    """The weakest verdict on any step, and what the verdicts rest on."""
    meaning = with_values(scope, [chain for chain in given if chain[1].relation == "="])
    bounds = [chain for chain in given if chain[1].relation != "="]
    steps = within(WORK * len(lines), lambda: list(steps_of(lines, bounds, meaning)))
    if steps is None:
        raise Undecided("Undecided: these formulas are too large to write out. Derive their parts in turn.")
    insist_on_consistent_values(steps[0], meaning)
    holds = min((step.verdict(may_sample) for step in steps), key=lambda holds: holds.strength)
    for step in (step for step in steps if isinstance(step, Equivalence)):
        unknowns = unknowns_of(lines[-1], meaning)
        step.insist_on_no_lost_solution(unknowns)
        step.insist_on_possible_solution(unknowns, list(facts_of_kinds(unknowns, meaning)))
        meaning.notes.bounds += [assumptions(text)[0] for text in step.provisos()]
    return holds, meaning.notes


def insist_on_consistent_values(step: Step, meaning: Meaning) -> None:
    facts = list(facts_of_kinds({definition.name for definition in meaning.scope.definitions}, meaning))
    if broken := conflict(facts + step.given if meaning.given else facts, step):
        raise Refused(f"A value or a definition contradicts {broken}. Change one of them.")


def unknowns_of(last: Line, meaning: Meaning) -> set[str]:
    """What equations solve for: each name alone on a side of the last line, or else those on the left."""
    sides = [side for side in (last.left, last.formula) if side]
    scratch = replace(meaning, notes=Notes())
    names = {side: t.names(scratch.of(side).any_entry()) for side in sides}
    alone = {name for side in sides if isinstance(side, ast.Name | ast.Subscript) for name in names[side]}
    return alone or names[sides[0]] or names[sides[-1]] or set(meaning.notes.labels)


def with_values(scope: Scope, equations: list[list[Line]]) -> Meaning:
    """A value is a definition for one chain, which is put in after each derivative is taken."""
    values, taken = [], [*scope.ranges, *(definition.name for definition in scope.definitions)]
    for left, right in equations:
        if isinstance(left.formula, ast.Call | ast.Constant):
            raise Refused(f"`{ast.unparse(left.formula)}` is not a name, so it takes no value. {MOMENTS}")
        values.append(value := defined(left.formula, right.formula))
        if value.name in taken or (value.name in scope.sizes and not value.parameters):
            raise Refused(f"Only a variable can be given a value, and once. {value.name} cannot.")
        taken.append(value.name)
    scope = replace(scope, definitions=scope.definitions + values)
    return Meaning(scope, given=frozenset(value.name for value in values))


def steps_of(lines: list[Line], given: list[list[Line]], meaning: Meaning) -> Iterator[Step]:
    scope, notes, sides, ends = meaning.scope, meaning.notes, [], []
    for line in lines:
        sides.append([(node, meaning.of(node)) for node in (line.left, line.formula) if node])
        ends.append(len(notes.domain))
    shape = common_shape([side for line in sides for side in line])
    if len(shape.sizes) == 2 and any(line.relation != "=" for line in lines):
        raise Refused("An inequality of matrices is ambiguous. Compare entries, or v.T @ A @ v.")
    row, column = t.Index(f"{shape.rows}:.row"), t.Index(f"{shape.columns}:.column")
    gaps = [reduce(operator.sub, (value.at(row, column) for _, value in line)) for line in sides]
    texts = [" = ".join(ast.unparse(node) for node, _ in line) for line in sides]
    domain, fixed = list(notes.domain), free_letters(lines, scope.ranges)
    facts = [fact for chain in given for fact in facts_of(chain, meaning, fixed)]
    facts += declared_facts(scope, notes, {*notes.labels, *t.names(*gaps)})
    insist_on_distinct_symbols(meaning)
    for gap in gaps:
        if CHANCE in (names := t.names(gap)) and (loose := names - scope.declarations.keys()):
            kept = t.names(Prover(scope, notes.least, []).normal.of(gap))
            insist_on_declared(loose - kept)
    for n, line in enumerate(lines[1:], 1):
        kind, sign = (Equivalence, "⇔") if line.left else (Step, line.relation)
        text, known, needs = f"{texts[n - 1]} {sign} {texts[n]}", ends[n - 1], domain[ends[n - 1] : ends[n]]
        yield kind(
            text, gaps[n - 1], line.relation, gaps[n], scope, notes.least, facts, domain[:known], needs
        )


def common_shape(sides: list[tuple[ast.expr, Tensor]]) -> Tensor:
    """One of the values, whose shape all the others have unless they are 0."""
    shape = max((value for _, value in sides), key=lambda value: bool(value.sizes))
    for node, value in sides:
        if value.shape != shape.shape and (value.sizes or value.number() != 0):
            raise Refused(
                f"`{ast.unparse(node)}` is {value}, but must match what is {shape}. "
                'Check each .T, and declare each vector as declare("w", "d").'
            )
    return shape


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


def declared_facts(scope: Scope, notes: Notes, names: set[str]) -> list[Fact]:
    """The bounds that are linked to these names, directly or through another. Notes them, and the names."""
    chains = {id(chain): chain for declared in scope.declarations.values() for chain in declared.given}
    waiting = [(chain, fact) for chain in chains.values() for fact in facts_of(chain, Meaning(scope), set())]
    found: list[Fact] = []
    while linked := [(c, f) for c, f in waiting if t.names(f.value) & names or not t.names(f.value)]:
        names = names | t.names(*(fact.value for _, fact in linked))
        notes.bounds += [chain for chain, _ in linked]
        found += [fact for _, fact in linked]
        waiting = [pair for pair in waiting if pair not in linked]
    notes.declared = names - {CHANCE}
    return found


def facts_of(chain: list[Line], meaning: Meaning, fixed: set[str]) -> Iterator[Fact]:
    """An assumption holds for every value of each index that the chain does not fix."""
    ranges = meaning.scope.ranges
    letters = free_letters(chain, ranges)
    meaning = replace(meaning, bound={i: fresh(ranges[i]) for i in sorted(letters - fixed)})
    for first, second in pairwise(chain):
        gap = tensors.entrywise(operator.sub, meaning.of(first.formula), meaning.of(second.formula))
        text = f"{ast.unparse(first.formula)} {second.relation} {ast.unparse(second.formula)}"
        if len(gap.sizes) == 2:
            raise Refused('Compare entries of a matrix, or declare it with kind="positive definite".')
        if second.relation == "!=" and gap.sizes:
            yield Fact(for_any_outcome(tensors.sqnorm(gap)), ">", text)
        else:
            sign = -1 if "<" in second.relation else 1
            yield Fact(sign * for_any_outcome(gap), second.relation.replace("<", ">"), text)
