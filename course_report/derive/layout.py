"""Sets a chain in rows. The last row ends with the assumptions, the mark, and what else it rests on."""

import re
from collections.abc import Iterator

from .names import Notes
from .notation import Notation, symbol, words
from .outcomes import Holds
from .parsing import Line, free_letters
from .scope import KINDS, Scope

RELATIONS = {"=": "=", ">=": r"\ge", "<=": r"\le", ">": r"\gt", "<": r"\lt", "!=": r"\ne"}
ONE_LINE, SMALL_TYPE = 70, 0.7  # the symbols that fit across a page, and the relative width of a small one


def laid_out(
    lines: list[Line], given: list[list[Line]], scope: Scope, mark: str, holds: Holds, notes: Notes
) -> str:
    tex, fixed = Notation(scope.ranges).tex, free_letters(lines, scope.ranges)
    reasons = [words(line.reason) for line in lines]
    if lines[0].left:
        rows = [f"{tex(line.left)} = {tex(line.formula)}" for line in lines if line.left]
        if not any(reasons) and width("".join(rows)) < ONE_LINE / 2:
            rows = [r" \;\Leftrightarrow\; ".join(rows)]
        rows = [f"& {rows[0]}", *(rf"\Leftrightarrow \; & {row}" for row in rows[1:])]
    else:
        rows = [f"&{RELATIONS[line.relation]} {tex(line.formula)}" for line in lines[1:]]
        rows[0] = f"{tex(lines[0].formula)} {rows[0]}"
    reasons = reasons[-len(rows) :]
    ending = r" \text{ and } ".join(assumption(chain, scope, fixed) for chain in given)
    ending = (rf" \quad \text{{if }} {ending}" if given else "") + rf" \quad {{\scriptstyle {mark}}}"
    last = reasons if reasons[-1] else rows
    last[-1] += ending
    if note := r";\ ".join(conditions(scope, holds, notes, fixed)):
        starts, ends = zip(*(row.split("&") for row in rows), strict=True)
        used = sum(max(map(width, column)) for column in (starts, ends, reasons))
        slack = max(map(width, ends)) - width(ends[-1]) if last is rows else 0
        small = rf"{{\scriptstyle \text{{for }} {note}}}"
        if used + SMALL_TYPE * width(note) - slack <= ONE_LINE:
            last[-1] += rf"\ {small}"
        else:
            rows, reasons = [*rows, f"& {small}"], [*reasons, ""]
    rows = [f"{row} && {reason}" if reason else row for row, reason in zip(rows, reasons, strict=True)]
    return r"\begin{aligned} " + r" \\ ".join(rows) + r" \end{aligned}"


def width(tex: str) -> int:
    """Roughly, in symbols. Scripts and commands that only set a style do not count."""
    plain = re.sub(r"[_^]{.*?}|\\(left|right|text|frac|scriptstyle|,)", " ", tex)
    return len(re.findall(r"\\[a-zA-Z]+|[^{}\s]", plain))


def assumption(chain: list[Line], scope: Scope, fixed: set[str]) -> str:
    tex = Notation(scope.ranges).tex
    rest = "".join(f" {RELATIONS[line.relation]} {tex(line.formula)}" for line in chain[1:])
    is_value = chain[1].relation == "="
    letters = free_letters(chain[:1], scope.ranges) if is_value else free_letters(chain, scope.ranges) - fixed
    for_all = rf" \text{{ for all }} {', '.join(map(symbol, sorted(letters)))}" if letters else ""
    return tex(chain[0].formula) + rest + for_all


def conditions(scope: Scope, holds: Holds, notes: Notes, fixed: set[str]) -> Iterator[str]:
    groups = {tex: {n for n in notes.declared if kind in scope.kinds(n)} for kind, (_, tex) in KINDS.items()}
    groups[KINDS["symmetric"][1]] -= groups[KINDS["positive definite"][1]] | groups[KINDS["identity"][1]]
    groups[r"\in \mathbb{R}"] = notes.numbers - notes.constants
    groups[r"\text{ constant}"] = notes.constants
    yield from (f"{', '.join(map(symbol, sorted(names)))} {tex}" for tex, names in groups.items() if names)
    yield from dict.fromkeys(assumption(chain, scope, fixed) for chain in notes.bounds)
    if any(holds.sizes):
        rows = [[symbol(name) for name in holds.sizes[0]], *(sizes.values() for sizes in holds.sizes)]
        names, *sets = (("({})" if len(row) > 1 else "{}").format(", ".join(map(str, row))) for row in rows)
        yield f"{names} = {', '.join(sets)}"
