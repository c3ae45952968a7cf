"""From TeX to Typst mathematics. Pandoc translates; this file covers what it refuses or would drop."""

import re
import secrets
from collections import deque
from dataclasses import dataclass
from unicodedata import category

from .. import ReportError
from .literals import colour, string
from .pandoc import complaint, to_typst
from .tex import Environment, Tree, argument, optional_argument, split, take, unparse

FONTS = {
    r"\rm": "rm",
    r"\bf": "bf",
    r"\it": "it",
    r"\cal": "cal",
    r"\sf": "sf",
    r"\tt": "tt",
    r"\frak": "frak",
}
TEXT_COMMANDS = {r"\text", r"\mbox", r"\textrm", r"\textbf", r"\textit", r"\texttt", r"\textsf"}
# Pandoc spaces these as relations, and hangs their scripts in the wrong place.
BARS = dict.fromkeys([r"\|", r"\Vert", r"\lVert", r"\rVert"], "‖")
BARS |= dict.fromkeys(["|", r"\vert", r"\lvert", r"\rvert"], "|")
# Pandoc 3.9 writes these under names that Typst has since retired, and & as an alignment point.
SYMBOL_NAMES = "cap Cap bigcap sqcap odot bigodot otimes bigotimes ominus circleddash llbracket rrbracket &"
SYMBOLS = dict(zip((f"\\{name}" for name in SYMBOL_NAMES.split()), "∩⋒⋂⊓⊙⨀⊗⨂⊖⊝⟦⟧&", strict=True))
MATRIX_BARS = {"matrix": "#none", "smallmatrix": "#none", "vmatrix": '"|"', "Vmatrix": '"‖"'}
SIZES = {r"\big": 1.2, r"\Big": 1.8, r"\bigg": 2.4, r"\Bigg": 3.0}
STACKS = {"aligned", "align", "split", "gathered", "gather", "eqnarray", "multline", "flalign", "equation"}
# The only code that pandoc writes into mathematics. Anything else would have come from the notebook.
FOREIGN_CODE = re.compile(r"#(?!(?:box|scale|h|hide)\(|(?:hide|box)\[|none\b|true\b|false\b)")
STRING_OR_ESCAPE = re.compile(r'\\.|"(?:\\.|[^"\\])*"', re.DOTALL)


@dataclass
class Piece:
    tex: str | None  # for pandoc, or
    typst: str  # ready, but for the names of earlier pieces in it
    place: str


