"""Prints a formula, written in Python's syntax, as TeX: term by term, in the order it was written."""

import ast

from sympy import Symbol, latex

SUM, PREFIX, PRODUCT, FRACTION, ATOM = range(5)  # how tightly each kind of expression binds


class Notation:
    def __init__(self, ranges: dict[str, str]) -> None:
        self.ranges = ranges
        self.names = {"lam": r"\lambda", "ell": r"\ell"}

    def tex(self, node: ast.expr, at_least: int = SUM) -> str:
        text, binding = self.printed(node)
        return text if binding >= at_least else rf"\left({text}\right)"

    def factor(self, node: ast.expr) -> str:
        """The last factor of a product, where Σ or log may stand bare but a minus sign may not."""
        return self.tex(node, ATOM if isinstance(node, ast.UnaryOp) else PREFIX)

    def printed(self, node: ast.expr) -> tuple[str, int]:
        match node:
            case ast.Constant(value):
                return str(value), ATOM
            case ast.Name(name):
                return self.names.get(name) or latex(Symbol(name.replace("_hat", "hat"))), ATOM
            case ast.Subscript():
                indices: list[ast.expr] = []
                while isinstance(node, ast.Subscript):
                    indices[:0], node = getattr(node.slice, "elts", [node.slice]), node.value
                return f"{self.tex(node)}_{{{' '.join(map(self.tex, indices))}}}", ATOM
            case ast.Attribute(matrix, "T"):
                return rf"{self.tex(matrix, ATOM)}^\top", FRACTION
            case ast.UnaryOp(ast.USub(), operand):
                return f"-{self.factor(operand)}", min(PRODUCT, max(PREFIX, self.printed(operand)[1]))
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
                return (
                    f"{self.tex(left)} {'+' if isinstance(sign, ast.Add) else '-'} {self.factor(right)}",
                    SUM,
                )
            case ast.BinOp(left, ast.Mult(), right):
                binding = PREFIX if self.printed(right)[1] == PREFIX else PRODUCT
                space = r"\cdot" if isinstance(right, ast.Constant) else r"\,"
                return f"{self.tex(left, PRODUCT)} {space} {self.factor(right)}", binding
            case ast.BinOp(ast.UnaryOp(ast.USub(), top), ast.Div(), bottom):
                return rf"-\frac{{{self.tex(top)}}}{{{self.tex(bottom)}}}", PRODUCT
            case ast.BinOp(top, ast.Div(), bottom):
                return rf"\frac{{{self.tex(top)}}}{{{self.tex(bottom)}}}", FRACTION
            case ast.BinOp(base, ast.Pow(), exponent):
                return f"{self.tex(base, ATOM)}^{{{self.tex(exponent)}}}", FRACTION
            case ast.Call(ast.Name(function), arguments):
                return self.call(function, arguments)
        raise ValueError(f"Algebra has no notation for {ast.unparse(node)}.")

    def call(self, function: str, arguments: list[ast.expr]) -> tuple[str, int]:
        first, last = arguments[0], self.tex(arguments[-1])
        match function:
            case "Sum":
                limits = f"_{{{last}=1}}^{{{self.ranges[ast.unparse(arguments[1])]}}}"
                return rf"\sum{limits} {self.factor(first)}", PREFIX
            case "log":
                bare = self.printed(first)[1] in (PREFIX, FRACTION, ATOM) and isinstance(first, ast.Call)
                return rf"\log {self.tex(first, PREFIX if bare else FRACTION)}", PREFIX
            case "exp":
                return f"e^{{{last}}}", FRACTION
            case "sqrt":
                return rf"\sqrt{{{last}}}", ATOM
            case "det":
                return f"|{last}|", ATOM
            case "dot":
                return rf"{self.tex(first, ATOM)}^\top {self.factor(arguments[1])}", PRODUCT
            case "sqnorm":
                return rf"\lVert {last} \rVert^2", FRACTION
            case "inv":
                return f"{self.tex(first, ATOM)}^{{-1}}", FRACTION
            case "diff":
                if isinstance(first, ast.Name | ast.Subscript):
                    return rf"\frac{{\partial {self.tex(first)}}}{{\partial {last}}}", FRACTION
                return rf"\frac{{\partial}}{{\partial {last}}} {self.factor(first)}", PREFIX
            case "grad" | "hessian":
                return rf"\nabla{'^2' * (function == 'hessian')}_{{{last}}} {self.factor(first)}", PREFIX
            case "limit":
                return rf"\lim_{{{last} \to \infty}} {self.factor(first)}", PREFIX
        return rf"\{function}({last})", ATOM
