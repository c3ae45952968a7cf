"""A notebook's formulas as Typst markup, inline or displayed, with what is wrong with each."""

import re
from dataclasses import replace
from pathlib import Path

from bs4 import Tag

from ..literals import string
from .lines import breakable, lines_of, may_be_wide
from .mathjax import FormulaError, Node, read
from .shorthands import SHORTHANDS
from .tables import table_arguments
from .values import array
from .vocabulary import PAINT, check
from .writer import UNDEFINED, Writer, is_broken_reference

TYPST_LIBRARY = Path(__file__).with_name("math.typ").read_text("utf-8")
QUOTED_LENGTH = 200
COMMAND = re.compile(r"\\([a-zA-Z]+|.)")
DEFINITION = re.compile(r"\\(?:def|let|(?:re)?newcommand|Declare[a-zA-Z]+)[\s*{]*\\([a-zA-Z]+)")


class Equations:
    """All formulas are read at once, because macros, numbers and labels reach from one to another."""

    def __init__(self, trees: list[Tag], number_prefix: str = "") -> None:
        self.elements = [element for tree in trees for element in tree("tex")]
        formulas = [(element.get_text(), element.has_attr("display")) for element in self.elements]
        self.readings = dict(zip(map(id, self.elements), read(formulas, number_prefix), strict=True))
        self.unmet_shorthands = set(SHORTHANDS)

    def new_shorthands(self, element: Tag) -> str:
        """Those of KaTeX's commands that this formula is the first to use, and that nothing has defined."""
        self.unmet_shorthands -= set(DEFINITION.findall(element.get_text()))
        used = self.unmet_shorthands.intersection(COMMAND.findall(element.get_text()))
        self.unmet_shorthands -= used
        return ", ".join(f"\\{name}" for name in sorted(used))

    def typst(self, element: Tag) -> tuple[str, str]:
        """Markup that can always be printed, and the problem that it marks in red, if any."""
        tex, display, reading = element.get_text(), element.has_attr("display"), self.readings[id(element)]
        try:
            if isinstance(reading, str):
                raise FormulaError(reading)
            check(reading)
            markup = displayed(reading.children[0]) if display else inline(reading.children[0])
            cause = red_parts(reading)
        except FormulaError as error:
            markup, cause = f"#tex-source({string(tex.strip())}, {str(display).lower()})", str(error)
        if not cause:
            return markup, ""
        return markup, " ".join(
            f"cannot typeset {tex.strip()[:QUOTED_LENGTH]} ({cause[:QUOTED_LENGTH]})".split()
        )


def red_parts(formula: Node) -> str:
    causes = []
    for node in formula.walk():
        if node.attributes.get("mathcolor") == UNDEFINED:
            causes.append(f"unknown command {node.text}")
        elif is_broken_reference(node):
            causes.append("no displayed equation has that label")
    return ", ".join(dict.fromkeys(causes))


def is_blank(formula: Node) -> bool:
    """As a formula is that only defines macros."""
    return all(node.kind == "mrow" for node in formula.walk())


def with_runs(line: Node) -> str:
    line, runs = breakable(line)
    return f"{Writer().write(line)}, {array([Writer().write(run) for run in runs])}"


def inline(formula: Node) -> str:
    def markup(line: Node) -> str:
        if may_be_wide(line):
            return f"#tex-inline-fitted({with_runs(line)})"
        return "" if is_blank(line) else f"#tex-inline({Writer().write(line)})"

    return "#linebreak()".join(map(markup, lines_of(formula)))


def displayed(formula: Node) -> str:
    table, number = formula.core, "none"
    if table.kind == "mtable" and [row.kind for row in table.children] == ["mlabeledtr"]:
        label, *cells = table.children[0].children
        unlabelled = replace(table, children=[replace(table.children[0], kind="mtr", children=cells)])
        formula = cells[0].children[0] if len(cells) == 1 else unlabelled
        number = Writer().write(label.children[0])
    elif table.kind == "mtable" and not PAINT & table.attributes.keys():
        return f"#tex-display-table({table_arguments(table, Writer().standalone)})"
    lines = [f"({with_runs(line)})" for line in lines_of(formula) if not is_blank(line)]
    return f"#tex-display({array(lines)}, {number})" if lines or number != "none" else ""
