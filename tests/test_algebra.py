"""What an author meets: the outcomes, the messages, and what a mark rests on."""

import os
import re
import subprocess
import sys

import pytest
from algebra_homework import HOMEWORK
from support import ROOT

from course_report.derive import Algebra, CheckFailed, FalseStep, Refused, Undecided, verdict
from course_report.show import text


@pytest.fixture
def outputs(monkeypatch):
    found = []
    monkeypatch.setattr(text, "markdown", lambda source, **metadata: found.append((str(source), metadata)))
    return found


@pytest.fixture
def algebra(outputs):
    algebra = Algebra({"N": 2, "d": 2}, i="N", n="N", j="d", k="d")
    algebra.declare("w x u v", "d")
    algebra.declare("A B", "d", "d")
    algebra.declare("X", "N", "d")
    algebra.declare("S", "d", "d", kind="positive definite")
    algebra.declare("p q", "d", kind="positive, sums to one")
    algebra.declare("f g", kind="function")
    algebra.declare("r lam", kind="positive")
    algebra.declare("Y Z", kind="random")
    algebra.declare("s", kind="sign")
    algebra.declare("m", kind="count")
    algebra.declare("phi", given="0 < phi < 1")
    algebra.define("J = 1 / N * Sum((dot(w, x[i]) - y[i]) ** 2, i)", "h = z**2")
    outputs.clear()
    return algebra


def derive(algebra, chain, **options):
    chain, _, given = chain.partition(" | ")
    algebra.derive(chain.replace(";", "\n"), given=given, **options)


@pytest.mark.parametrize(
    "chain",
    [
        "diff(J, w[j]); 2 / N * Sum((w.T @ x[i] - y[i]) * x[i][j], i)",
        "diff(Sum(w[j] ** 2, j), w[j]); 2 * w[j]",
        "(A @ w)[j]; Sum(A[j, k] * w[k], k)",
        "grad(sqnorm(X @ w), w); 2 * X.T * X * w",
        "grad(log(det(S)), S); inv(S)",
        "grad(u.T @ S @ v, S); (u @ v.T + v @ u.T) / 2",
        "grad(trace(A @ B), A); B.T",
        "det(r * A); r**d * det(A)",
        "diff(z**3, z, z); diff(z**3, z, 2); 6 * z",
        "diff(f(g(z)), z); f'(g(z)) * g'(z)",
        "diff(h**2, z); diff(h**2, h) * diff(h, z)",
        "diff(max(z, 0) ** 2, z); 2 * max(z, 0)",
        "log(8, 2); 3",
        "log(a * b); log(a) + log(b) | a > 0, b > 0",
        "factorial(m + 1); (m + 1) * factorial(m)",
        "Product(z * y[i], i); z**N * Product(y[i], i)",
        "sigma(s * z); (1 + s) / 2 * sigma(z) + (1 - s) / 2 * sigma(-z)",
        "diff(w[j], w[k]); 0 | j != k",
        "limit(a * sigma(c * r) + b / c, c); a",
        "norm(u + v); <= norm(u) + norm(v)",
        "v.T @ inv(S) @ v; > 0 | v != 0",
        "phi * (1 - phi); <= 1 / 4",
        "abs(a + b); <= abs(a) + abs(b)",
        "max(w[j], j); <= log(Sum(exp(w[j]), j)); <= max(w[j], j) + log(d)",
        "0; <= -Sum(p[j] * log(p[j]), j); <= log(d)",
        "z**4 - z + 1; > 0",
        "Sum(r * (y[i] + J + dot(u, v)) ** 40, i) + sqnorm(v); >= sqnorm(v)",
        "a; > c | a > b, b >= c",
        "trace(S); > 0",
        "diff(C * z + r, z); C",
        "hessian(Sum((dot(w, x[i]) - T[i]) ** 2, i), w); 2 * Sum(x[i] @ x[i].T, i)",
        "X.T @ X @ inv(X.T @ X) @ w; w",
        "E(a * Y + b); a * E(Y) + b",
        "diff(max(z, 0), z); 1 | z = 2",
        "diff(abs(a) * z, z); 0 | a = 0",
        "z**2 = z; z = z / z; z = 1 | z != 0",
        "1 / z = a; 1 / z - a = 0; z = 1 / a",
        "Sum(p[j], j); 1 | p[j] = 1 / d",
        "a * z = b; b / a = z",
        "d * p[j] = 2; p[j] = 2 / d",
        "lam * Sum(p[j], j); Sum(w[j], j) | p[j] = w[j] / lam",
    ],
)
def test_true_steps_are_proved_for_all_sizes(chain, algebra, outputs):
    derive(algebra, chain)
    assert r"{\scriptstyle \checkmark}" in outputs[0][0]


