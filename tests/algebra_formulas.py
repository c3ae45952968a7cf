"""Seeded random formulas, of every shape, over one set of names."""

from course_report.derive import Algebra

RULES = {
    "S": [  # a number
        *(
            "S + S",
            "S - S",
            "S * S",
            "S * S",
            "S / S",
            "-S",
            "S ** 2",
            "S ** 3",
            "S ** -1",
            "r ** S",
            "S ** k",
        ),
        *(
            "exp(S)",
            "log(S)",
            "log(S, 2)",
            "sqrt(S)",
            "abs(S)",
            "max(S, S)",
            "min(S, S)",
            "sigma(S)",
            "tanh(S)",
        ),
        *("dot(V, V)", "sqnorm(V)", "norm(V)", "V.T @ M @ V", "trace(M)", "det(M)", "f(S)", "V[j]"),
        *("Sum(S * x[i][j], i)", "Sum(S * p[l], l)", "Sum(S + u[l], l)", "Sum(delta[j, l] * V[l], l)"),
        *("Product(S * u[l], l)", "max(S * u[l], l)", "diff(S * a, a)", "diff(S * u[j], u[m])"),
    ],
    "V": [
        "V + V",
        "V - V",
        "S * V",
        "M @ V",
        "V / S",
        "hadamard(V, V)",
        "sigma(V)",
        "grad(S * dot(u, V), u)",
    ],
    "M": ["M + M", "M @ M", "M.T", "inv(M)", "S * M", "V @ V.T", "diag(V)", "inv(M + r * I)", "M @ inv(M)"],
}
LEAVES = {
    "S": [
        "a",
        "a",
        "b",
        "r",
        "y",
        "t",
        "k",
        "0",
        "1",
        "2",
        "3",
        "1 / 2",
        "N",
        "u[j]",
        "u[m]",
        "p[j]",
        "delta[j, m]",
    ],
    "V": ["u", "u", "v", "p", "n", "x[i]"],
    "M": ["A", "A", "C", "I", "Q"],
}


def names():
    algebra = Algebra(i="N", j="d", l="d", m="d")
    algebra.declare("u v x", "d")
    algebra.declare("p", "d", kind="positive, sums to one")
    algebra.declare("n", "d", kind="unit")
    algebra.declare("A", "d", "d")
    for name, kind in {"C": "positive definite", "I": "identity", "Q": "orthonormal"}.items():
        algebra.declare(name, "d", "d", kind=kind)
    for name, kind in {"r": "positive", "y": "sign", "t": "binary", "k": "count", "f": "function"}.items():
        algebra.declare(name, kind=kind)
    return algebra


def formula(random, depth, shape="S", rules=RULES):
    if depth == 0 or random.random() < 0.15:
        return random.choice(LEAVES[shape])
    rule = random.choice(rules[shape]).replace("Sum", "Σ")
    text = "".join(f"({formula(random, depth - 1, c, rules)})" if c in rules else c for c in rule)
    return text.replace("Σ", "Sum")
