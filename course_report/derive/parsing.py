"""Reads formulas in Python's syntax, and names the mend for each common slip."""

import ast
import keyword
import re
from collections.abc import Container
from dataclasses import dataclass

from .outcomes import Refused

LONGEST_FORMULA = 1000
RELATIONS = {ast.Gt: ">", ast.GtE: ">=", ast.Lt: "<", ast.LtE: "<=", ast.NotEq: "!=", ast.Eq: "="}
OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.MatMult, ast.Div, ast.Pow)
ARGUMENTS = {  # the fewest and the most
    **dict.fromkeys(("exp", "sqrt", "sigma", "tanh", "abs", "factorial"), (1, 1)),
    **dict.fromkeys(("norm", "sqnorm", "inv", "det", "trace", "diag"), (1, 1)),
    **dict.fromkeys(("Sum", "Product", "dot", "hadamard", "grad", "hessian", "jacobian", "limit"), (2, 2)),
    **dict.fromkeys(("max", "min", "diff"), (2, 6)),
    "log": (1, 2),
}
HIGHEST_DERIVATIVE = 6


@dataclass(frozen=True)
class Line:
    relation: str
    formula: ast.expr
    reason: str = ""
    left: ast.expr | None = None  # in a chain of equations


def read(text: str) -> ast.expr:
    text = " ".join(text.split())
    if len(text) > LONGEST_FORMULA:
        raise Refused(f"A formula may have {LONGEST_FORMULA} characters. Name its parts with define.")
    if "^" in text:
        raise Refused(f"In `{text}`, write ** for a power and .T for a transpose, in place of ^.")
    if "#" in text:
        raise Refused(f"`{text}` cannot have a # reason. Only a step of derive can.")
    for word in filter(keyword.iskeyword, re.findall(r"\w+", text)):
        mend = "Write lam, which prints as λ" if word == "lambda" else "Choose another name"
        raise Refused(f"In `{text}`, Python reserves the word {word}. {mend}.")
    try:
        tree = ast.parse(text.replace("'", "_prime"), mode="eval").body
    except SyntaxError as error:
        mend = "Write * in every product, and close each bracket"
        if re.search("[≤≥≠]", text):
            mend = "Write >=, <= or !="
        elif re.search("(?<![<>!])=", text):
            mend = 'Give each equation a line of its own. For y = ±1, declare kind="sign"'
        raise Refused(f"Cannot read `{text}` ({error.msg}). {mend}.") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, float):
            written = ast.get_source_segment(text.replace("'", "_prime"), node) or ""
            node.kind = written.replace("_", "").lower()  # a float would round the digits
    return tree


def checked(node: ast.expr) -> ast.expr:
    """The formula, if all of it can be both printed and given a meaning."""
    parts: list[ast.expr]
    match node:
        case ast.Name() | ast.Constant(int() | float()):
            parts = []
        case ast.UnaryOp(ast.USub() | ast.UAdd(), part) | ast.Attribute(part, "T"):
            parts = [part]
        case ast.BinOp(left, operator, right) if isinstance(operator, OPERATORS):
            parts = [left, right]
        case ast.Subscript(value) if subscripts(node):
            parts = [value, *subscripts(node)]
        case ast.Call(ast.Name(name), parts, []) if parts:
            fewest, most = ARGUMENTS.get(name, (1, len(parts)))
            if not fewest <= len(parts) <= most:
                count = fewest if fewest == most else f"{fewest} to {most}"
                raise Refused(f"In `{ast.unparse(node)}`, {name} takes {count} argument{'s' * (most > 1)}.")
        case _:
            raise Refused(
                f"`{ast.unparse(node)}` is not a formula. Use + - * / ** @, .T, subscripts, and functions "
                "with plain arguments, as in Sum(x[i], i). A relation such as >= starts a new line."
            )
    for part in parts:
        checked(part)
    return node