class Formulas:
    """Collects a notebook's formulas under made-up names, so that one run of pandoc translates them all."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.prefix = "".join(secrets.choice("abcdefghijklmnop") for _ in range(16))
        self.place = ""

    def name(self, tex: str | None = None, typst: str = "") -> str:
        self.pieces.append(Piece(tex, typst, self.place))
        return f"{self.prefix}{len(self.pieces) - 1}"

    def add(self, tree: Tree) -> str:
        """A stand-in for the formula, which `fill` replaces."""
        return f'"{self.name(self.rewrite(tree))}"'

    def embed(self, typst: str) -> str:
        return rf"\operatorname{{{self.name(typst=typst)}}}"

    def rows(self, body: Tree) -> list[list[Tree]]:
        rows: list[list[Tree]] = []
        for row in split(body, "\\\\"):
            rest = deque(row)
            if rows and row[:1] == ["["]:
                optional_argument(rest)  # extra space above the row
            rows.append(split(list(rest), "&"))
        return rows[:-1] if len(rows) > 1 and rows[-1] in ([[]], [[" "]]) else rows

    def lines(self, rows: list[list[Tree]], separator: str = " \\ ", style: str = "{}") -> str:
        return separator.join(
            " & ".join(
                ("quad " if c and c % 2 == 0 else "") + style.format(self.add(cell))
                for c, cell in enumerate(row)
            )
            for row in rows
        )

    def rewrite(self, tree: Tree) -> str:
        if r"\over" in tree:
            at = tree.index(r"\over")
            return rf"\frac{{{self.rewrite(tree[:at])}}}{{{self.rewrite(tree[at + 1 :])}}}"
        rest, tex = deque(tree), ""
        while rest:
            node = rest.popleft()
            if node == [","]:
                tex += self.embed('class("normal", \\,)')
            elif isinstance(node, list):
                tex += f"{{{self.rewrite(node)}}}"
            elif isinstance(node, Environment):
                tex += self.environment(node)
            elif node in FONTS:
                return tex + rf"\math{FONTS[node]}{{{self.rewrite(list(rest))}}}"
            elif node == r"\color":
                fill = colour(unparse(argument(rest))) or "black"
                return tex + self.embed(f"tinted(#{fill}, {self.add(list(rest))} zws)")
            elif node in TEXT_COMMANDS:
                tex += f"{node}{{{unparse(argument(rest))}}}"
            elif node == r"\operatorname" and take(rest, "*"):
                tex += self.embed(f"op(upright({self.add(argument(rest))}), limits: #true)")
            elif node in (r"\overset", r"\stackrel", r"\underset"):
                script, base = self.add(argument(rest)), self.add(argument(rest))
                side = "b" if "under" in node else "t"
                tex += self.embed(f"attach(limits({base}), {side}: {script})")
            elif node in (r"\eqref", r"\ref"):
                tex += self.embed(f"#{node[1:]}-to(equations, {string(unparse(argument(rest)))})")
            elif node == r"\left":
                tex += self.delimited(rest)
            elif node == r"\middle":
                tex += self.embed(f"mid({self.delimiter(argument(rest), 'relation')})")
            elif node.rstrip("lrm") in SIZES:
                role = {"l": "opening", "r": "closing", "m": "relation"}.get(node[-1], "normal")
                height = SIZES[node.rstrip("lrm")]
                tex += self.embed(f"lr({self.delimiter(argument(rest), role)}, size: #{height}em)")
            elif node == r"\!":  # pandoc backs up a whole em
                tex += self.embed("#h(-0.167em)")
            elif node in BARS:
                tex += self.embed(f"unspaced({string(BARS[node])})")
            elif node in SYMBOLS or (len(node) == 1 and node > "\u2000" and category(node)[0] in "SP"):
                tex += self.embed(f"#symbol({string(SYMBOLS.get(node, node))}) ")
            elif node == '"':
                tex += "''"
            else:
                tex += node + " " * (node[0] == "\\")
        return tex

    def delimiter(self, tree: Tree, role: str) -> str:
        sign = unparse(tree)
        if sign == ".":
            return "zws"
        return f'class("{role}", {f"#symbol({string(BARS[sign])})" if sign in BARS else self.add(tree)})'

    def delimited(self, rest: deque) -> str:
        """From \\left to its \\right. Pandoc would not stretch a delimiter that lacks its partner."""
        opening, depth, inside = self.delimiter(argument(rest), "opening"), 0, []
        while rest and (rest[0] != r"\right" or depth):
            depth += (rest[0] == r"\left") - (rest[0] == r"\right")
            inside.append(rest.popleft())
        if not take(rest, r"\right"):
            raise ReportError(r"a \left has no \right")
        return self.embed(f"lr({opening} {self.add(inside)} {self.delimiter(argument(rest), 'closing')})")

    def environment(self, node: Environment) -> str:
        name, rest = node.name.rstrip("*").replace("dcases", "cases"), deque(node.body)
        if name in ("alignat", "alignedat"):
            name, _ = "aligned", argument(rest)
        if name in STACKS:
            lines = self.lines(self.rows(list(rest)), ", ", "display({} zws)")
            return self.embed(f"vec(delim: #none, gap: #0.6em, {lines})")
        if name in MATRIX_BARS:
            return self.array("c", self.rows(node.body), MATRIX_BARS[name])
        if name == "array":
            return self.array(unparse(argument(rest)).replace(" ", ""), self.rows(list(rest)))
        column = r" & \quad " if name.endswith("cases") else " & "
        body = r" \\ ".join(column.join(map(self.rewrite, row)) for row in self.rows(node.body))
        return rf"\begin{{{name}}} {body} \end{{{name}}}"

    def array(self, columns: str, rows: list[list[Tree]], bars: str = "#none") -> str:
        """Pandoc would drop the rules, and splice the rows into the formula around them."""
        across = [i for i, row in enumerate(rows) if r"\hline" in row[0]]
        down = sorted(
            {len(re.findall("[lcr]", columns[:i])) for i, sign in enumerate(columns) if sign in "|:"}
        )
        cells = [[[node for node in cell if node != r"\hline"] for cell in row] for row in rows]
        if len(cells) > 1 and len(cells[-1]) == 1 and all(node == " " for node in cells[-1][0]):
            cells.pop()  # it held only the bottom rule
        body = "; ".join(", ".join(f"{self.add(cell)} zws" for cell in row) for row in cells)
        width = max(map(len, cells))
        rules = f"hline: {tuple(across)}, vline: {tuple(i for i in down if i <= width)}"
        side = "left" if set(columns) <= set("l|") else "center"
        return self.embed(
            f"mat(delim: {bars}, align: #{side}, column-gap: #1em, augment: #({rules}), {body})"
        )

    def translate(self) -> None:
        pending = [piece for piece in self.pieces if piece.tex and piece.tex.strip()]
        for piece, typst in zip(
            pending, to_typst([piece.tex or "" for piece in pending], self.prefix), strict=True
        ):
            if typst.startswith("\\$") or FOREIGN_CODE.search(STRING_OR_ESCAPE.sub("", typst)):
                shown = re.sub(
                    rf"\\operatorname{{{self.prefix}\d+}}", "…", " ".join((piece.tex or "").split())
                )
                raise ReportError(
                    f"{piece.place}: cannot typeset {shown[:200]} ({complaint(piece.tex or '')})"
                )
            # A piece may hold one brace of a pair, which Typst would try to match.
            typst = re.sub(rf"({STRING_OR_ESCAPE.pattern})|[{{}}]", lambda m: m[1] or "\\" + m[0], typst)
            piece.typst = typst.removeprefix("$").removesuffix("$").lstrip(" ")

    def fill(self, typst: str) -> str:
        def piece(match: re.Match) -> str:
            return self.fill(self.pieces[int(match[1] or match[2])].typst)

        return re.sub(rf'"{self.prefix}(\d+)"|op\("{self.prefix}(\d+)"[^)]*\)', piece, typst)
