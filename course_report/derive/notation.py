"""Prints a formula, written in Python's syntax, as TeX: term by term, in the order it was written."""

import ast
import re
from functools import cache
from itertools import groupby

from sympy.printing.latex import greek_letters_set

from .outcomes import Refused
from .parsing import digits, subscripted, variables

# How tightly each kind of expression binds. A PREFIX, such as Σ or log, reaches to the end of its product.
SUM, PREFIX, PRODUCT, FRACTION, ATOM = range(5)
CAPITALS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega")
GREEK = [*greek_letters_set - {"lamda", "omicron"}, *CAPITALS, "ell", "varepsilon", "varphi"]
LETTERS = {name: f"\\{name}" for name in GREEK} | {"lam": r"\lambda", "Lam": r"\Lambda", "eps": r"\epsilon"}
PLUS_MINUS = {ast.Add: "+", ast.UAdd: "+", ast.Sub: "-", ast.USub: "-"}
ACCENTS, RAISED = ("hat", "bar", "tilde"), {"prime": "'", "star": "^*"}
SIGNS = {sign: f"\\{sign}" for sign in "{}$%&#_"} | {"\\": r"\backslash", "<": r"\lt", ">": r"\gt"}
SIGNS |= {"~": r"\sim", "^": r"\wedge", "`": r"\backprime"}


def words(text: str) -> str:
    """Text that stays text. TeX's special signs are set outside \\text, where every renderer agrees."""
    runs = [(special, "".join(run)) for special, run in groupby(text, SIGNS.__contains__)]
    return "".join(
        "".join(f"{{{SIGNS[sign]}}}" for sign in run) if special else rf"\text{{{run}}}"
        for special, run in runs
    )


def pieces(name: str) -> tuple[str, list[str]]:
    """w1_hat is w, with the suffixes 1 and hat."""
    stem, *suffixes = re.sub(r"^([^\d_]+)(\d+)(?=_|$)", r"\1_\2", name).split("_")
    if not (stem and all(suffixes)):
        raise Refused(f"The name `{name}` cannot be printed. Put a letter on each side of every _.")
    return stem, suffixes


def word(text: str) -> str:
    return LETTERS.get(text) or (text if len(text) == 1 or text.isdecimal() else rf"\mathrm{{{text}}}")


def symbol(name: str, indices: tuple[str, ...] = ()) -> str:
    stem, suffixes = pieces(name)
    tex = word(stem)
    for accent in (suffix for suffix in suffixes if suffix in ACCENTS):
        tex = rf"\{accent}{{{tex}}}"
    labels = [word(suffix) for suffix in suffixes if suffix not in (*ACCENTS, *RAISED)]
    letters = not labels and all(re.fullmatch(r"[^\W\d]|\\[a-z]+", index) for index in indices)
    if labels or indices:
        tex += f"_{{{(' ' if letters else ',').join([*labels, *indices])}}}"
    return tex + "".join(sign * suffixes.count(suffix) for suffix, sign in RAISED.items())


def bracketed(tex: str, left: str = "(", right: str = ")") -> str:
    if re.search(r"\\(frac|sum|prod|left|sqrt)", tex):
        return rf"\left{left} {tex} \right{right}"
    return f"{left}{' ' * left[-1].isalpha()}{tex}{right}"


def product(first: str, second: str) -> str:
    """With a dot where the pair would read as one number, a mixed number or the logistic function."""
    joins = (
        re.match(r"[\d.]", second)
        or (first[-1] in "0123456789." and second.startswith(r"\frac"))
        or (first.endswith(r"\sigma") and second.startswith(("(", r"\left(")))
    )
    return f"{first} " + (r"\cdot" if joins else r"\,") + f" {second}"


