"""What MathJax makes of the printed formula is the formula that was checked."""

import ast
import re
from random import Random

import pytest
from algebra_corpus import SOURCES, TEXTBOOK, calls
from algebra_formulas import formula, names
from algebra_reader import Reader, structure, tokens

from course_report.derive import Algebra, parsing
from course_report.derive.notation import Notation
from course_report.pdf.math.mathjax import read

RELATIONS = {"=": "=", ">=": "≥", "<=": "≤", ">": ">", "<": "<", "!=": "≠"}


def parsed(texs):
    trees = read([(tex, True) for tex in texs], "")
    assert not [(tex, tree) for tex, tree in zip(texs, trees, strict=True) if isinstance(tree, str)]
    return trees


def reader_of(tree, scope):
    rows = [node for node in tree.walk() if node.kind == "mlabeledtr"]
    symbols = tokens(rows[0].children[1] if rows else tree)  # without the tag
    functions = [name for name in scope.declarations if "function" in scope.kinds(name)]
    functions += [d.name for d in scope.definitions if d.arguments]
    return Reader(symbols, functions + ["E"] * any("random" in d.kinds for d in scope.declarations.values()))


def assert_reads_as(reader, written, scope):
    found = ast.parse(reader.sum(), mode="eval").body
    assert structure(found, scope.ranges) == structure(written, scope.ranges), ast.unparse(written)


@pytest.mark.parametrize(
    "source", [s if s in TEXTBOOK else pytest.param(s, marks=pytest.mark.slow) for s in SOURCES]
)
def test_each_derivation_reads_back_as_it_was_written(source, shown, record_property):
    made, texs, count = list(calls(source)), [], 0
    for call in made:
        shown.clear()
        unexplained = [re.sub("#.*", "", text) for text in call.arguments]
        getattr(call.algebra, call.method)(*unexplained, **call.options)
        texs.append(shown[0]["text/markdown"].strip("$"))
    for call, tree in zip(made, parsed(texs), strict=True):
        scope = call.algebra.scope
        reader = reader_of(tree, scope)
        if call.method == "define":
            chains = [[parsing.Line("=", side) for side in parsing.definition(d)] for d in call.arguments]
        else:
            chains = [parsing.chain(*call.arguments), *parsing.assumptions(call.options.get("given", ""))]
            if chains[0][0].left:
                chains[:1] = [[parsing.Line("=", line.left), line] for line in chains[0]]
        reader.symbols[:] = re.split(r" (?:\( )?[✓◯]", " ".join(reader.symbols))[0].split()
        for chain in chains:
            for n, line in enumerate(chain):
                assert n == 0 or reader.take(RELATIONS[line.relation])
                assert_reads_as(reader, line.formula, scope)
                count += 1
            if reader.take("words") and reader.symbols[1:2] in ([], ["words"], [","]):  # for all i, j
                reader.symbols[:] = reader.symbols[[*reader.symbols, "words"].index("words") + 1 :]
            reader.take(",")
            reader.take("⇔")
        assert not reader.symbols
    record_property("formulas", count)
    print(source, count)


def test_random_formulas_read_back_as_they_were_written():
    scope, random = names().scope, Random(0)
    written = [parsing.formula(formula(random, 3, random.choice("SSVM"))) for _ in range(200)]
    trees = parsed([Notation(scope.ranges).tex(node) for node in written])
    for node, tree in zip(written, trees, strict=True):
        reader = reader_of(tree, scope)
        assert_reads_as(reader, node, scope)
        assert not reader.symbols


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("diff(x**3, x, x)", r"\frac{\partial^{2}}{\partial x^{2}} x^{3}"),
        ("diff(f, x, y)", r"\frac{\partial^{2} f}{\partial y \, \partial x}"),
        ("diff(h * w, w)", r"\frac{\partial}{\partial w} (h \, w)"),
        ("log(8, 2)", r"\log_{2} 8"),
        ("3 * (1 / 2)", r"3 \cdot \frac{1}{2}"),
        ("sigma * (a + b)", r"\sigma \cdot (a + b)"),
        ("a[1, 0] + a[10]", "a_{1,0} + a_{10}"),
        ("0.10000000000000000001 + 2e-3", r"0.10000000000000000001 + 2 \cdot 10^{-3}"),
        ("v.T @ hessian(J, w) @ v", r"v^\top \, (\nabla^2_{w} J) \, v"),
        ("theta_hat[i] + w_star**2 + w_new", r"\hat{\theta}_{i} + (w^*)^{2} + w_{\mathrm{new}}"),
    ],
)
def test_notation(text, tex):
    assert Notation({"i": "N"}).tex(parsing.formula(text)) == tex


def test_a_reason_is_text(shown):
    reason = r"50% of a_1 & $b$ # {c} } \alpha <i>"
    Algebra().derive(f"a + a\n2 * a  # {reason}")
    source = shown[0]["text/markdown"]
    assert "<" not in source and len(re.findall(r"(?<!\\)\$", source)) == 4
    (tree,) = parsed([source.strip("$")])
    printed = "".join(node.text for node in tree.walk()).replace("∖", "\\")
    assert "".join(reason.split()) in "".join(printed.split())
