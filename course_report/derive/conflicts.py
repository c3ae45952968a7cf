"""Finds a condition that cannot hold once a value is put in."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from . import tensors
from . import terms as t
from .meaning import Meaning
from .names import Notes
from .outcomes import Refused
from .terms import Expr, Fact
from .verdict import WORK, Step
from .work import within


def conflict(facts: list[Fact], step: Step) -> str | None:
    """The text of one that is plainly false."""

    def search() -> Iterator[str]:
        prover = step.prover_with([])
        for fact in facts:
            value = prover.normal.of(fact.value)
            if value == 0 if fact.relation == "!=" else prover.evident(-value, fact.relation != ">"):
                yield fact.text

    return within(WORK / 4, lambda: next(search(), None)) if facts else None


def facts_of_kinds(names: set[str], meaning: Meaning) -> Iterator[Fact]:
    """What the kinds of these names say of each part that the chain uses, and of its whole."""
    scratch = replace(meaning, notes=Notes())
    for name in sorted(filter(meaning.scope.kinds, names)):
        declared = meaning.scope.declared(name)
        for use in map(list, sorted(meaning.notes.labels.get(name, ()), key=str)):
            with suppress(Refused):  # one that is defined in part has no whole
                for indices in (use, use[: len(use) - scratch.picking(name, use)]):
                    value = scratch.named(name, indices)
                    is_whole = bool(value.rows) and tuple(value.sizes) == declared.shape
                    for kind in sorted(declared.kinds):
                        yield from facts_of_kind(kind, value, is_whole, f'kind="{kind}" of {name}')


def facts_of_kind(kind: str, value: tensors.Tensor, is_whole: bool, text: str) -> list[Fact]:
    x, k = value.any_entry(), tensors.fresh(value.rows)

    def zero(gap: Expr) -> list[Fact]:
        return [Fact(gap, ">=", text), Fact(-gap, ">=", text)]

    match kind:
        case "positive":
            return [Fact(x, ">", text)]
        case "count" if x.is_Rational and not x.is_Integer:
            return zero(x % 1)
        case "nonnegative" | "count":
            return [Fact(x, ">=", text)]
        case "sign" | "binary":
            return zero(x**2 - (1 if kind == "sign" else x))
        case "sums to one" if is_whole:
            return zero(t.Total(value.at(k, None), k) - 1)
        case "unit" | "orthonormal" if is_whole:
            return zero(t.Total(value.at(k, tensors.fresh(value.columns)) ** 2, k) - 1)
        case "positive definite" | "identity" if is_whole:
            return zero(value.at(k, k) - 1) if kind == "identity" else [Fact(value.at(k, k), ">", text)]
    return []
