"""The derivations to test: those of the notebooks as they are now, and some from the textbooks.

A notebook makes each Algebra, and calls its methods, in top-level statements with literal arguments (`lead`
excepted). So these statements can be run without its experiments.
"""

import ast
import copy
from dataclasses import dataclass

import nbformat
from support import ROOT

from course_report.derive import Algebra

TEXTBOOK = {
    "covariance": '''
algebra = Algebra(i="N")
algebra.declare("x mu", "d")
algebra.declare("Sigma", "d", "d", kind="positive definite")
algebra.define("ell = -N / 2 * log(det(Sigma)) - 1 / 2 * Sum((x[i] - mu).T @ inv(Sigma) @ (x[i] - mu), i)")
algebra.define("S = 1 / N * Sum((x[i] - mu) @ (x[i] - mu).T, i)")
algebra.derive("""grad(ell, Sigma)
    grad(-N / 2 * log(det(Sigma)) - N / 2 * trace(inv(Sigma) @ S), Sigma)
    -N / 2 * inv(Sigma) + N / 2 * inv(Sigma) @ S @ inv(Sigma)""")
''',
    "logistic Hessian": '''
algebra = Algebra(i="N")
algebra.declare("w x v", "d")
algebra.define("p[i] = sigma(w.T @ x[i])", "J = -Sum(y[i] * log(p[i]) + (1 - y[i]) * log(1 - p[i]), i)")
algebra.derive("""hessian(J, w)
    Sum(p[i] * (1 - p[i]) * x[i] @ x[i].T, i)""")
algebra.derive("""v.T @ hessian(J, w) @ v
    Sum(p[i] * (1 - p[i]) * (x[i].T @ v) ** 2, i)
    >= 0""")
''',
    "backpropagation": '''
algebra = Algebra()
algebra.declare("W", "m", "n")
algebra.declare("x", "n")
algebra.declare("b y", "m")
algebra.declare("f", kind="function")
algebra.define("z = W @ x + b", "L = 1 / 2 * sqnorm(f(z) - y)")
algebra.derive("""grad(L, W)
    grad(L, z) @ x.T
    hadamard(f(z) - y, f'(z)) @ x.T""")
algebra.derive("""grad(L, x)
    W.T @ grad(L, z)""")
algebra.derive("""jacobian(tanh(z), z)
    diag(1 - hadamard(tanh(z), tanh(z)))""")
''',
    "exponential families": '''
algebra = Algebra()
algebra.declare("phi", given="0 < phi < 1")
algebra.declare("lam", kind="positive")
algebra.declare("k", kind="count")
algebra.define("eta = log(phi / (1 - phi))")
algebra.derive("""phi**y * (1 - phi) ** (1 - y)
    exp(y * log(phi) + (1 - y) * log(1 - phi))
    exp(eta * y - log(1 + exp(eta)))""")
algebra.derive("""diff(log(1 + exp(eta)), eta, 2)
    phi * (1 - phi)""")
algebra.derive("""lam**k * exp(-lam) / factorial(k)
    1 / factorial(k) * exp(k * log(lam) - lam)""")
''',
    "estimates": '''
algebra = Algebra(i="N")
algebra.declare("s", kind="positive")
algebra.define("g(z) = z**2 / (2 * s)", "ell = -N / 2 * log(s) - Sum(g(x[i] - m), i)")
algebra.derive("""diff(ell, m)
    Sum(g'(x[i] - m), i)
    0""", given="m = Sum(x[i], i) / N")
algebra.derive("""diff(ell, m) = 0
    Sum(x[i], i) - N * m = 0
    m = Sum(x[i], i) / N""")
algebra.derive("""diff(ell, s) = 0
    s = Sum((x[i] - m)**2, i) / N""")
''',
    "bias and variance": '''
algebra = Algebra()
algebra.declare("T Y", kind="random")
algebra.derive("""E((T - c)**2)
    Var(T) + (E(T) - c)**2
    >= Var(T)""")
algebra.derive("""Var(a * T - Y)
    a**2 * Var(T) + Var(Y) - 2 * a * Cov(T, Y)""")
''',
    "KL divergence": '''
algebra = Algebra(i="m", j="n")
algebra.declare("p q", "m", kind="positive, sums to one")
algebra.declare("r s", "n", kind="positive, sums to one")
algebra.derive("""Sum(Sum(p[i] * r[i, j] * log(p[i] * r[i, j] / (q[i] * s[i, j])), j), i)
    Sum(p[i] * log(p[i] / q[i]), i) + Sum(p[i] * Sum(r[i, j] * log(r[i, j] / s[i, j]), j), i)""")
algebra.derive("""Sum(p[i] * log(p[i] / q[i]), i)
    Sum(p[i] * log(p[i]), i) - Sum(p[i] * log(q[i]), i)
    >= 0""")
''',
}
NOTEBOOKS = {
    f"{path.parent.name}/{path.stem}": path
    for path in sorted((ROOT / "notebooks").glob("*/*.ipynb"))
    if ".derive(" in path.read_text(encoding="utf-8")
}
SOURCES = [*TEXTBOOK, *NOTEBOOKS]


@dataclass
class Call:
    """A call, and a copy of the Algebra as the call found it."""

    algebra: Algebra
    method: str
    arguments: list
    options: dict


def cells(source):
    """For each cell that has any, its statements about algebra."""
    if source in TEXTBOOK:
        texts = [ast.unparse(statement) for statement in ast.parse(TEXTBOOK[source]).body]
    else:
        texts = [
            cell.source for cell in nbformat.read(NOTEBOOKS[source], 4).cells if cell.cell_type == "code"
        ]
    texts = [text for text in texts if any(word in text for word in ("Algebra(", ".de")) and text[0] != "%"]
    found = [list(filter(is_algebra, ast.parse(text).body)) for text in texts]
    derived = sum(s.value.func.attr == "derive" for cell in found for s in cell if isinstance(s, ast.Expr))
    assert derived == sum(text.count(".derive(") for text in texts), "derive must be a top-level statement"
    for statement in (statement for cell in found for statement in cell):
        statement.value.keywords = [word for word in statement.value.keywords if word.arg != "lead"]
    return [cell for cell in found if cell]


def is_algebra(statement):
    match statement:
        case ast.Assign(value=ast.Call(function)):
            return ast.unparse(function) in ("Algebra", "show.Algebra")
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(), "declare" | "define" | "derive"))):
            return True
    return False


def calls(source):
    """Each define and derive. The derivations are not run."""
    algebras = {}
    for statement in (statement for cell in cells(source) for statement in cell):
        arguments = list(map(ast.literal_eval, statement.value.args))
        options = {word.arg: ast.literal_eval(word.value) for word in statement.value.keywords}
        if isinstance(statement, ast.Assign):
            algebras[statement.targets[0].id] = Algebra(*arguments, **options)
            continue
        algebra, method = algebras[statement.value.func.value.id], statement.value.func.attr
        if method != "declare":
            yield Call(copy.deepcopy(algebra), method, arguments, options)
        if method != "derive":
            getattr(algebra, method)(*arguments, **options)