@pytest.mark.parametrize(
    "chain",
    [
        "grad(J, w); Sum((dot(w, x[i]) - y[i]) * x[i], i)",  # true if N is 2
        "Sum(1, i); Sum(1, j)",
        "diff(J, w[j]); 0",
        "diff(Sum(w[j] ** 2, j), w[j]); 2 * Sum(w[j], j)",
        "det(A); (trace(A) ** 2 - trace(A @ A)) / 2",  # true if d is 2
        "det(X @ X.T); 0",  # true if N > d
        "det(X @ X.T) * det(X.T @ X) * (A @ B - B @ A); 0",  # true unless N = d > 1
        "Sum(delta[i, 3], i); 1",
        "N; <= 100",
        "sqrt(z**2); z",
        "max(z, -1000); z",
        "z**2; > 0",
        "z**2; >= z - 0.249999",
        "exp(z) - 3 * z; >= -0.2958",  # only the walk downhill finds this dip
        "1 / (1 + 1e12 * (z - 1234.5) ** 2); <= 1 / 2",
        "z + 1e-40; z",
        "s; 1",
        "S[j, k]; > 0",
        "f(z); g(z)",
        "Sum(y[n], n); <= y[i] | y[i] <= 0",
        "a; a; -a",
    ],
)
def test_false_steps_are_refuted_and_show_nothing(chain, algebra, outputs):
    with pytest.raises(FalseStep, match="two sides are"):
        derive(algebra, chain, sampled=True)
    assert not outputs


def test_the_counterexample_is_one(algebra):
    with pytest.raises(FalseStep) as error:
        derive(algebra, "(a + b) ** 2; a**2 + b**2")
    a, b, left, right = map(float, re.findall(r"-?\d+\.?\d*", str(error.value).splitlines()[1]))
    assert (left, right) == pytest.approx(((a + b) ** 2, a**2 + b**2)) and left != right


@pytest.mark.parametrize(
    "chain",
    [
        "log(r); <= 1000",
        "tanh(z**2 + 1000); 1",
        "(N - 1) * (N - 2) * (N - 3) * (N - 4) * (N - 5) * det(A); 0",
        "Sum(delta[i, 50], i) * det(A); 0",
        "limit(1 / (1 + c * z**2), c); 0",
        "limit(1 / (1 + r * exp(c) - lam * exp(c)), c); 0",
        "z; sqrt(z) ** 2; >= 0",
        "1 / (z - z); 1 / (z - z)",
        "0**-1; > sqrt((0**-1) ** 2)",
        "a; > 5 | a > 1, a < 0",
        "(a**b) ** c; a ** (b * c)",
        "inv(X.T @ X) @ X.T; X.T @ inv(X @ X.T)",  # both exist only if N = d
        "trace(inv(X.T @ X) @ X.T @ X) / d; 1; trace(inv(X @ X.T) @ X @ X.T) / N",
        "w; inv(v @ v.T) @ v @ v.T @ w",
    ],
)
def test_a_step_that_fails_out_of_sight_gets_no_mark(chain, algebra, outputs, monkeypatch):
    monkeypatch.setattr(verdict, "POINTS", 10)
    monkeypatch.setattr(verdict, "NUDGES", 5)
    with pytest.raises(CheckFailed):
        derive(algebra, chain)
    assert not outputs


