import re
from itertools import product

import nbformat
import numpy as np
import pytest
from support import ROOT

from helpers.show import algebra as algebra_module
from helpers.show import text
from helpers.show.algebra import Algebra, CheckFailed, parse
from helpers.show.rates import compared, interval
from helpers.show.running import keep, recall


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(
        text, "publish_display_data", lambda data, metadata: outputs.append(data["text/markdown"])
    )
    return outputs


def test_a_derivation_shows_what_it_checked_and_the_sizes(shown):
    algebra = Algebra({"d": 3, "unused": 5})
    algebra.declare("w", "d")
    algebra.derive("grad(sqnorm(w), w)\n2 * w")
    assert r"\nabla_{w} \lVert w \rVert^2 &= 2 \, w" in shown[0]
    assert "with $d = 3$." in shown[0]


@pytest.mark.parametrize(
    "chain", ["grad(sqnorm(w), w)\n-2 * w", "delta[i, 1]\n1", "w\n0", "a\na\n-a", "w\ndot(w, w)"]
)
def test_a_wrong_step_stops_and_shows_nothing(chain, shown):
    algebra = Algebra({"d": 2}, i="d")
    algebra.declare("w", "d")
    with pytest.raises(CheckFailed):
        algebra.derive(chain)
    assert not shown


@pytest.mark.parametrize(
    ("formula", "tex"),
    [
        ("a - (b - c)", r"a - \left(b - c\right)"),
        ("a * -b", r"a \, \left(-b\right)"),
        ("-(a + b)", r"-\left(a + b\right)"),
        ("(-a) ** 2", r"\left(-a\right)^{2}"),
        ("(a / b) ** 2", r"\left(\frac{a}{b}\right)^{2}"),
        ("log(a * b)", r"\log \left(a \, b\right)"),
        ("log(a) * b", r"\left(\log a\right) \, b"),
        ("Sum(a[i] + b, i)", r"\sum_{i=1}^{N} \left(a_{i} + b\right)"),
        ("Sum(a[i], i) * b", r"\left(\sum_{i=1}^{N} a_{i}\right) \, b"),
        ("dot(a + b, c - d)", r"\left(a + b\right)^\top \left(c - d\right)"),
    ],
)
def test_printing_keeps_the_meaning(formula, tex):
    assert Algebra({"N": 2}, i="N").notation.tex(parse(formula)) == tex


def test_a_wrong_sign_in_a_real_notebook_is_caught(shown, monkeypatch):
    """Flips the last line of every derivation in the softmax notebook."""
    notebook = nbformat.read(ROOT / "notebooks/cmsc678-a2/q2-softmax-cross-entropy.ipynb", 4)
    derive, caught = Algebra.derive, []

    def flipped(self, chain, **options):
        *steps, last = chain.strip().splitlines()
        with pytest.raises(CheckFailed):
            derive(self, f"{steps[-1]}\n-({last.partition('#')[0]})")
        caught.append(last)

    monkeypatch.setattr(Algebra, "derive", flipped)
    scope = {"Algebra": algebra_module.Algebra}
    for cell in notebook.cells:
        if cell.cell_type == "code" and re.search(r"\.(derive|define|declare)\(", cell.source):
            exec(cell.source, scope)
    assert len(caught) == 6


def test_wilsons_interval_matches_a_published_example():
    assert interval(np.arange(263) < 81) == "25.53–36.62%"  # Newcombe (1998)


def test_comparisons_follow_the_results():
    for (wins, losses, words), flip in product(
        [(20, 2, "too large"), (6, 4, "could be chance")], [False, True]
    ):
        first, second = np.repeat(
            [[True, False, True], [False, True, True]], [wins, losses, 100 - wins - losses], axis=1
        )
        sentence = compared(*((second, first) if flip else (first, second)), "it")
        assert (
            sentence.startswith(f"{wins - losses}.00 points {'below' if flip else 'above'} it")
            and words in sentence
        )


def test_a_needed_result_says_what_to_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RuntimeError, match="Run q4 first"):
        recall("winner", "q4", seed=0)
    keep("winner", seed=0, score=1)
    assert recall("winner", "q4", seed=0)["score"] == 1
    with pytest.raises(RuntimeError, match="another seed"):
        recall("winner", "q4", seed=1)