class Notation:
    def __init__(self, ranges: dict[str, str]) -> None:
        self.ranges, self.printed = ranges, cache(self._printed)

    def tex(self, node: ast.expr, at_least: int = SUM) -> str:
        text, binding = self.printed(node)
        return text if binding >= at_least else bracketed(text)

    def factor(self, node: ast.expr) -> str:
        """The last factor of a product, where Σ or log may stand bare but a sign may not."""
        text = self.tex(node, PREFIX)
        return bracketed(text) if text[0] in "+-" else text

    def operand(self, node: ast.expr) -> str:
        """Of a derivative, which a reader could apply to the first factor alone."""
        is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.MatMult)
        return bracketed(self.tex(node)) if is_product else self.factor(node)

    def leading(self, node: ast.expr) -> str:
        """Factors that another will follow. A Σ or an inner product among them needs brackets."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.MatMult):
            last = self.leading(node.right)
            return product(self.leading(node.left), bracketed(last) if last[0] in "+-" else last)
        return self.tex(node, FRACTION if is_call(node, "dot") else PRODUCT)

    def base(self, node: ast.expr) -> str:
        """What a superscript is put on."""
        text = self.tex(node, ATOM)
        return bracketed(text) if text.endswith(("^*", "'")) else text

    def _printed(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Constant():
                mantissa, _, power = digits(node).partition("e")
                return (rf"{mantissa} \cdot 10^{{{int(power)}}}", PRODUCT) if power else (mantissa, ATOM)
            case ast.Name(name):
                return symbol(name), ATOM
            case ast.Subscript():
                whole, written = subscripted(node, self.ranges)
                indices = tuple(map(self.tex, written))
                if isinstance(whole, ast.Name):
                    return symbol(whole.id, indices), ATOM
                return f"{bracketed(self.tex(whole), '[', ']')}_{{{','.join(indices)}}}", ATOM
            case ast.Attribute(matrix):
                return rf"{self.base(matrix)}^\top", FRACTION
            case ast.UnaryOp(sign, operand):
                binding = PREFIX if self.printed(operand)[1] == PREFIX else PRODUCT
                return f"{PLUS_MINUS[type(sign)]}{self.factor(operand)}", binding
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
                return f"{self.tex(left)} {PLUS_MINUS[type(sign)]} {self.factor(right)}", SUM
            case ast.BinOp(left, ast.Mult() | ast.MatMult(), right):
                binding = PREFIX if self.printed(right)[1] == PREFIX else PRODUCT
                return product(self.leading(left), self.factor(right)), binding
            case ast.BinOp(top, ast.Div(), bottom):
                above, binding = self.printed(top)
                if above[0] == "-" and binding != SUM:
                    return rf"-\frac{{{above[1:]}}}{{{self.tex(bottom)}}}", PRODUCT
                return rf"\frac{{{above}}}{{{self.tex(bottom)}}}", FRACTION
            case ast.BinOp(base, _, exponent):
                return f"{self.base(base)}^{{{self.tex(exponent)}}}", FRACTION
        assert isinstance(node, ast.Call)
        return self.call(ast.unparse(node.func), node.args)

    def call(self, function: str, arguments: list[ast.expr]) -> tuple[str, int]:
        first, last, letter = arguments[0], self.tex(arguments[-1]), ast.unparse(arguments[-1])
        listed = bracketed(", ".join(map(self.tex, arguments)))
        match function:
            case "Sum" | "Product":
                if letter not in self.ranges:
                    raise Refused(f'{letter} is not an index. Declare it as Algebra({letter}="N").')
                sign = r"\sum" if function == "Sum" else r"\prod"
                return f"{sign}_{{{last}=1}}^{{{symbol(self.ranges[letter])}}} {self.factor(first)}", PREFIX
            case "max" | "min" if letter in self.ranges and len(arguments) == 2:
                return rf"\{function}_{{{last}}} {self.factor(first)}", PREFIX
            case "max" | "min" | "tanh":
                return rf"\{function}{listed}", ATOM
            case "log":
                base = f"_{{{last}}}" if len(arguments) == 2 else ""
                bare = is_call(first, "Sum", "Product")
                return rf"\log{base} {self.tex(first, PREFIX if bare else FRACTION)}", PREFIX
            case "exp" if re.search(r"\\(frac|sum|prod|log)", last):
                return rf"\exp{listed}", ATOM
            case "exp":
                return f"e^{{{last}}}", FRACTION
            case "sqrt":
                return rf"\sqrt{{{last}}}", ATOM
            case "abs":
                return bracketed(last, r"\lvert", r"\rvert"), ATOM
            case "norm":
                return bracketed(last, r"\lVert", r"\rVert"), ATOM
            case "sqnorm":
                return bracketed(last, r"\lVert", r"\rVert") + "^2", FRACTION
            case "factorial":
                return f"{self.tex(first, ATOM)}!", FRACTION
            case "det":
                return rf"\det{listed}", ATOM
            case "trace" | "diag":
                return rf"\operatorname{{{function.removesuffix('ace')}}}{listed}", ATOM
            case "dot":
                binding = PREFIX if self.printed(arguments[1])[1] == PREFIX else PRODUCT
                return rf"{self.base(first)}^\top {self.factor(arguments[1])}", binding
            case "hadamard":
                return rf"{self.tex(first, FRACTION)} \odot {self.tex(arguments[1], FRACTION)}", SUM
            case "inv":
                return f"{self.base(first)}^{{-1}}", FRACTION
            case "diff" | "jacobian":
                return self.derivative(function, first, variables(arguments[1:]))
            case "grad" | "hessian":
                return rf"\nabla{'^2' * (function == 'hessian')}_{{{last}}} {self.operand(first)}", PREFIX
            case "limit":
                return rf"\lim_{{{last} \to \infty}} {self.factor(first)}", PREFIX
        return symbol(function) + listed, ATOM

    def derivative(self, function: str, operand: ast.expr, by: list[ast.expr]) -> tuple[str, int]:
        below = []
        for _, run in groupby(reversed(by), ast.unparse):
            variable, *repeats = run
            raised = r"^\top" if function == "jacobian" else f"^{{{len(repeats) + 1}}}" if repeats else ""
            below.append(rf"\partial {self.base(variable) if raised else self.tex(variable)}{raised}")
        top, bottom = r"\partial" + (f"^{{{len(by)}}}" if len(by) > 1 else ""), r" \, ".join(below)
        if isinstance(operand, ast.Name | ast.Subscript):
            return rf"\frac{{{top} {self.tex(operand)}}}{{{bottom}}}", FRACTION
        return rf"\frac{{{top}}}{{{bottom}}} {self.operand(operand)}", PREFIX


def is_call(node: ast.expr, *functions: str) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in functions
