"""Gives a parsed formula its one meaning, for all sizes at once, or refuses it."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import sympy as sp
from sympy.core.symbol import Str

from . import calculus, parsing, tensors
from . import terms as t
from .names import Names, Notes
from .outcomes import Refused
from .scope import CHANCE, DISCRETE, Definition
from .tensors import Tensor, entrywise, fresh, number
from .terms import Expr, Fact

ON_EACH_ENTRY = {
    "exp": t.Exp,
    "abs": t.Abs,
    "sigma": lambda z: 1 / (1 + t.Exp(-z)),
    "tanh": lambda z: 1 - 2 / (1 + t.Exp(2 * z)),
    "max": lambda *values: reduce(lambda a, b: (a + b + t.Abs(a - b)) / 2, values),
    "min": lambda *values: reduce(lambda a, b: (a + b - t.Abs(a - b)) / 2, values),
    "hadamard": sp.Mul,
}
ON_THE_WHOLE: dict[str, Callable[..., Tensor]] = {
    "dot": tensors.dot,
    "sqnorm": tensors.sqnorm,
    "norm": lambda v: tensors.sqnorm(v).map(sp.sqrt),
    "trace": tensors.trace,
    "diag": tensors.diag,
    "det": tensors.det,
}
OVER_AN_INDEX = {
    "Sum": t.Total,
    "Product": t.Product,
    "max": t.Largest,
    "min": lambda body, index: -t.Largest(-body, index),
}


def insist_on_declared(could_be_random: set[str]) -> None:
    if names := " ".join(sorted(could_be_random)):
        mend = f'declare("{names}", kind="random"), or declare("{names}") for a constant'
        raise Refused(f"{names} could be random. Say which: {mend}.")


class Meaning(Names):
    def of(self, node: ast.expr) -> Tensor:
        try:
            return self.value(node)
        except Refused as error:
            if "`" in str(error):
                raise
            raise Refused(f"In `{ast.unparse(node)}`: {error}") from None

    def value(self, node: ast.expr) -> Tensor:
        match node:
            case ast.Constant():
                written = parsing.digits(node)
                if len(written.partition("e")[2].lstrip("+-")) > 3:
                    raise Refused("This power of ten is too large.")
                return number(sp.Rational(written))
            case ast.Name(name) if name in self.bound or name in self.scope.ranges:
                return number(self.index(node))
            case ast.Name(name) if name in self.scope.sizes and name not in self.arguments:
                return number(t.Size(name))
            case ast.Name(name):
                return self.named(name, [])
            case ast.Subscript():
                whole, parts = parsing.subscripted(node, self.scope.ranges)
                indices = [self.index(part) for part in parts]
                if isinstance(whole, ast.Name):
                    return self.named(whole.id, indices)
                return self.part_of(self.of(whole), indices)
            case ast.Attribute(matrix):
                return self.array(self.of(matrix)).T
            case ast.UnaryOp(sign, operand):
                return self.of(operand).map(lambda x: -x if isinstance(sign, ast.USub) else x)
            case ast.BinOp(left, sign, right):
                return self.operation(sign, left, right)
        assert isinstance(node, ast.Call)
        return self.call(ast.unparse(node.func), node.args)

    def array(self, value: Tensor) -> Tensor:
        """For a place where a reader would take a name for a vector or a matrix."""
        if not value.sizes and (names := " ".join(sorted(self.undeclared(value)))):
            mend = f'declare("{names}", "d") for a vector, declare("{names}", "d", "d") for a matrix'
            raise Refused(f'Say what {names} is: {mend}, or declare("{names}") for a number.')
        return value

    def alike(self, *values: Tensor) -> list[Tensor]:
        """Values that are combined entry by entry."""
        return list(map(self.array, values) if any(value.sizes for value in values) else values)

    def index(self, node: ast.expr) -> Expr:
        if isinstance(node, ast.Name) and node.id in self.bound:
            return self.bound[node.id]
        if isinstance(node, ast.Name) and node.id in self.scope.ranges:
            if self.inside:
                raise Refused(f"Put the index {node.id} on the left of the definition, or sum over it.")
            return t.Index(f"{self.scope.ranges[node.id]}:{node.id}")
        value = self.of(node).number()
        if t.names(value) or not self.is_whole(value):
            letter = min(t.names(value), default="i")
            raise Refused(f'{ast.unparse(node)} is not an index. Declare one as Algebra({letter}="N").')
        return value

    def is_whole(self, value: Expr) -> bool:
        if value.is_Add or value.is_Mul or (value.is_Pow and value.exp > 0):
            return all(map(self.is_whole, value.args))
        if isinstance(value, t.Entry):
            return bool(self.scope.kinds(value.name) & DISCRETE)
        if isinstance(value, t.Total):
            return self.is_whole(value.args[0])
        return value.is_Integer or value.is_Symbol

    def require(self, value: Tensor, relation: str, text: str) -> Tensor:
        text = f"{self.spelt_out(text)} {relation} 0"
        self.notes.domain.append(Fact(tensors.for_any_outcome(value), relation, text))
        return value

    def spelt_out(self, text: str) -> str:
        return re.sub(r"\w+", lambda word: self.arguments.get(word[0], (None, word[0]))[1], text)

    def within(self, node: ast.expr, relation: str) -> Tensor:
        return self.require(self.of(node), relation, ast.unparse(node))

    def operation(self, sign: ast.operator, left: ast.expr, right: ast.expr) -> Tensor:
        first, second = self.of(left), self.of(right)
        match sign:
            case ast.Add():
                return tensors.add(*self.alike(first, second))
            case ast.Sub():
                return tensors.add(*self.alike(first, second.map(lambda x: -x)))
            case ast.MatMult():
                return tensors.multiply(self.array(first), self.array(second))
            case ast.Mult():
                if bool(first.sizes) != bool(second.sizes):
                    self.notes.numbers |= self.undeclared(second if first.sizes else first)
                return tensors.multiply(first, self.array(second) if first.columns else second)
            case ast.Div():
                divisor = self.require(second, "!=", ast.unparse(right)).number()
                return first.map(lambda x: x / divisor)
        exponent = second.number()
        if first.any_entry() == t.entry("e") and not exponent.is_Integer:
            raise Refused("A power of e prints as exp does. Write exp(...), or use another name.")
        if first.sizes:
            if first.rows != first.columns or not (exponent.is_Integer and 1 <= abs(exponent) <= 8):
                raise Refused("Only a square matrix has powers, from -8 to 8. Or use hadamard(v, v).")
            factor = first if exponent > 0 else self.call("inv", [left])
            return reduce(tensors.multiply, [factor] * abs(exponent))
        if not self.is_whole(exponent):
            self.require(first, ">=" if exponent.is_Rational and exponent > 0 else ">", ast.unparse(left))
        elif exponent.is_Integer and exponent < 0:
            self.require(first, "!=", ast.unparse(left))
        return number(t.power(first.number(), exponent))

    def call(self, function: str, arguments: list[ast.expr]) -> Tensor:
        first, last = arguments[0], ast.unparse(arguments[-1])
        unknown = function.replace("_prime", "")
        for definition in self.scope.definitions:
            if definition.name == unknown and definition.arguments:
                return self.applied(definition, function.count("_prime"), arguments)
        if "function" in self.scope.kinds(unknown):
            if unknown != function and len(arguments) > 1:
                raise Refused("A prime needs a function of one argument. Use diff.")
            orders = sp.Tuple(*[function.count("_prime")] * len(arguments))
            return entrywise(lambda *x: t.Unknown(Str(unknown), orders, *x), *map(self.of, arguments))
        if function in OVER_AN_INDEX and last in self.scope.ranges and len(arguments) == 2:
            if last in self.bound and not (self.inside and last in self.inside[-1].parameters):
                raise Refused(f"The index {last} is already in use here. Give the inner one another letter.")
            return self.over(function, first, last)
        if function in ON_EACH_ENTRY:
            return entrywise(ON_EACH_ENTRY[function], *self.alike(*map(self.of, arguments)))
        if function in ON_THE_WHOLE:
            return ON_THE_WHOLE[function](*map(self.of, arguments))
        match function:
            case "Sum" | "Product":
                raise Refused(f'{last} is not an index. Declare it as Algebra({last}="N").')
            case "log" if len(arguments) == 2:
                base = self.require(self.call("log", arguments[1:]), "!=", f"log({last})").number()
                return self.call("log", [first]).map(lambda x: x / base)
            case "log":
                return self.within(first, ">").map(t.Log)
            case "sqrt":
                return self.within(first, ">=").map(sp.sqrt)
            case "factorial":
                return self.within(first, ">=").map(t.Factorial)
            case "inv":
                self.require(tensors.det(self.of(first)), "!=", f"det({last})")
                return tensors.inverse(self.of(first))
            case "E" | "Var" | "Cov" if len(arguments) == (2 if function == "Cov" else 1):
                values = [self.random(argument) for argument in arguments]
                return tensors.expectation(*values) if function == "E" else tensors.covariance(*values)
            case "limit":
                if self.held:
                    raise Refused("A limit cannot stand inside a derivative by a defined name.")
                variable, value = self.variable(arguments[1]).number(), self.of(first)
                self.notes.constants |= self.undeclared(value) - {variable.name}
                return value.map(lambda x: calculus.limit(x, variable, self.scope))
            case "diff" | "grad" | "jacobian":
                return self.derivative(function, first, parsing.variables(arguments[1:]))
            case "hessian":
                tensors.vector(self.variable(arguments[1]))
                return self.derivative(function, first, parsing.variables(arguments[1:]) * 2)
        raise Refused(
            f'{function} is not a function. Write * for a product, or declare("{unknown}", kind="function"). '
            f"The built-in ones are {', '.join(sorted(parsing.ARGUMENTS, key=str.lower))}, E, Var and Cov."
        )

    def random(self, node: ast.expr) -> Tensor:
        value = self.of(node)
        names = t.names(value.any_entry())
        has_random = names & self.scope.random
        insist_on_declared({name for name in self.undeclared(value) if name[0].isupper() or not has_random})
        if not self.scope.random:
            raise Refused('Nothing is declared random. Add kind="random" to the declaration of what is.')
        self.note_constant(names)
        return value

    def note_constant(self, names: set[str]) -> None:
        """A shape or a kind does not tell a reader that a name is constant, so the mark does."""
        self.notes.constants |= names - {CHANCE, *self.scope.random, *self.held}

    def applied(self, function: Definition, primes: int, arguments: list[ast.expr]) -> Tensor:
        letters = function.arguments
        if function in self.inside or len(arguments) != len(letters) or (primes and len(letters) > 1):
            raise Refused(f"{function.name} takes ({', '.join(letters)}), and may not call itself.")
        passed = [(self.of(x), f"({self.spelt_out(ast.unparse(x))})") for x in arguments]
        values = dict(zip(letters, passed, strict=True))
        inner = replace(self, bound={}, inside=(*self.inside, function), arguments=self.arguments | values)
        result = inner.of(function.formula)
        if not primes:
            return result
        value, z = values[letters[0]][0], t.entry(f"argument of {function.name}")
        inner = replace(inner, notes=Notes(), arguments=self.arguments | {letters[0]: (number(z), "")})
        slope = reduce(tensors.derivative, [number(z)] * primes, inner.of(function.formula))
        self.notes.constants |= self.undeclared(result) - self.undeclared(value)
        return slope.map(lambda x: calculus.slope_at(x, {z: value.number()}))

    def over(self, function: str, term: ast.expr, letter: str) -> Tensor:
        index = fresh(self.scope.ranges[letter])
        body = replace(self, bound=self.bound | {letter: index}).of(term)
        if function != "Sum":
            body.number()
        return body.map(lambda x: OVER_AN_INDEX[function](x, index))

    def variable(self, node: ast.expr) -> Tensor:
        if self.arguments:
            raise Refused("A function cannot hold a derivative or a limit. Write f'(z), or diff(f(z), z).")
        value = self.of(node)
        sample = value.any_entry()
        if not isinstance(sample, t.Entry) or self.scope.kinds(sample.name) & {*DISCRETE, "random"}:
            raise Refused(f"{ast.unparse(node)} is not a variable that can change smoothly.")
        if "symmetric" in self.scope.kinds(sample.name) and len(value.sizes) < 2:
            raise Refused("An entry of a symmetric matrix cannot change alone. Use grad by the whole matrix.")
        return value

    def derivative(self, function: str, operand: ast.expr, by: list[ast.expr]) -> Tensor:
        roots = {ast.unparse(node).partition("[")[0] for node in by}
        released = (roots & {d.name for d in self.scope.definitions} | self.given) - self.held
        for name in sorted(released):
            first, *others = (d for d in self.scope.definitions if d.name == name)
            if others or any(isinstance(parameter, int) for parameter in first.parameters):
                raise Refused(f"{name} is defined case by case, so it is not a variable.")
        inner = replace(self, held=self.held | released)
        start = len(self.notes.domain)
        result = inner.of(operand)
        whole = result.any_entry()
        entries, constants = whole.atoms(t.Entry), inner.undeclared(result) - roots
        self.notes.constants |= constants
        for node in by:
            variable = inner.variable(node)
            sample = variable.any_entry()
            name, slope = sample.name, tensors.derivative(number(whole), number(sample)).number()
            kept = t.names(slope) if name in t.names(result.any_entry()) else set()
            if lost := " ".join(sorted(constants - kept)):
                mend = f'Define what depends on {name}, and use declare("{lost}") for what is constant'
                raise Refused(f"{lost} would drop out of this derivative. {mend}.")
            # A derivative that is 0 because the variable is absent is nearly always a slip.
            lengths = {len(part.args) for part in entries if part.name == name}
            is_declared = name in self.scope.declarations.keys() - inner.held
            if entries and len(sample.args) not in lengths and (lengths or not is_declared):
                raise Refused(f"{ast.unparse(operand)} does not contain {ast.unparse(node)}. Is it misspelt?")
            if name in released - self.given and set() < (inputs := self.inputs(sample)) <= t.names(whole):
                raise Refused(f"{name} cannot change unless {min(inputs)} does. Write only one.")
            for other in (part for part in entries if part.name in inner.held - {sample.name} - self.given):
                if sample.name in inner.inputs(other):
                    raise Refused(f"{other.name} depends on {sample.name}. Differentiate by only one.")
            if result.sizes and variable.sizes:
                if function not in ("hessian", "jacobian"):
                    raise Refused("The layout of this derivative is ambiguous. Use jacobian or hessian.")
                result, variable = tensors.vector(result), tensors.vector(variable).T
            elif function == "jacobian":
                raise Refused("A Jacobian is of a vector, by a vector. Use grad or diff.")
            result = tensors.derivative(result, variable, "symmetric" in self.scope.kinds(sample.name))
        inner.note_constant(t.names(whole) - t.names(result.any_entry()) - roots)

        def values_in(value: Expr) -> dict[Expr, Expr]:
            entries = (part for part in value.atoms(t.Entry) if part.name in released)
            return {e: self.named(e.name, list(e.indices)).number() for e in entries}

        def filled(slope: Expr) -> Expr:
            return calculus.slope_at(slope, values_in(slope))

        domain = self.notes.domain
        domain[start:] = [replace(f, value=f.value.xreplace(values_in(f.value))) for f in domain[start:]]
        filled(result.any_entry())  # notes the domains of the definitions now, not when an entry is asked for
        return result.map(filled)

    def inputs(self, part: Expr) -> set[str]:
        """The names in the definition of this entry."""
        return t.names(replace(self, held=self.held - {part.name}).named(part.name, [*part.indices]).number())