def test_undecided_suggests_an_assumption_that_settles_it(algebra):
    with pytest.raises(Undecided) as error:
        derive(algebra, "log(a * b); log(a) + log(b)")
    derive(algebra, "log(a * b); log(a) + log(b) | " + re.search('given="(.*?)"', str(error.value))[1])


def test_each_strength_has_its_mark_and_its_own_legend(algebra, outputs):
    derive(algebra, "a + a; 2 * a", lead="So", tag="1.1")
    derive(algebra, "inv(A @ B); inv(B) @ inv(A)")
    with pytest.raises(Undecided, match="sampled=True"):
        derive(algebra, "exp(r); >= 1 + r + r**2 / 2")
    derive(algebra, "exp(r); exp(r); >= 1 + r + r**2 / 2", sampled=True)
    proved, tried, sampled = (source for source, metadata in outputs if not metadata.get("screen_only"))
    assert proved.startswith("> **Answer.** So") and r"\checkmark" in proved and r"\tag{1.1}" in proved
    assert r"(\checkmark)" in tried and "d = 1, 2, 3, 5" in tried
    assert r"\bigcirc" in sampled and "checkmark" not in sampled
    assert [metadata["legend"].split("$")[1::2] for _, metadata in outputs[::2]] == [
        [r"\checkmark"],
        [r"(\checkmark)"],
        [r"\bigcirc"],
    ]


