"""The class that a notebook uses: it remembers names, and shows what has been checked."""

import ast
import sys
from collections.abc import Hashable, Iterable

from ..show import text
from . import parsing
from .checking import check
from .history import History, running_cell
from .notation import SIGNS, Notation, symbol
from .outcomes import Holds, Refused, Strength
from .scope import Definition, Scope, declaration, defined

MARKS = {Strength.PROVED: r"\checkmark", Strength.SIZES_TRIED: r"(\checkmark)", Strength.SAMPLED: r"\bigcirc"}
MEANINGS = {
    Strength.PROVED: "proved for all sizes",
    Strength.SIZES_TRIED: "exact on random integers at the sizes shown",
    Strength.SAMPLED: "not proved, but true at sampled points",
}
LEGEND = (
    "A program built on sympy checked each marked derivation, as printed and wherever it is defined: "
    + "; ".join(f"${MARKS[strength]}$ means {meaning}" for strength, meaning in MEANINGS.items())
    + "."
)


class Algebra:
    """Algebra(i="N") has an index i that runs from 1 to N. See docs/derivations.md."""

    def __init__(self, sizes: Iterable[str] | None = None, **ranges: str | int) -> None:
        self.ranges = {letter: size_name(size) for letter, size in ranges.items()}
        self.sizes = {*map(size_name, sizes or ()), *self.ranges.values()}
        if clash := self.sizes & set(self.ranges):
            raise Refused(f"{min(clash)} is both an index and a size. Give one of them another letter.")
        # When the very cell that made an Algebra runs again, the chains below it must still hold.
        caller = sys._getframe(1)
        self.history, self.code = History(), caller.f_code
        self.origin = (self.code, self.code.co_filename, caller.f_lasti, self.ranges, self.sizes)
        for old in caller.f_globals.values() if caller.f_locals is caller.f_globals else ():
            if type(old) is Algebra and old.origin == self.origin and old.code is not self.code:
                self.history = old.history.restarted()

    def declare(self, names: str, *shape: str | int, kind: str = "real", given: str = "") -> None:
        """Give names a shape, kinds such as "positive, sums to one", and bounds such as "0 < phi < 1"."""
        declared = declaration(tuple(map(size_name, shape)), kind, parsing.assumptions(given))
        for name in names.replace(",", " ").split():
            if not isinstance(parsing.formula(name), ast.Name) or name in self.ranges:
                raise Refused(
                    f"Cannot declare `{name}`. Give names that are not indices, with no subscripts."
                )
            self.history.add(("declare", name), (name, declared))

    def define(self, *definitions: str, tag: str = "", lead: str = "") -> None:
        """Show definitions such as "a[i] = dot(w, x[i])" side by side, and use them from here on."""
        sides = [parsing.definition(definition) for definition in definitions]
        new = [defined(left, right) for left, right in sides]
        for definition in new:
            if definition.name in self.ranges or (
                definition.name in self.sizes and not definition.parameters
            ):
                raise Refused(f"{definition.name} is an index or a size. Define another name.")
        notation = Notation(self.ranges)
        shown = [f"{notation.tex(left)} = {notation.tex(right)}" for left, right in sides]
        for definition in new:
            self.history.add(("define", definition.key), definition)
        show(r", \qquad ".join(shown), tag, lead)

    def derive(
        self, chain: str, tag: str = "", lead: str = "", given: str = "", sampled: bool = False
    ) -> None:
        """Check that each line equals the one before, or stands to it as its first sign says; then show them.

        `given` is assumed, and printed. With `lead`, the chain is an answer that opens with those words.
        `sampled` accepts, under its own mark, a step that is not proved but holds at every point tried.
        """
        lines, assumptions = parsing.chain(chain), parsing.assumptions(given)
        key = running_cell(), " ".join(chain.split()), tag, given
        holds = check(lines, assumptions, self.scope(key), sampled)
        self.history.held(key)
        tex = Notation(self.ranges).chain(lines, assumptions, MARKS[holds.strength], sizes_tried(holds))
        show(tex, tag, lead, legend=LEGEND)
        text.markdown(
            f"<small>${MARKS[holds.strength]}$ {MEANINGS[holds.strength]}</small>", screen_only=True
        )

    def scope(self, chain: Hashable = None) -> Scope:
        scope = Scope(set(self.sizes), self.ranges)
        for statement in self.history.visible_to(chain).values():
            if isinstance(statement, Definition):
                scope.definitions.append(statement)
            else:
                scope.declarations[statement[0]] = statement[1]
                scope.sizes.update(statement[1].shape)
        return scope


def size_name(size: str | int) -> str:
    name = str(size)
    if not (name.isidentifier() or (name.isdecimal() and 1 <= int(name) <= 10)):
        raise Refused(f'"{name}" is not a size. Give a name such as "N", or a number from 1 to 10.')
    return name


def sizes_tried(holds: Holds) -> str:
    if not any(holds.sizes):
        return ""
    rows = [[symbol(name) for name in holds.sizes[0]], *(s.values() for s in holds.sizes)]
    names, *sets = (("({})" if len(row) > 1 else "{}").format(", ".join(map(str, row))) for row in rows)
    return f"{names} = {', '.join(sets)}"


def show(tex: str, tag: str, lead: str, **metadata: str) -> None:
    if set(str(tag)) & set(SIGNS):
        raise Refused(f"A tag may not contain any of {' '.join(SIGNS)}.")
    formula = f"$${tex}" + (rf" \tag{{{tag}}}" if tag else "") + "$$"
    if lead:
        text.answer(f"{lead}\n\n{formula}", **metadata)
    else:
        text.markdown(formula, **metadata)
