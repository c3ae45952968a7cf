"""A second opinion on a formula: numpy arrays of 60-digit numbers, and finite differences."""

import ast
import operator
from functools import partial, reduce
from itertools import pairwise, product
from random import Random

import mpmath
import numpy as np

from course_report.derive.parsing import Line

mp = mpmath.mp.clone()
mp.dps = 60
STEP, TOLERANCE = mp.mpf(10) ** -15, mp.mpf(10) ** -18
ON_EACH_ENTRY = {
    "exp": mp.exp,
    "log": mp.log,
    "sqrt": mp.sqrt,
    "tanh": mp.tanh,
    "abs": abs,
    "factorial": mp.factorial,
    "sigma": lambda z: 1 / (1 + mp.exp(-z)),
    "max": max,
    "min": min,
    "hadamard": operator.mul,
}
ON_THE_WHOLE = {
    "dot": lambda u, v: u.T @ v,
    "sqnorm": lambda v: v.T @ v,
    "norm": lambda v: mp.sqrt((v.T @ v).item()),
    "trace": np.trace,
    "diag": lambda v: np.diag(v[:, 0]),
    "det": lambda a: mp.det(a.tolist()),
    "inv": lambda a: mp.inverse(a.tolist()).tolist(),
}
CHANCES = np.array([mp.mpf(n) / 10 for n in (2, 3, 5)])
OVER_AN_INDEX = {"Sum": operator.add, "Product": operator.mul, "max": np.maximum, "min": np.minimum}


class Index(int):
    size = None


def index(value, size):
    made = Index(value)
    made.size = size
    return made


def matrix(value):
    array = np.array(value, dtype=object)
    return array if array.ndim == 2 else array.reshape(-1, 1)


