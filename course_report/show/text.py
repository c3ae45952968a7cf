"""Computed paragraphs and tables, in forms that both Jupyter and the PDF show."""

import inspect
import json
import re
from fractions import Fraction
from typing import Any

from IPython.display import publish_display_data

from ..protocol import KEY
from .captions import anchor, on_screen
from .markup import MATH
from .tables import forms_of, html_table
from .wording import fit_for_latex

OPENS_A_BLOCK = re.compile(r"([-*+]|\d+[.)]|#+) |```|\|")


def markdown(source: str, /, **metadata: Any) -> None:
    publish_display_data({"text/markdown": fit_for_latex(source)}, {KEY: metadata} if metadata else {})


def say(text: str, **metadata: Any) -> None:
    """Show Markdown, less the indentation that it has as a string in code."""
    markdown(inspect.cleandoc(text), **metadata)


def answer(text: str, **metadata: Any) -> None:
    """The same, set off so that a grader finds it at once."""
    # A formula goes on one line, or Jupyter would typeset the quotation's > signs with it.
    text = MATH.sub(lambda formula: re.sub(r"(?<!\n)\n(?!\n)", " ", formula[0]), inspect.cleandoc(text))
    gap = "\n\n" if OPENS_A_BLOCK.match(text) else " "
    markdown(f"> **Answer.**{gap}{text}".replace("\n", "\n> "), **metadata)


def table(rows: Any, name: str, caption: str, **options: Any) -> None:
    """Show a DataFrame with a caption. `[words](#name)` refers to it. The options are `html_table`'s."""
    page, caption = html_table(rows, **options), " ".join(caption.split())
    on_screen(f"{anchor(name)}**Table.** {caption}")
    publish_display_data(forms_of(page), {KEY: {"name": name, "caption": caption}})


def headline(sentence: str, **numbers: Any) -> None:
    """The notebook's result: a sentence for the report's first page, and numbers for results.json."""
    sentence = " ".join(sentence.split())
    values = json.loads(json.dumps(numbers, allow_nan=False, default=as_json))
    markdown(f"**In brief.** {sentence}", headline=sentence, results=values, screen_only=True)


def as_json(value: Any) -> Any:
    if isinstance(value, Fraction):
        return float(value)
    return value.to_dict() if hasattr(value, "to_dict") else value.tolist()