@pytest.mark.parametrize(
    ("chain", "mend"),
    [
        ("a", "second line"),
        ("a;;a", "blank"),
        ("a ^ 2; a * a", r"write \*\*"),
        ("lambda * a; a", "lam"),
        ("2a; a + a", r"Write \*"),
        ("a = a; a", "line of its own"),
        ("a; >= b; <= c", "Split"),
        ("grad(L, w); 0", "L would drop out"),
        ("grad(-2 * L, w); 0", "L would drop out"),
        ("grad(JJ + lam * sqnorm(w), w); 2 * lam * w", "JJ would drop out"),
        ("grad(J - lam * log(1 - P[i]), w); grad(J, w)", "P would drop out"),
        ("diff(z**2 - ell, z); 2 * z", "ell would drop out"),
        ("diff(h * z, h); z", "h cannot change unless z does"),
        ("diff(e**z, z); e**z", "Write exp"),
        ("grad(sqnorm(w), ww); 0", "does not contain ww"),
        ("grad(dot(w, x[i]), x); 0", "does not contain x"),
        ("x[i][0]; 0", "from 1 to d"),
        ("diff(J, w[1]); 0", "numbered w"),
        ("Sum(y_i, i); N * y_i", r"y\[i\]"),
        ("diff(sqnorm(w) + w1, w1); 1", r"w\[1\]"),
        ("eps; epsilon", "print alike"),
        ("Sum(Sum(y[i], i), i); 0", "another letter"),
        ("Sum(y[l], l); 0", r'Algebra\(l="N"\)'),
        ("y[l]; y[l]", r'Algebra\(l="N"\)'),
        ("dot(a, b); a * b", "declare"),
        ("a @ b; b @ a", "declare"),
        ("w * v; v * w", "hadamard"),
        ("w; dot(w, w)", "must match"),
        ("A + 1; 1 + A", "identity"),
        ("A; >= 0", "ambiguous"),
        ("A[j]; w", "not clear"),
        ("diff(S[j, k], S[j, k]); 1", "whole matrix"),
        ("diff(diff(h**2, z), h); 0", "does not contain|depends on"),
        ("exp(a, b); exp(a)", "takes 1 argument"),
        ("Sum(y[i], i, n); 0", "takes 2 arguments"),
        ("log(a, base=2); a", "plain arguments"),
        ("cos(a); a", 'kind="function"'),
        ("a; a | a + 1", "not an inequality"),
        ("a; a | a + b = 1", "left side"),
        ("E(Z); 0 | E(Z) = 0", "mean of 0"),
        ("Var(Y + Z); Var(Y) + Var(Z) | Cov(Y, Z) = 0", "cannot be stated"),
        ("Var(Y + Z); Var(Y) + Var(Z) | 0 = Cov(Y, Z)", "cannot be stated"),
        ("diff(max(z, 0), z); 0 | z = 0", "kink"),
        ("diff((z - a)**2 / 2 + lam * abs(z), z) = 0; a = 0 | z = 0", "kink"),
        ("diff(abs(z - r), z); 0 | z = r", "kink"),
        ("grad(Sum(abs(w[j]), j), w); 0 | w = 0", "kink"),
        ("grad(norm(w), w); 0 | w = 0", "kink"),
        ("z / (z - 1) = 1 / (z - 1); z = 1", "ruled out by z - 1 != 0"),
        ("z / (z - 1) = 1 / (z - 1); 2 * z - 2 = 0", "ruled out"),
        ("(z - 1) / log(z) = 0; z = 1", "ruled out"),
        ("log(z) = log(2 * z + 1); z = -1", "ruled out by z > 0"),
        ("w / norm(w) = 0; w = 0", "ruled out"),
        ("2 * r = -2; r = -1", "ruled out"),
        ("z**2 = z; z = z / z; z = 1", "lose a solution"),
        ("z * (z - 1) = 0; z - 1 = 0 / z; 1 = z", "lose a solution"),
        ("z = 1; z / (z - 1) = 1 / (z - 1); 0 = 1", "lose a solution"),
        ("r; < 0 | r = -1", "contradicts"),
        ("r; <= 0 | r = -a**2", "contradicts"),
        ("Sum(p[j], j); 2 | p[j] = 2 / d", "contradicts"),
        ("p; 0 | p = 0", "contradicts"),
        ("s; 0 | s = 0", "contradicts"),
        ("2 * m; 1 | m = 1 / 2", "contradicts"),
        ("trace(S); 0 | S = 0", "contradicts"),
        ("phi; 2 | phi = 2", "contradicts phi < 1"),
        ("J; 0 | J = 0", "Only a variable"),
        ("w; w | w = a", "not how w was declared"),
        ("E(T); T", 'kind="random"'),
        ("diff(E(Z**2), Z); 0", "not a variable"),
    ],
)
def test_a_slip_names_its_mend(chain, mend, algebra, outputs):
    with pytest.raises(Refused, match=mend):
        derive(algebra, chain)
    assert not outputs


def test_a_size_that_is_really_fixed(outputs):
    algebra = Algebra(k=2)
    algebra.declare("w", 2)
    algebra.define("p[1] = sigma(z)", "p[2] = sigma(-z)")
    derive(algebra, "sqnorm(w) * Sum(p[k], k); w[1] ** 2 + w[2] ** 2")
    with pytest.raises(FalseStep):
        derive(algebra, "Sum(p[k], k); p[1]")


def test_inverses_are_tried_at_sizes_that_differ(outputs):
    algebra = Algebra()
    algebra.declare("X", "N", "d")
    algebra.declare("Z", "K", "d")  # so K < d < N
    derive(algebra, "Z @ inv(inv(X.T @ X)) @ Z.T @ inv(Z @ Z.T); Z @ X.T @ X @ Z.T @ inv(Z @ Z.T)")
    assert "(2, 4, 3)" in outputs[0][0]


def test_a_typo_within_a_definition_is_not_a_constant(algebra):
    algebra.define("R = JJ + sqnorm(w)")
    with pytest.raises(Refused, match="JJ would drop out"):
        derive(algebra, "grad(R, w); 2 * w")
    algebra.declare("JJ")
    derive(algebra, "grad(R, w); 2 * w")