class Oracle:
    """One random point. `bumps` are added to names, whether they are variables or defined."""

    def __init__(self, scope, seed):
        self.scope, self.random, self.values, self.bumps = scope, Random(seed), {}, {}
        self.outcome = 0
        self.sizes = {n: int(n) if n.isdecimal() else self.random.randint(2, 3) for n in sorted(scope.sizes)}
        for declared in scope.declarations.values():
            if "orthonormal" in declared.kinds:
                self.sizes[declared.shape[0]] = max(map(self.sizes.get, declared.shape))
        self.free = {letter: self.random.choice(self.span(letter)) for letter in scope.ranges}

    def span(self, letter):
        size = self.scope.ranges[letter]
        return [index(n + 1, size) for n in range(self.sizes[size])]

    def draw(self, kinds, shape):
        scale = self.random.choice([0.3, 1, 3])
        a = matrix(np.reshape([mp.mpf(self.random.gauss(0, scale)) for _ in np.ndindex(*shape)], shape))
        if "identity" in kinds:
            return matrix(mp.eye(len(a)).tolist())
        if kinds & {"unit", "orthonormal"}:
            for k in range(a.shape[1]):
                a[:, k] -= a[:, :k] @ (a[:, :k].T @ a[:, k]) if k else 0
                a[:, k] /= mp.sqrt(a[:, k] @ a[:, k])
        if "symmetric" in kinds:
            a = a @ a.T if "positive definite" in kinds or self.random.random() < 0.5 else a + a.T
        rules = {
            "sign": mp.sign,
            "binary": lambda x: mp.mpf(x > 0),
            "count": lambda x: mp.floor(abs(x)) + ("positive" in kinds),
            "positive": abs,
            "nonnegative": abs,
        }
        for kind in (kind for kind in rules if kind in kinds):
            a = np.frompyfunc(rules[kind], 1, 1)(a)
        if {"binary", "sums to one"} <= kinds:
            return matrix(mp.eye(len(a)).tolist())[:, [self.random.randrange(len(a))]]
        return a / a.sum() if "sums to one" in kinds else a

    def locate(self, node, at):
        """The name, the subscripts that choose an array, and those that choose a part of it."""
        indices = []
        while isinstance(node, ast.Subscript):
            written = getattr(node.slice, "elts", [node.slice])
            indices[:0] = [at.get(ast.unparse(i), None) or int(self.of(i, at).item()) for i in written]
            chained, node = isinstance(node.value, ast.Subscript), node.value
            if chained and not isinstance(indices[0], Index):
                return node, (), indices
        if not isinstance(node, ast.Name):
            return node, (), indices
        counts = [len(d.parameters) for d in self.scope.definitions if d.name == node.id]
        shape = self.scope.declared(node.id).shape
        if counts:
            labels = max([n for n in counts if n <= len(indices)], default=len(indices))
        elif indices and "sums to one" in self.scope.kinds(node.id) and not isinstance(indices[-1], Index):
            labels = len(indices) - 1
        elif len(shape) == 2 <= len(indices):
            labels = len(indices) - 2
        else:
            labels = len(indices) - (bool(indices) and getattr(indices[-1], "size", None) in shape)
        return node.id, tuple(map(int, indices[:labels])), indices[labels:]

    def whole(self, name, labels):
        if "random" in self.scope.kinds(name):
            labels = (self.outcome, *labels)
        definitions = [d for d in self.scope.definitions if d.name == name]
        for d in definitions:
            pairs = list(zip(d.parameters, labels, strict=False))
            if len(d.parameters) == len(labels) and all(isinstance(p, str) or p == n for p, n in pairs):
                return self.of(d.formula, {p: index(n, self.scope.ranges.get(p)) for p, n in pairs})
        if definitions and len(definitions[0].parameters) > len(labels):
            spans = [self.span(p) for p in definitions[0].parameters[len(labels) :]]
            entries = [self.bumped(name, (*labels, *at)).item() for at in product(*spans)]
            return matrix(np.reshape(entries, list(map(len, spans))))
        if name == "delta" and len(labels) == 2:
            return matrix(mp.mpf(labels[0] == labels[1]))
        if (name, labels) not in self.values:
            declared = self.scope.declared(name)
            self.values[name, labels] = self.draw(
                declared.kinds, [self.sizes[s] for s in declared.shape] or [1]
            )
        return self.values[name, labels]

    def bumped(self, name, labels):
        return self.whole(name, labels) + self.bumps.get((name, labels), 0)

    def of(self, node, at):
        match node:
            case ast.Constant(number):
                return matrix(mp.mpf(str(number)))
            case ast.Name(name) if isinstance(at.get(name), np.ndarray):  # a function's argument
                return at[name]
            case ast.Name(name) if name in at or name in self.sizes:
                return matrix(mp.mpf(int((self.sizes | at)[name])))
            case ast.Name("pi"):
                return matrix(+mp.pi)
            case ast.Name() | ast.Subscript():
                name, labels, part = self.locate(node, at)
                whole = self.bumped(name, labels) if isinstance(name, str) else self.of(name, at)
                whole = whole.T if len(whole) == 1 and len(part) == 1 else whole
                return matrix(whole[tuple(i - 1 for i in part)])
            case ast.Attribute(value):
                return self.of(value, at).T
            case ast.UnaryOp(sign, value):
                return self.of(value, at) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.BinOp(left, sign, right):
                a, b = self.of(left, at), self.of(right, at)
                match sign:
                    case ast.Mult() | ast.MatMult():
                        return a * b if 1 in (a.size, b.size) else a @ b
                    case ast.Pow():
                        return a**b if a.size == 1 else reduce(operator.matmul, [a] * int(b.item()))
                return {ast.Add: operator.add, ast.Sub: operator.sub, ast.Div: operator.truediv}[type(sign)](
                    a, b
                )
        return matrix(self.call(node.func.id, node.args, at))

    def call(self, function, arguments, at):
        first, last = arguments[0], ast.unparse(arguments[-1])
        name = function.replace("_prime", "")
        for own in (d for d in self.scope.definitions if d.name == name and d.arguments):
            z = self.of(first, at).item()
            return mp.diff(
                lambda z, own=own: self.of(own.formula, {own.arguments[0]: matrix(z)}).item(),
                z,
                function.count("_prime"),
                h=STEP,
            )
        if function in ("E", "Var", "Cov"):
            u, v = (np.array(self.outcomes(node, at)) for node in (first, arguments[-1]))
            return CHANCES @ u if function == "E" else CHANCES @ (u * v) - (CHANCES @ u) * (CHANCES @ v)
        if "function" in self.scope.kinds(name):
            rate, order = mp.mpf(Random(name).uniform(0.5, 2)), function.count("_prime")
            return np.frompyfunc(lambda z: mp.diff(lambda x: mp.sin(rate * x), z, order), 1, 1)(
                self.of(first, at)
            )
        if function in OVER_AN_INDEX and last in self.scope.ranges:
            return reduce(OVER_AN_INDEX[function], [self.of(first, at | {last: i}) for i in self.span(last)])
        if function == "limit":
            return self.shifted(lambda: self.of(first, at), (last, ()), mp.mpf(10) ** 30)
        if function in ("diff", "grad", "hessian", "jacobian"):
            by = [arguments[1]] * 2 if function == "hessian" else []
            for node in arguments[1:] if not by else []:
                by += [by[-1]] * (node.value - 1) if isinstance(node, ast.Constant) else [node]
            return self.derivative(first, by, at)
        values = [self.of(argument, at) for argument in arguments]
        if function in ON_THE_WHOLE:
            return ON_THE_WHOLE[function](*values)
        result = np.frompyfunc(ON_EACH_ENTRY[function], len(values), 1)(*values)
        if any(isinstance(x, mp.mpc) or not mp.isfinite(x) for x in result.flat):
            raise ZeroDivisionError
        return result

    def outcomes(self, node, at):
        before, values = self.outcome, []
        for self.outcome in range(len(CHANCES)):
            values.append(self.of(node, at).item())
        self.outcome = before
        return values

    def assign(self, left, value):
        """Moves a variable, or a part of one, to a value. For every value of its indices."""
        letters = sorted({n.id for n in ast.walk(left) if isinstance(n, ast.Name)} & set(self.scope.ranges))
        for indices in product(*map(self.span, letters)):
            at = dict(zip(letters, indices, strict=True))
            name, labels, part = self.locate(left, at)
            self.whole(name, labels)[tuple(i - 1 for i in part)] = value(at) if not part else value(at).item()

    def shifted(self, compute, key, change):
        before = self.bumps
        self.bumps = before | {key: before.get(key, 0) + change}
        try:
            return compute()
        finally:
            self.bumps = before

    def derivative(self, operand, by, at):
        if not by:
            return self.of(operand, at)
        name, labels, part = self.locate(by[-1], at)
        shape = self.whole(name, labels).shape
        places = np.arange(np.prod(shape)).reshape(shape)
        places = matrix(places[tuple(i - 1 for i in part)])
        slopes = []
        for place in places.flat:
            change = (np.arange(np.prod(shape)) == place).reshape(shape).astype(object) * STEP
            if "symmetric" in self.scope.kinds(name):
                change = (change + change.T) / 2
            up, down = (
                self.shifted(lambda: self.derivative(operand, by[:-1], at), (name, labels), side * change)
                for side in (1, -1)
            )
            slopes.append((up - down) / (2 * STEP))
        return np.hstack(slopes) if slopes[0].size > 1 else np.hstack(slopes).reshape(places.shape)

    def stands(self, left, relation, right, at):
        a, b = self.of(left, at), self.of(right, at)
        gap = (b - a if "<" in relation else a - b).flatten()
        slack = TOLERANCE * (1 + max(map(abs, [*a.flat, *b.flat])))
        if any(isinstance(x, mp.mpc) for x in gap):
            raise ZeroDivisionError
        if relation == "!=":
            return any(gap != 0)
        if relation == "=":
            return all(abs(gap) <= slack)
        return all(gap >= -slack) if "=" in relation else all(gap > 0)

    def allows(self, assumptions, fixed):
        for left, right in (chain for chain in assumptions if chain[1].relation == "="):
            self.assign(left.formula, partial(self.of, right.formula))
        for chain in assumptions:
            written = {n.id for line in chain for n in ast.walk(line.formula) if isinstance(n, ast.Name)}
            letters = sorted(written & set(self.scope.ranges) - fixed)
            for values in product(*map(self.span, letters)):
                at = self.free | dict(zip(letters, values, strict=True))
                pairs = pairwise(chain)
                if not all(self.stands(a.formula, b.relation, b.formula, at) for a, b in pairs):
                    return False
        return True


