"""The class that a notebook uses: it holds the names, and shows what has been checked."""

import ast
from collections.abc import Iterable

from ..show import text
from . import parsing
from .checking import check
from .layout import laid_out
from .notation import SIGNS, Notation
from .outcomes import Refused, Strength
from .scope import Scope, declaration

MARKS = {
    Strength.PROVED: (r"\checkmark", "proved for all sizes"),
    Strength.SIZES_TRIED: (r"(\checkmark)", "not proved, but exact on random integers at the sizes shown"),
    Strength.SAMPLED: (r"\bigcirc", "not proved, but true at sampled points"),
}
DIVISION_OF_WORK = (
    ", as printed, wherever it is defined and the conditions shown hold. A program checks each step, with "
    "its own rules for sums, matrices and inequalities, and SymPy for arithmetic, factoring, basic "
    "derivatives and limits"
)


class Algebra:
    """Algebra(i="N") has an index i that runs from 1 to N. See docs/derivations.md."""

    def __init__(self, sizes: Iterable[str] | None = None, **indices: str | int) -> None:
        ranges = {letter: size_name(size) for letter, size in indices.items()}
        self.scope = Scope({*map(size_name, sizes or ()), *ranges.values()}, ranges)
        if clash := self.scope.sizes & set(ranges):
            raise Refused(f"{min(clash)} is both an index and a size. Give one of them another letter.")

    def declare(self, names: str, *shape: str | int, kind: str = "real", given: str = "") -> None:
        """Give names a shape, kinds such as "positive, sums to one", and bounds such as "0 < phi < 1"."""
        declared = declaration(tuple(map(size_name, shape)), kind, parsing.assumptions(given))
        for name in names.replace(",", " ").split():
            if not isinstance(parsing.formula(name), ast.Name) or name in self.scope.ranges:
                raise Refused(f"Cannot declare `{name}`. Give a name that is no index and has no subscript.")
            self.scope.declarations[name] = declared
        self.scope.sizes.update(declared.shape)

    def define(self, *definitions: str, tag: str = "", lead: str = "") -> None:
        """Show definitions, such as "a[i] = dot(w, x[i])" or "f(z) = z**2", and use them from here on."""
        sides, tex = list(map(parsing.definition, definitions)), Notation(self.scope.ranges).tex
        shown = [f"{tex(left)} = {tex(right)}" for left, right in sides]
        for left, right in sides:
            self.scope.define(left, right)
        show(r", \qquad ".join(shown), tag, lead)

    def derive(
        self, chain: str, tag: str = "", lead: str = "", given: str = "", sampled: bool = False
    ) -> None:
        """Check that each line equals the one before, or stands to it as its first sign says; then show them.

        `given` is assumed, and printed. With `lead`, the chain is an answer that opens with those words.
        `sampled` accepts, under its own mark, a step that is not proved but holds at every point tried.
        """
        lines, assumptions = parsing.chain(chain), parsing.assumptions(given)
        holds, notes = check(lines, assumptions, self.scope, sampled)
        mark, meaning = MARKS[holds.strength]
        legend = f"${mark}$ means {meaning}{DIVISION_OF_WORK if holds.strength == Strength.PROVED else ''}."
        show(laid_out(lines, assumptions, self.scope, mark, holds, notes), tag, lead, legend=legend)
        text.markdown(f"<small>${mark}$ {meaning}</small>", screen_only=True)


def size_name(size: str | int) -> str:
    name = str(size)
    if not (name.isidentifier() or (name.isdecimal() and 1 <= int(name) <= 10)):
        raise Refused(f'"{name}" is not a size. Give a name such as "N", or a number from 1 to 10.')
    return name


def show(tex: str, tag: str, lead: str, **metadata: str) -> None:
    if set(str(tag)) & set(SIGNS):
        raise Refused(f"A tag may not contain any of {' '.join(SIGNS)}.")
    formula = f"$${tex}" + (rf" \tag{{{tag}}}" if tag else "") + "$$"
    if lead:
        text.answer(f"{lead}\n\n{formula}", **metadata)
    else:
        text.markdown(formula, **metadata)
