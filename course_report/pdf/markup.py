"""Markdown, HTML and LaTeX text as one kind of tree: HTML, with each formula in a <tex> element."""

import html
import re

from bs4 import BeautifulSoup, Tag

from .css import apply_style_sheets, style_of
from .gaps import NO_STILL
from .gfm import MARKDOWN
from .math.finding import NEW_PAGE, broken_display, mark_formulas, page_break, render_around_formulas

# HTML's parser writes names in lower case, so no notebook can hold these elements.
GAP, CAPTIONED, STATE = "Gap", "Captioned", "State"
COLAB_BUTTONS = {"colab-df-buttons", "colab-df-convert", "colab-df-quickchart", "colab-df-generate"}


def tree(source: str) -> Tag:
    """Parsed as a browser would, less what a browser would hide."""
    page = BeautifulSoup(f"<body>{source}", "html5lib")
    apply_style_sheets(page)
    for element in page.find_all():
        style = style_of(element)
        is_button = COLAB_BUTTONS.intersection(element.get_attribute_list("class"))
        if is_button or element.has_attr("hidden") or style.get("display") == "none":
            element.extract()
        elif style.get("visibility") == "hidden":
            element.clear()
    return page.body or Tag(name="body")


def holding(name: str, *contents: Tag | str, **attributes: str) -> Tag:
    """A tree of one element."""
    body, element = Tag(name="body"), Tag(name=name, attrs=attributes)
    element.extend(contents)
    body.append(element)
    return body


def from_html(source: str) -> Tag:
    return mark_formulas(tree(source))


def from_latex(source: str) -> Tag:
    """A lone formula, as sympy prints one, is set on a line of its own."""
    body = from_html(html.escape(source.strip()))
    if len(body.contents) == 1 and body.tex:
        body.tex["display"] = ""
    return body


def from_markdown(source: str) -> Tag:
    body = from_html(render_around_formulas(source, MARKDOWN.render))
    if text := broken_display(body):
        cause = "a formula is left as text, because of a blank line or an open brace in it"
        text.insert_before(*lost(cause, advice="").contents, " ")
    return body


def from_raw(source: str) -> Tag:
    body = Tag(name="body")
    for number, page in enumerate(re.split(rf"(?m)^ *{NEW_PAGE.pattern} *$", source)):
        if number:
            body.append(page_break())
        if page.strip():
            body.append(verbatim(page.strip("\n"), "output"))
    return body


def verbatim(text: str, kind: str, language: str = "") -> Tag:
    return holding("pre", text, **{"data-kind": kind, "data-language": language})


def lost(cause: str, advice: str = NO_STILL) -> Tag:
    return holding(GAP, cause, advice=advice)


def captioned(parts: list[Tag], name: str, caption: str) -> Tag:
    """One of our own figures or tables, which the PDF numbers. The caption is its first child."""
    words = from_markdown(caption)
    for paragraph in words("p", recursive=False):
        paragraph.unwrap()
    words.name = "figcaption"
    return holding(CAPTIONED, words, *parts, id=name)
