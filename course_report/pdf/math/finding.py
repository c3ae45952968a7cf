"""Finding formulas in JupyterLab's two steps: hide them from Markdown, then look for them in the HTML.

The first follows rendermime's latex.ts, and the second MathJax's FindTeX.
"""

import html
import re
import secrets
from collections.abc import Callable, Iterator
from itertools import groupby

from bs4 import Comment, NavigableString, Tag
from bs4.element import PageElement

FENCED_CODE = re.compile(r"^(`{3,}+|~{3,}+)[^`\n]*\n.*?^\1`*$", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"(?:^|[^\\`])(`++)[^\n]*?[^`\n]\1(?!`)", re.MULTILINE)
MARKDOWN_SIGN = re.compile(
    r"\$\$?|\\(?:begin|end)\{[a-z]*\*?\}|\\[{}$]|[{}]|\n\s*|\\\\[()[\]]", re.IGNORECASE
)
MARKDOWN_CLOSERS = {"$": "$", "$$": "$$", r"\\(": r"\\)", r"\\[": r"\\]"}

# Students write these for nbconvert's LaTeX route, bare or between dollars.
NEW_PAGE = re.compile(r"\\(?:newpage|pagebreak|clearpage|cleardoublepage)\b(?:\{\}|\[\d\])?")
OPENER = re.compile(
    r"""\$\$? | \\[([] | \\begin\s*\{(?P<environment>[^{}]*)\}
    | \\(?P<escaped>[\\$]) | (?P<reference>\\(?:eq)?ref\s*\{[^{}]*\}) | """
    + f"(?P<page>{NEW_PAGE.pattern})",
    re.VERBOSE,
)
CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
DISPLAY_ENDS = re.compile(r"\$\$|\\[][]|\\(?:begin|end)\{[a-zA-Z]+\*?\}")
SKIPPED = ["script", "noscript", "style", "textarea", "pre", "code", "math", "select", "svg", "tex"]


def markdown_spans(source: str) -> Iterator[tuple[int, int]]:
    """Where formulas and escaped dollars stand. A formula's braces balance, and a blank line ends it."""
    for code in (FENCED_CODE, CODE_SPAN):
        source = code.sub(lambda found: found[0].replace("$", "?"), source)
    signs = list(MARKDOWN_SIGN.finditer(source))
    at = 0
    while at < len(signs):
        opener = signs[at]
        closer = MARKDOWN_CLOSERS.get(opener[0])
        if opener[0].startswith(r"\begin"):
            closer = opener[0].replace("begin", "end", 1)
        if closer:
            at, closed = markdown_end(signs, at, closer)
            if closed:
                yield opener.start(), signs[at].end()
        elif opener[0] == r"\$" and not source.endswith("\\", 0, opener.start()):
            yield opener.span()
        at += 1


def markdown_end(signs: list[re.Match], start: int, closer: str) -> tuple[int, bool]:
    """The sign at which the search stops, and whether it closes the formula."""
    depth, inside_braces, at = 0, None, start
    for at in range(start + 1, len(signs)):
        sign = signs[at][0]
        if sign == closer and not depth:
            return at, True
        if sign == closer:
            inside_braces = at
        elif sign.count("\n") > 1:
            break
        depth = max(0, depth + (sign == "{") - (sign == "}"))
    return (at, False) if inside_braces is None else (inside_braces, True)


def render_around_formulas(source: str, render: Callable[[str], str]) -> str:
    """HTML in which the formulas stand as typed, because Markdown never saw their * _ | and \\."""
    source = re.sub(r"\r\n?", "\n", source)
    key = f"0x{secrets.token_hex(8)}x"  # after a <, a letter would start a tag
    formulas: list[str] = []
    parts, position = [], 0
    for start, end in markdown_spans(source):
        formula = source[start:end]
        if formula.startswith("\\\\"):
            formula = formula[1:-3] + formula[-2:]
        if "\n" in formula and re.match(" *>", source[source.rfind("\n", 0, start) + 1 : start]):
            formula = re.sub(r"\n[ >]+", "\n", formula)  # a quotation's margin
        parts += [source[position:start], f"{key}{len(formulas)}x"]
        formulas.append(html.escape(formula))
        position = end
    rendered = render("".join(parts) + source[position:])
    return re.sub(rf"{key}(\d+)x", lambda found: formulas[int(found[1])], rendered)


