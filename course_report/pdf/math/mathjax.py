"""Running MathJax, which reads TeX as Jupyter does, in an embedded JavaScript engine."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from .newer_commands import ENVIRONMENTS, MACROS
from .shorthands import SHORTHANDS

COMPONENTS = ["loader.js", "core.js", "adaptors/liteDOM.js", "input/tex-full.js"]
READER = Path(__file__).with_name("reader.js")
MAX_LENGTH = 20_000
# dukpy offers scripts the environment, files to load and calls into Python. MathJax needs none of them.
SEAL = """
for (const name of Object.keys(globalThis)) if (name !== "dukpy") delete globalThis[name];
var global = globalThis, MathJax = {};
"""


class FormulaError(Exception):
    """Why a formula cannot be typeset."""


@dataclass
class Node:
    """A MathML element, with what MathJax worked out about it."""

    kind: str
    attributes: dict[str, str] = field(default_factory=dict)  # only those set on the element itself
    role: str = ""  # TeX's class, such as BIN or REL
    size: str = "inline"  # or display, script, sscript
    before: str = ""  # space
    after: str = ""
    children: list["Node"] = field(default_factory=list)
    text: str = ""
    variant: str = ""
    traits: list[str] = field(default_factory=list)  # of an operator, such as stretchy

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def core(self) -> "Node":
        """The element without the plain groups around it."""
        is_wrapper = self.kind in ("math", "mrow") and len(self.children) == 1 and not self.attributes
        return self.children[0].core if is_wrapper else self


def to_node(tree: dict[str, Any]) -> Node:
    children = [to_node(child) for child in tree.pop("children", [])]
    return Node(**tree, children=children)


def run(engine: Any, script: str, **data: Any) -> Any:
    """`data` reaches the script as JSON. dukpy puts its call into Python back before every script."""
    return engine.evaljs(f"delete globalThis.call_python;\n{script}", **data)


def start_engine() -> Any:
    import dukpy  # here, so that a notebook without formulas does not wait for it

    engine = dukpy.JSInterpreter()
    engine.evaljs(SEAL)
    for script in [*(files("mathjax") / "static/mathjax/es5" / name for name in COMPONENTS), READER]:
        run(engine, script.read_text("utf-8") + "\n;null")
    return engine


def read(formulas: list[tuple[str, bool]], number_prefix: str) -> list[Node | str]:
    """For each (TeX, is displayed), its MathML or what is wrong with it.

    Each call has an engine of its own, so no macro reaches another notebook and threads share nothing.
    """
    if not formulas:
        return []
    trees = run(
        start_engine(),
        "readAll(dukpy.formulas, dukpy.prefix, dukpy.commands)",
        formulas=[(tex if len(tex) <= MAX_LENGTH else "", display) for tex, display in formulas],
        prefix=number_prefix,
        commands={"macros": SHORTHANDS | MACROS, "environments": ENVIRONMENTS},
    )
    for index, (tex, _) in enumerate(formulas):
        if len(tex) > MAX_LENGTH:
            trees[index] = f"it is longer than {MAX_LENGTH:,} characters"
    return [tree if isinstance(tree, str) else to_node(tree) for tree in trees]
