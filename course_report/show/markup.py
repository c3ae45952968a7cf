"""Telling Markdown from text. A string is shown as it is unless it says that it is Markdown."""

import html
import re

from ..protocol import plain as escaped

# As in Jupyter, a lone $ does not reach into the next paragraph.
MATH = re.compile(
    r"(?<!\\)(\$\$.+?\$\$|\$(?:(?!\n\s*\n).)+?(?<!\\)\$|\\begin\{([\w*]+)\}.*?\\end\{\2\})", re.DOTALL
)
CODE = r"(?<![`\\])(?P<fence>`+)(?!`)(?P<code>.+?)(?<!`)(?P=fence)(?!`)"
STAND_IN = "\ue000"  # holds a formula's place while Markdown is read


class Markdown(str):
    """A string whose Markdown and TeX are meant."""


def md(source: str) -> Markdown:
    return Markdown(source)


def plain(text: object) -> Markdown:
    """Markdown that shows `text` as it is."""
    return Markdown(escaped(text))


def hidden_from_mathjax(page: str) -> str:
    """MathJax never reads a delimiter across an element's edge."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", page)


def as_html(text: str) -> str:
    if not isinstance(text, Markdown):
        return hidden_from_mathjax(html.escape(text)).replace("\n", "<br>")
    from markdown_it import MarkdownIt

    formulas = (html.escape(found[0]) for found in MATH.finditer(text))
    page = hidden_from_mathjax(MarkdownIt().renderInline(MATH.sub(STAND_IN, text)))
    return re.sub(STAND_IN, lambda _: next(formulas, STAND_IN), page)