def group_ends(text: str) -> dict[int, int]:
    """For each { that is closed, where its group ends."""
    ends, opened = {}, []
    for sign in re.finditer(r"\\.|[{}]", text):
        if sign[0] == "{":
            opened.append(sign.start())
        elif sign[0] == "}" and opened:
            ends[opened.pop()] = sign.end()
    return ends


def find_closer(text: str, position: int, closer: str, groups: dict[int, int]) -> re.Match | None:
    """The first match of the pattern `closer` that is neither escaped nor within braces."""
    signs = re.compile(rf"(?P<closer>{closer})|\\.|\{{")
    while (sign := signs.search(text, position)) and not sign["closer"]:
        position = groups.get(sign.start(), len(text)) if sign[0] == "{" else sign.end()
    return sign


def formulas_in(text: str) -> Iterator[tuple[int, int, PageElement]]:
    """Each formula's or escape's start and end, and what takes its place."""
    position, groups, exhausted = 0, group_ends(text), set()
    while opener := OPENER.search(text, position):
        position = opener.end()
        if opener["escaped"]:
            yield opener.start(), position, NavigableString(opener["escaped"])
            continue
        if opener["reference"] or opener["page"]:
            yield opener.start(), position, tex_element(opener[0], display=False)
            continue
        name = opener["environment"]
        pattern = re.escape(CLOSERS[opener[0]]) if name is None else rf"\\end\s*\{{{re.escape(name)}\}}"
        if pattern in exhausted or not re.compile(pattern).search(text, position):
            exhausted.add(pattern)  # or each of many openers would search all the rest
        elif closer := find_closer(text, position, pattern, groups):
            tex = text[position : closer.start()] if name is None else text[opener.start() : closer.end()]
            position = closer.end()
            yield opener.start(), position, tex_element(tex, display=opener[0] not in ("$", r"\("))


def page_break() -> Tag:
    return Tag(name="div", attrs={"style": "break-after: page"})


def tex_element(tex: str, display: bool) -> Tag:
    if NEW_PAGE.fullmatch(tex.strip()):
        return page_break()
    element = Tag(name="tex", attrs={"display": ""} if display else {})
    element.append(tex)
    return element


def text_of(node: PageElement) -> str | None:
    """What the node adds to a run of text, or None if it ends the run."""
    if isinstance(node, Tag):
        return {"br": "\n", "wbr": ""}.get(node.name)
    return "" if isinstance(node, Comment) else str(node)


def marked(run: list[PageElement]) -> Iterator[PageElement]:
    """Neighbouring text and line breaks, with formulas in place of their source."""
    texts = [text_of(node) or "" for node in run]
    found = formulas_in("".join(texts))
    formula = next(found, None)
    start = done = 0
    for node, text in zip(run, texts, strict=True):
        end = start + len(text)
        if type(node) is NavigableString:
            while formula and formula[0] < end:
                yield from (NavigableString(text[max(done - start, 0) : formula[0] - start]), formula[2])
                done, formula = formula[1], next(found, None)
            yield NavigableString(text[max(done - start, 0) :])
        elif start >= done:
            yield node
        start = end


def mark_formulas(body: Tag) -> Tag:
    """Put each formula of the tree in a <tex> or <tex display> element."""
    for parent in {id(text.parent): text.parent for text in body(string=OPENER)}.values():
        if parent is None or is_skipped(parent):
            continue
        children: list[PageElement] = []
        for is_text, nodes in groupby(parent.contents, key=lambda node: text_of(node) is not None):
            run = list(nodes)
            children += marked(run) if is_text else run
        parent.clear()
        parent.extend([child for child in children if child != ""])
    return body


def is_skipped(element: Tag) -> bool:
    return any(
        tag.name in SKIPPED or "mathjax_ignore" in tag.get_attribute_list("class")
        for tag in [element, *element.parents]
    )


def broken_display(body: Tag) -> NavigableString | None:
    """In a marked tree, the first text with a displayed formula whose two ends were not matched."""
    texts = [
        text
        for text in body(string=DISPLAY_ENDS)
        if type(text) is NavigableString and not text.find_parent("table")  # where $$ is a price
    ]
    prose = [text for text in texts if text.parent and not is_skipped(text.parent)]
    indented = [text for text in texts if text.find_parent("pre")]  # as its second half may be
    ends = DISPLAY_ENDS.findall(" ".join(prose + indented))
    return prose[0] if prose and len(ends) > 1 else None
