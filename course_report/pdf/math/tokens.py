"""MathML's letters, numbers, operators and words as Typst."""

import re
import unicodedata
from dataclasses import replace

from ..literals import string
from .mathjax import Node
from .values import em, ems, one_of

# Typst's styles, the innermost first.
VARIANTS = {
    "normal": "upright",
    "italic": "italic",
    "bold": "upright bold",
    "bold-italic": "italic bold",
    "double-struck": "upright bb",
    "fraktur": "upright frak",
    "bold-fraktur": "upright frak bold",
    "script": "upright scr",
    "bold-script": "upright scr bold",
    "sans-serif": "upright sans",
    "bold-sans-serif": "upright sans bold",
    "sans-serif-italic": "italic sans",
    "sans-serif-bold-italic": "italic sans bold",
    "monospace": "upright mono",
    "-tex-calligraphic": "upright cal",
    "-tex-bold-calligraphic": "upright cal bold",
    "-tex-mathit": "italic",
    "-tex-oldstyle": "upright",
    "-tex-bold-oldstyle": "upright bold",
}
UNSEEN = re.compile("[\0-\x1f\x7f-\x9f\u200b\u2061-\u2064\ufeff]")
NEGATION = "⧸"  # what MathJax lays over the next sign for \not
# The font hangs a typed root sign below the line, so it is set as a radical, with this index.
ROOTS = {"√": "none", "∛": "[3]", "∜": "[4]"}
ROOT = re.compile(f"([{''.join(ROOTS)}])")
BREAKS_AFTER = {"BIN": "binary", "REL": "relation"}
HORIZONTAL = set("←→↔⇐⇒⇔↦↩↪↼↽⇀⇁⇋⇌⟵⟶⟷⟸⟹⟺⟼↞↠⇄=")
# Unicode's normal form turns the old angle brackets into Chinese ones, which the font lacks.
ANGLES = str.maketrans("\u2329\u232a", "⟨⟩")


def is_delimiter(node: Node) -> bool:
    return "stretchy" in node.traits and "minsize" not in node.attributes and node.text not in HORIZONTAL


def token(node: Node) -> str:
    text = UNSEEN.sub("", re.sub(r"[ \t\r\n]+", " ", node.text))
    text = unicodedata.normalize("NFC", text.translate(ANGLES))
    if not text:
        return "[]"
    if text == NEGATION:
        return "tex-negation"
    if text in ROOTS:
        return f"math.root({ROOTS[text]}, box(height: 0.6em))"
    if ROOT.search(text):
        return f"[{''.join(f'#{token(replace(node, text=part))}' for part in ROOT.split(text))}]"
    if node.kind == "mo" and text == "-":
        text = "−"
    typst = f"symbol({string(text)})" if len(text) == 1 else f"[#{string(text)}]"
    if len(text) > 1 and node.variant in ("italic", "-tex-mathit"):
        return f"tex-italic-words({typst})"
    styles = one_of(node.variant, VARIANTS, "font")
    is_default = (
        bool(re.fullmatch("[a-zA-Zα-ω]", text))
        if styles == "italic"
        else styles == "upright" and text.isascii() and not (len(text) == 1 and text.isalpha())
    )
    if not is_default:
        for style in styles.split():
            typst = f"math.{style}({typst})"
    if node.kind != "mo" or len(text) > 1:
        return typst
    if "minsize" in node.attributes:
        size = em(ems(node.attributes["minsize"]))
        return f"{'math.stretch' if text in HORIZONTAL else 'tex-sized'}({typst}, size: {size})"
    if "largeop" in node.traits:
        return f'math.class("large", {typst})'
    if "stretchy" in node.traits or node.role in ("OPEN", "CLOSE", "PUNCT"):
        return typst
    return f'math.class("{BREAKS_AFTER.get(node.role, "normal")}", {typst})'
