"""Every equality of the report, written out at small sizes and confirmed by sympy's own diff and simplify."""

import ast
import operator
from functools import reduce
from itertools import islice, pairwise, product
from random import Random

import numpy as np
import pytest
import sympy as sp
from algebra_corpus import NOTEBOOKS, calls
from algebra_oracle import Oracle, matrix, solved

from course_report.derive import parsing

ON_EACH_ENTRY = {"exp": sp.exp, "log": sp.log, "sqrt": sp.sqrt, "sigma": lambda z: 1 / (1 + sp.exp(-z))}
ON_THE_WHOLE = {
    "det": sp.det,
    "inv": lambda a: ((a.trace() * sp.eye(2) - a) / (a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0])).tolist(),
}
LONGEST = 1500  # parts of a formula


class Symbolic(Oracle):
    """The oracle's reading of a formula, with sympy's symbols for numbers and every size 2."""

    def __init__(self, scope):
        super().__init__(scope, 0)
        self.sizes, self.kinds = dict.fromkeys(self.sizes, 2), []

    def draw(self, kinds, shape):
        positive = bool(kinds & {"positive", "nonnegative"}) or None
        a = matrix(np.reshape([sp.Dummy(real=True, positive=positive) for _ in np.ndindex(*shape)], shape))
        if "identity" in kinds:
            return matrix(sp.eye(2).tolist())
        if kinds & {"unit", "orthonormal"}:  # a rotation, in rational form
            z = a[0, 0]
            return matrix([[1 - z**2, -2 * z], [2 * z, 1 - z**2]])[:, : a.shape[1]] / (1 + z**2)
        if "symmetric" in kinds:
            a[1, 0] = a[0, 1]
        self.kinds.append((kinds, a))
        return a

    def constrained(self, value):
        """The value in each case of the signs. Sums to one are imposed last, after any derivative."""
        value = value.replace(sp.log, lambda x: sp.expand_log(sp.log(sp.factor(x)), force=True))
        value = value.subs({a[-1, 0]: 1 - a[0, 0] for kinds, a in self.kinds if "sums to one" in kinds})
        signs = [a.item() for kinds, a in self.kinds if "sign" in kinds and value.has(a.item())]
        return [value.subs(zip(signs, case, strict=True)) for case in product((1, -1), repeat=len(signs))]

    def of(self, node, at):
        match node:
            case ast.Constant(number):
                return matrix(sp.Rational(str(number)))
            case ast.Name(name) if name in at or name in self.sizes:
                return matrix(sp.Integer(int((self.sizes | at)[name])))
            case ast.Name("pi"):
                return matrix(sp.pi)
            case ast.Subscript(ast.Name("delta"), ast.Tuple([i, j])):
                return matrix(sp.Integer(at[i.id] == at[j.id]))
        return super().of(node, at)

    def call(self, function, arguments, at):
        if function in ON_EACH_ENTRY:
            return np.frompyfunc(ON_EACH_ENTRY[function], 1, 1)(self.of(arguments[0], at))
        if function in ON_THE_WHOLE:
            return ON_THE_WHOLE[function](sp.Matrix(self.of(arguments[0], at)))
        if function == "limit":
            value, c = (self.of(node, at).item() for node in arguments)
            return reduce(operator.add, (sp.limit(term, c, sp.oo) for term in sp.Add.make_args(value)))
        return super().call(function, arguments, at)

    def derivative(self, operand, by, at):
        if not by:
            return self.of(operand, at)
        name, labels, part = self.locate(by[-1], at)
        shape = self.whole(name, labels).shape
        change = matrix(np.reshape([sp.Dummy(real=True) for _ in np.ndindex(*shape)], shape))
        moved = self.shifted(lambda: self.derivative(operand, by[:-1], at), (name, labels), change)
        places, rest = matrix(change[tuple(i - 1 for i in part)]), dict.fromkeys(change.flat, sp.S.Zero)
        slopes = np.hstack([sp.diff(sp.Matrix(moved), h).xreplace(rest).tolist() for h in places.flat])
        return slopes if moved.size > 1 else slopes.reshape(places.shape)

    def confirms(self, left, right):
        """For a free index of 1, and each way in which any others can differ from it."""
        letters = sorted(parsing.free_letters([parsing.Line("=", right, left=left)], self.scope.ranges))
        spans = [self.span(letter)[: 2 if n else 1] for n, letter in enumerate(letters)]
        places = (dict(zip(letters, indices, strict=True)) for indices in product(*spans))
        gaps = [gap for at in places for gap in (self.of(left, at) - self.of(right, at)).flat]
        return all(is_zero(case) for gap in gaps for case in self.constrained(sp.sympify(gap)))


def is_zero(value):
    """Random integers are put into a formula that is too long to simplify in seconds."""
    random = Random(0)
    if sum(1 for _ in islice(sp.preorder_traversal(value), LONGEST + 1)) > LONGEST:
        value = value.xreplace({x: sp.Integer(random.randint(2, 99)) for x in sp.ordered(value.free_symbols)})
    value = value.replace(sp.exp, lambda x: sp.exp(sp.expand(x)))
    return sp.expand(sp.numer(sp.together(value))) == 0 or sp.simplify(sp.expand(value)) == 0


def claims(call):
    """Each equality of a chain, as an oracle and two formulas. The last of some equations solves them all."""
    lines, oracle = parsing.chain(*call.arguments), Symbolic(call.algebra.scope)
    if not lines[0].left:
        return [(oracle, a.formula, b.formula) for a, b in pairwise(lines) if b.relation == "="]
    solution = solved(lines[-1])
    oracle.assign(solution.left, lambda at: oracle.of(solution.formula, at))
    oracle.kinds = [(kinds, a) for kinds, a in oracle.kinds if all(x.is_Symbol for x in a.flat)]
    return [(oracle, line.left, line.formula) for line in lines[:-1]]


@pytest.mark.slow
@pytest.mark.parametrize("source", NOTEBOOKS)
def test_sympy_confirms_each_equality(source, shown, record_property):
    found = [claim for call in calls(source) if call.method == "derive" for claim in claims(call)]
    assert [ast.unparse(right) for oracle, left, right in found if not oracle.confirms(left, right)] == []
    oracle, left, right = found[0]
    assert not oracle.confirms(left, ast.BinOp(right, ast.Add(), ast.Constant(1)))
    record_property("equalities", len(found))
    print(source, len(found))