def subscripts(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def subscripted(node: ast.Subscript, indices: Container[str]) -> tuple[ast.expr, list[ast.expr]]:
    """What is subscripted, and by what. x[i][j] is x[i, j]."""
    written = subscripts(node)
    if isinstance(node.value, ast.Subscript) and all(ast.unparse(part) in indices for part in written):
        whole, earlier = subscripted(node.value, indices)
        return whole, earlier + written
    return node.value, written


def free_letters(lines: list[Line], indices: Container[str]) -> set[str]:
    def within(node: ast.AST) -> set[str]:
        match node:
            case ast.Call(ast.Name("Sum" | "Product" | "max" | "min"), [term, ast.Name(i)]) if i in indices:
                return within(term) - {i}
            case ast.Name(name) if name in indices:
                return {name}
        return set().union(*map(within, ast.iter_child_nodes(node)))

    return set().union(*(within(side) for line in lines for side in (line.left, line.formula) if side))


def digits(node: ast.Constant) -> str:
    return node.kind or str(node.value)


def variables(arguments: list[ast.expr]) -> list[ast.expr]:
    """What diff differentiates by, in turn: `x, 2` is `x, x`."""
    found: list[ast.expr] = []
    for argument in arguments:
        match argument:
            case ast.Constant(int(order)) if found and 1 <= order <= HIGHEST_DERIVATIVE:
                found += [found[-1]] * (order - 1)
            case ast.Name() | ast.Subscript():
                found.append(argument)
            case _:
                raise Refused(
                    f"Cannot differentiate by `{ast.unparse(argument)}`. "
                    f"Give a name, and then any order up to {HIGHEST_DERIVATIVE}."
                )
    return found


def formula(text: str) -> ast.expr:
    return checked(read(text))


def chain(text: str) -> list[Line]:
    lines: list[Line] = []
    for line in text.strip().splitlines():
        written, _, reason = line.strip().partition("#")
        relation = next((sign for sign in (">=", "<=", ">", "<", "=") if written.startswith(sign)), "")
        if not written.removeprefix(relation).strip():
            raise Refused("A line of the chain is blank. Remove it, or start another derive.")
        *left, right = map(
            formula, re.split(r"(?<![<>!=])==?(?![^(]*\))", written.removeprefix(relation), maxsplit=1)
        )
        if not lines and (relation or (reason and not left)):
            raise Refused("The first line of a chain is a formula alone. Move its relation or reason down.")
        if (left and relation) or (lines and bool(left) != bool(lines[0].left)):
            raise Refused("Make every line an equation, or give each side of one a line of its own.")
        lines.append(Line(relation or "=", right, " ".join(reason.split()), *left))
    if len(lines) < 2:
        raise Refused("A chain of one line claims nothing. Put what it equals on a second line.")
    if {"<", ">"} <= {line.relation[0] for line in lines}:
        raise Refused("A chain with both < and > says nothing of its two ends. Split it in two.")
    return lines


def definition(text: str) -> tuple[ast.expr, ast.expr]:
    if text.count("=") != 1 or re.search("[<>!]", text):
        raise Refused(f"`{text}` is not a definition. Write one as a[i] = formula.")
    left, right = text.split("=")
    return formula(left), formula(right)


def assumptions(text: str) -> list[list[Line]]:
    """Each of the comparisons in "0 < phi < 1, m = 2", as a chain."""
    if not text.strip():
        return []
    tree = read(re.sub("(?<![<>!=])=(?!=)", "==", text))
    found = []
    for node in tree.elts if isinstance(tree, ast.Tuple) else [tree]:
        if not (isinstance(node, ast.Compare) and all(type(sign) in RELATIONS for sign in node.ops)):
            raise Refused(f"`{ast.unparse(node)}` is not an inequality or a value. Write a > 0, m = 2.")
        relations = ["=", *(RELATIONS[type(sign)] for sign in node.ops)]
        if "=" in relations[1:] and len(relations) > 2:
            raise Refused(f"In `{ast.unparse(node)}`, give each value alone, with commas between them.")
        found.append(list(map(Line, relations, map(checked, [node.left, *node.comparators]))))
    return found