def opinions(scope, left, relation, right, given=(), fixed=frozenset(), points=3):
    """Whether the step holds, at each of some points where it is defined and the assumptions are met."""
    assumptions = [*given, *(chain for declared in scope.declarations.values() for chain in declared.given)]
    found = []
    for seed in range(100 * points if assumptions else 10 * points):
        oracle = Oracle(scope, seed)
        try:
            if oracle.allows(assumptions, fixed):
                found.append(oracle.stands(left, relation, right, oracle.free))
        except (ZeroDivisionError, OverflowError):
            continue
        if len(found) == points:
            break
    return found


def solved(last):
    """The last of some equations, as name = value. It may be written as value = factor * name."""
    if isinstance(last.left, ast.Name | ast.Subscript):
        return last
    assert isinstance(last.formula.op, ast.Mult), "end in name = value, or in value = factor * name"
    return Line("=", ast.BinOp(last.left, ast.Div(), last.formula.left), left=last.formula.right)


def agreement(scope, lines, last, given):
    """Whether the equations are all true or all false, at a known solution and at other points."""
    solution = solved(last)
    at_root = [*given, [Line("=", solution.left), solution]]
    return [
        len({tuple(opinions(scope, line.left, "=", line.formula, where, points=2)) for line in lines}) == 1
        for where in (at_root, given)
    ]