def test_an_activation_can_change_while_weights_decay(algebra):
    algebra.define("a = A @ x")
    derive(algebra, "grad(sqnorm(a) + trace(A.T @ A), a); 2 * a")


@pytest.mark.parametrize("chain", ["9**9**9; 1", "1 / (1 + exp(1e9 * z)) + 1 / (1 + exp(z)); sigma(z)"])
def test_huge_numbers_are_not_written_out(chain, algebra):
    with pytest.raises(FalseStep):
        derive(algebra, chain)


@pytest.mark.parametrize(
    "chain",
    [
        "(a + b + c + z + r) ** 60; (a**2 + 2 * a * (b + c + z + r) + (b + c + z + r) ** 2) ** 30",
        "max(" * 40 + "a" + ", b)" * 40 + "; a",
        "inv(inv(inv(A + B) + B @ A) + A.T) @ inv(S + A); A",
    ],
)
def test_an_endless_search_is_stopped(chain, algebra):
    with pytest.raises(CheckFailed):
        derive(algebra, chain)


def test_the_work_counted_is_the_same_in_every_process():
    program = """if True:
        from course_report.derive import Algebra, Undecided, verdict, work
        def counted(units, task):
            return work.within(units, lambda: (task(), print("left", work.remaining.get()))[0])
        verdict.within = counted
        algebra = Algebra(j="d")
        algebra.declare("p q", "d", kind="positive, sums to one")
        algebra.derive("Sum(p[j] * log(p[j] / q[j]), j) \\n >= 0")
        algebra.derive("a * z + b = c * z \\n z = b / (c - a)")"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second and first.count(b"left") > 4


def test_a_verdict_follows_what_the_algebra_holds_now(outputs):
    algebra = Algebra()
    derive(algebra, "diff(c * x, x); c")
    derive(algebra, "u * v; v * u")
    algebra.define("c = x ** 2")
    algebra.declare("u v", "d", "d")
    for chain in ("diff(c * x, x); c", "u * v; v * u"):
        with pytest.raises(FalseStep):
            derive(algebra, chain)


def test_a_missing_definition_is_named():
    with pytest.raises(FalseStep, match="no definition of J"):
        derive(Algebra(), "J; a * a")


def test_a_plain_slip_is_not_blamed_on_a_missing_definition():
    with pytest.raises(FalseStep) as error:
        derive(Algebra(), "diff(a * z, z); 1")
    assert "definition" not in str(error.value)


@pytest.mark.parametrize(
    ("chain", "name", "shape"),
    [
        ("grad(w.T @ M @ w, w); (M + M.T) @ w", "M", ("d", "d")),
        ("grad(w.T * M * w, w); (M + M.T) * w", "M", ("d", "d")),
        ("2 * M @ w; M @ w + M @ w", "M", ("d", "d")),
        ("(w - mu).T @ v; dot(w, v) - dot(mu, v)", "mu", ("d",)),
        ("diff(c * z, z, 2); 0", "c", ()),
        ("diff(z**2 + b, z); 2 * z", "b", ()),
        ("Var(Y + eps); Var(Y)", "eps", ()),
        ("Cov(Y + h, Z); Cov(Y, Z)", "z", ()),
        ("E((Y + b)**2) - E(Y + b)**2; Var(Y)", "b", ()),
        ("E(c * (Z - E(Z))); 0", "c", ()),
        ("E(W * Y); W * E(Y)", "W", ()),
        ("grad(J + Sum(log(c[i]), i), w); grad(J, w)", "c", ()),
    ],
)
def test_a_name_that_could_be_misread_is_refused_until_it_is_declared(chain, name, shape, algebra):
    with pytest.raises(Refused) as error:
        derive(algebra, chain)
    assert "declare(" + ", ".join(f'"{word}"' for word in (name, *shape)) + ")" in str(error.value)
    algebra.declare(name, *shape)
    derive(algebra, chain)


@pytest.mark.parametrize(
    ("chain", "condition"),
    [
        ("abs(r); r", r"r \gt 0"),
        ("s**2; 1", r"s = \pm 1"),
        ("phi**2; < phi", r"0 \lt \phi \lt 1"),
        ("limit(exp(-c * r), c); 0", r"r \gt 0"),
        ("diff(c * z, z); c", r"c \text{ constant}"),
        ("E(c * Z); c * E(Z)", r"Z \text{ random, with finitely many outcomes};\ c \text{ constant}"),
        ("grad(sqnorm(u - v) + sqnorm(w), w); 2 * w", r"u, v \text{ constant}"),
        ("hessian(dot(u, w) + sqnorm(w), w) @ v; 2 * v", r"u \text{ constant}"),
        ("E(Z * u); E(Z) * u", r"Z \text{ random, with finitely many outcomes};\ u \text{ constant}"),
        ("M * w + M * v; M * (w + v)", r"M \in \mathbb{R}"),
        ("a * z = b; z = b / a", r"a \ne 0"),
        ("(z**2 - 1) / (z - 1) = 0; z = -1", r"z - 1 \ne 0"),
        ("log(z) + log(z) = 0; z**2 = 1", r"z \gt 0"),
        ("r * z = b; z = b / r", r"r \gt 0}"),
    ],
)
def test_the_mark_shows_what_it_rests_on(chain, condition, algebra, outputs):
    derive(algebra, chain)
    assert rf"\text{{for }} {condition}" in outputs[0][0]


@pytest.mark.parametrize(
    "chain", ["E(log(X[i])); log(E(X[i]))", "Var(Sum(X[i], i)); 0", "Cov(X, X)[i, i]; 0"]
)
def test_a_moment_needs_something_random(chain, outputs):
    algebra = Algebra(i="N")
    algebra.declare("X", "N", kind="positive")
    with pytest.raises(Refused, match='kind="random"'):
        derive(algebra, chain)


@pytest.mark.parametrize("last", ["z = c", "c = z"])
def test_no_root_is_lost_on_either_side(last, algebra):
    with pytest.raises(Refused, match="could lose a solution"):
        derive(algebra, f"z**2 = c * z; z**2 / z = c; {last}")


def test_an_assumption_stays_beside_a_formula(algebra, outputs):
    derive(algebra, "a + a; 2 * a; > 0 | a > 0")
    assert r"\gt 0 \quad \text{if } a \gt 0" in outputs[0][0] and "for" not in outputs[0][0]


def test_jupyter_shows_the_message_alone(algebra, shown):
    with pytest.raises(CheckFailed) as error:
        derive(algebra, "a; b")
    assert "".join(error.value._render_traceback_()).endswith(str(error.value))


@pytest.mark.parametrize("topic", HOMEWORK)
def test_homework_holds_and_its_false_twins_do_not(topic, outputs):
    setup, steps = HOMEWORK[topic]
    exec(setup, names := {"Algebra": Algebra})
    for chain, true, false in steps:
        derive(names["a"], chain)
        assert r"{\scriptstyle \checkmark}" in outputs[-2][0]
        with pytest.raises((FalseStep, Undecided)):
            derive(names["a"], false.join(chain.rsplit(true, 1)))


@pytest.mark.parametrize(
    "chain",
    [
        "z**2 = z; z = 1",
        "z**2 = 4; z = 2",
        "z = 1; z * a = a",
        "exp(z) = a; z = log(a)",
        "sqrt(z**2) = a; z**2 = a**2",
        "A @ w = 0; w = 0",
        "w = v; A @ w = A @ v",
        "Sum(y[i], i) = 0; y[i] = 0",
        "diff(Product(y[i], i), y[n]) = 0; Product(y[i], i) = 0",
        "diff(z**m, z) = 0; m * z**m = 0",
        "E(Z) = 0; Z = 0",
        "E(Z * Y); E(Z) * E(Y)",
        "E(Z); >= 0 | Y > 0",
        "E(a); a | a = Z",
        "diff(a**2, a); 0 | a = 3",
        "diff(a * z, z); 2 * z | a = z",
        "F(Y); Y * E(Z)",
        "G(a); z**2 + a",
        "diff(G(a), h); 1",
        "D(a); 2 * a",
    ],
)
def test_the_newer_forms_give_no_mark_to_a_trap(chain, algebra, outputs):
    algebra.define("F(c) = E(c * Z)", "G(z) = h + z", "D(z) = diff(a * z, a)")
    outputs.clear()
    with pytest.raises(CheckFailed):
        derive(algebra, chain, sampled=True)
    assert not outputs


@pytest.mark.parametrize(
    ("definitions", "chain"),
    [
        (["F(a) = c * a", "G(c) = F(c)"], "G(3); F(3)"),
        (["mu = E(Y)", "F(Y) = Y - mu"], "E(F(Z)); 0"),
        (["F(z) = h + z", "G(z) = F(z)"], "G(2); 6"),
        (["F(z) = h + z"], "F'(z); 1"),
    ],
)
def test_an_argument_within_another_definition_is_refused(definitions, chain, algebra):
    algebra.define(*definitions)
    with pytest.raises(Refused, match=r"make it an argument of .* another name"):
        derive(algebra, chain)


def test_an_argument_with_one_meaning_is_accepted(algebra):
    algebra.define("F(z) = h + z", "G(c) = h + c", "H(z) = z**2", "K(z) = H(z) + z")
    derive(algebra, "diff(F(z), z); 2 * z + 1")
    derive(algebra, "G(2); z**2 + 2")
    derive(algebra, "K(2); 6")


def test_a_function_has_no_slope_at_its_kink(algebra):
    algebra.define("relu(z) = max(z, 0)")
    derive(algebra, "relu'(2) + relu'(-2); 1")
    for chain in ("relu'(0); 1 / 2", "relu'(a); 0 | a = 0"):
        with pytest.raises(Refused, match="kink"):
            derive(algebra, chain)


def test_the_advice_on_a_mean_works(outputs):
    algebra = Algebra(i="N")
    algebra.declare("X", kind="random")
    with pytest.raises(Refused) as error:
        derive(algebra, "E(Sum(X[i], i) / N); mu | E(X[i]) = mu")
    one, variance, shared = re.findall('given="(.*?)"', str(error.value))
    derive(algebra, f"Var(2 * X); 4 * s2 | {variance}")
    derive(algebra, f"E(2 * X); 2 * mu | {one}")
    exec("algebra." + re.search(r"declare\(.*?\)", str(error.value))[0])
    derive(algebra, f"E(Sum(X[i], i) / N); mu | {shared}")


@pytest.mark.parametrize(
    ("kind", "shape", "good", "bad"),
    [
        ("positive", (), "exp(z)", "-exp(z)"),
        ("binary", (), "1", "2"),
        ("unit", ("d",), "-U", "2 * U"),
        ("orthonormal", ("d", "d"), "-I", "2 * I"),
        ("positive definite", ("d", "d"), "S + I", "-S"),
        ("identity", ("d", "d"), "I @ I", "2 * I"),
    ],
)
def test_a_definition_may_not_contradict_a_kind(kind, shape, good, bad, algebra):
    algebra.declare("I", "d", kind="identity")
    algebra.declare("U", "d", kind="unit")
    algebra.declare("M", *shape, kind=kind)
    algebra.define(f"M = {good}")
    derive(algebra, "M + M; 2 * M")
    algebra.define(f"M = {bad}")
    with pytest.raises(Refused, match=f'kind="{kind}" of M'):
        derive(algebra, "M + M; 2 * M")
