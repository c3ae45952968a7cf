"""An HTML tree as Typst markup. Unknown elements keep their content, and text is only ever a literal."""

import re
from typing import Any
from urllib.parse import unquote

from bs4 import NavigableString, Tag

from .css import background_of, breaks_page, length, style_of
from .gaps import NO_STILL, Gaps, Unprintable
from .images import BADGE, Images, data_uri, is_on_the_web
from .keeping import answers_with_reasons, is_answer, leads_on
from .listings import listing
from .literals import colour, prose, string
from .markup import CAPTIONED, GAP, STATE
from .math.equations import Equations
from .outputs import UNPRINTABLE
from .tables import table
from .targets import HEADINGS, Targets

WRAPPERS = {
    **dict.fromkeys(["b", "strong", "dt", "summary"], "strong"),
    **dict.fromkeys(["i", "em", "cite", "var"], "emph"),
    **dict.fromkeys(["s", "del", "strike"], "strike"),
    **dict.fromkeys(["u", "ins"], "underline"),
    **{"sub": "sub", "sup": "super", "mark": "highlight", "small": "aside", "center": "align(center)"},
}
BLOCKS = {"body", "p", "div", "section", "article", "header", "footer", "details", "summary", "figure"}
BLOCKS |= {"dl", "dt", "dd", "li", "figcaption"}
UNSEEN = {"script", "style", "template", "title"}
LIST_NUMBERS = "1Aai1"  # by depth, as in JupyterLab
LONGEST_ADDRESS = 90
MOST_UNBROKEN_ROWS = 13


def linked(address: str, markup: str) -> str:
    return f"#link({string(address)})[{markup}]"


class Elements:
    """Converts the trees of one notebook."""

    def __init__(self, trees: list[Tag], key: str, number_prefix: str, images: Images, gaps: Gaps) -> None:
        self.targets, self.equations = Targets(key, number_prefix, trees), Equations(trees, number_prefix)
        self.kept_answers = answers_with_reasons(trees)
        self.images, self.gaps = images, gaps

    def convert(self, node: Any) -> str:
        if not isinstance(node, Tag):
            return prose(node) if type(node) is NavigableString else ""
        if node.name in UNSEEN:
            return ""
        if node.name == CAPTIONED:
            return self.captioned(node)
        markup = self.targets.anchors(node) + self.element(node)
        if node.name == "h1":  # no figure passes the next question
            markup = f"#place.flush(){markup}"
        if breaks_page(node, "before"):
            markup = f"#new-page(){markup}"
        if breaks_page(node, "after"):
            markup += "#new-page()"
        return f"\n\n{markup}\n\n" if node.name in BLOCKS else markup

    def captioned(self, node: Tag) -> str:
        caption, *parts = node.children
        number = str(node["number"])
        words = f"{string(number)}, [{self.content(caption)}]"  # type: ignore[arg-type]
        body = "".join(map(self.convert, parts))
        whole = f"captioned-{'table' if node.table else 'figure'}({words})[{body}]"
        markup = f"{self.targets.anchors(node)}#{whole}"
        if len(node("tr")) > MOST_UNBROKEN_ROWS:
            return markup
        return f"#exhibit({string(self.targets.key)}, {string(number)})[{markup}]"

    def content(self, node: Tag) -> str:
        markup, style = "".join(map(self.convert, node.children)), style_of(node)
        if fill := colour(style.get("color", str(node.get("color", "")))):
            markup = f"#text(fill: {fill})[{markup}]"
        if style.get("font-weight") in ("bold", "bolder", "600", "700", "800", "900"):
            markup = f"#strong[{markup}]"
        if style.get("font-style") == "italic":
            markup = f"#emph[{markup}]"
        if node.name not in ("td", "th"):
            if fill := background_of(node):
                shade = (
                    f"block(fill: {fill}, inset: 6pt)" if node.name in BLOCKS else f"highlight(fill: {fill})"
                )
                markup = f"#{shade}[{markup}]"
            if node.name in BLOCKS and (side := style.get("text-align", node.get("align"))) in (
                "center",
                "right",
            ):
                markup = f"#align({side})[{markup}]"
        return markup

    def element(self, node: Tag) -> str:
        match node.name:
            case "tex":
                if shorthands := self.equations.new_shorthands(node):
                    self.gaps.warn(f"KaTeX knows {shorthands}, but JupyterLab needs a \\newcommand")
                markup, problem = self.equations.typst(node)
                if not problem:
                    return markup
                self.gaps.report(problem)
                return f"#gap-here(){markup}"
            case name if name == GAP:
                return self.gaps.mark(node.get_text(), str(node["advice"]))
            case name if name == STATE:
                return f"#cell-state({string(str(node['number']))}, {string(node.get_text())})"
            case "pre":
                classes = " ".join(node.code.get_attribute_list("class")) if node.code else ""
                language = str(node.get("data-language") or classes.partition("language-")[2])
                return listing(node.get_text(), str(node.get("data-kind", "code")), language)
            case "code" | "tt" | "kbd" | "samp":
                return f"#raw({string(node.get_text())})"
            case "p" if node.find("small", class_="check"):
                return f"#block(breakable: false, width: 100%, below: 0.6em)[{self.content(node)}]"
            case "p" if node.img:  # a justified line before a wide image would be torn apart
                return f"#[#set par(justify: false)\n{self.content(node)}\n\n]"
            case "p" if leads_on(node):
                return f"#block(sticky: true, width: 100%, par[{self.content(node)}])"
            case "br":
                return "#linebreak()"
            case "hr":
                return "#rule()"
            case "img":
                return self.picture(str(node.get("src", "")).strip(), node)
            case "svg":
                node["xmlns"], node["xmlns:xlink"] = (
                    "http://www.w3.org/2000/svg",
                    "http://www.w3.org/1999/xlink",
                )
                return self.picture(data_uri("image/svg+xml", str(node)), node)
            case "progress":
                return self.progress(node)
            case "a" if node.has_attr("href"):
                return self.link(node)
            case "ul" | "ol":
                return self.items(node)
            case "table":
                titles = (
                    f"#table-title[{self.content(title)}]" for title in node("caption", recursive=False)
                )
                return "".join(titles) + table(node, self.content)
            case "blockquote" if is_answer(node):
                return f"#answer({str(id(node) in self.kept_answers).lower()})[{self.content(node)}]"
            case "blockquote":
                return f"#quotation[{self.content(node)}]"
            case "input":
                box = "☑" if node.has_attr("checked") else "☐"
                return prose(box if node.get("type") == "checkbox" else str(node.get("value", "")))
            case "small" if "check" in node.get_attribute_list("class"):
                return f"#check-note[{self.content(node)}]"
            case name if name in HEADINGS:
                anchors = self.targets.anchors(*node.find_all())  # the running head repeats what is inside
                return f"#so-far(){anchors}#heading(depth: {name[1]})[{self.content(node)}]"
            case name if name in WRAPPERS:
                return f"#{WRAPPERS[name]}[{self.content(node)}]"
            case name if name in UNPRINTABLE:
                return self.embedded(node)
        return self.content(node)

    def items(self, node: Tag) -> str:
        items: list[str] = []
        for child in node.children:
            markup = self.convert(child).strip()
            if child.name == "li" or (markup and not items):  # type: ignore[attr-defined]
                items.append(markup)
            elif markup:  # browsers accept a sublist outside its item
                items[-1] += markup
        start = str(node.get("start", ""))
        sign = node.get("type")
        if sign not in ("1", "a", "A", "i", "I"):
            sign = LIST_NUMBERS[min(len(node.find_parents("ol")), len(LIST_NUMBERS) - 1)]
        numbers = f'numbering: "{sign}.", start: {int(start) if start.isdecimal() and len(start) < 10 else 1}'
        opening = "list(" if node.name == "ul" else f"enum({numbers}, "
        return f"#{opening}{''.join(f'[{item}], ' for item in items)})"

    def link(self, node: Tag) -> str:
        address = str(node["href"]).strip()
        if is_on_the_web(address) or address.startswith("mailto:"):
            return linked(address, self.content(node))
        if not address.startswith("#") or address in ("#", "#top"):
            return self.content(node)
        name = unquote(address[1:])
        if not (target := self.targets.find(name)):
            return f"{self.content(node)} {self.gaps.mark(f'nothing is named #{name}')}"
        words = prose(str(target["number"])) if target.name == CAPTIONED else self.content(node)
        return f"#link-to({self.targets.label(name)})[{words}]"

    def progress(self, node: Tag) -> str:
        try:
            share = float(str(node.get("value", "0"))) / float(str(node.get("max", "1")))
        except (ValueError, ZeroDivisionError):
            share = 0
        return f"#progress-bar({min(share, 1) if share > 0 else 0:.0%})"

    def web_address(self, words: str, address: str, node: Tag) -> str:
        """What stands for content on the web. The address is spelled out, for readers on paper."""
        shown = address if len(address) <= LONGEST_ADDRESS else f"{address[:LONGEST_ADDRESS]}…"
        markup = f"#gap[{prose(f'{words}: {shown}')}]"
        return markup if node.find_parent("a", href=True) else linked(address, markup)

    def embedded(self, node: Tag) -> str:
        if node.has_attr("poster"):
            return self.picture(str(node["poster"]), node)
        cause = f"a PDF cannot show <{node.name}>"
        address = str((node.source or node).get("src", node.get("data", "")))
        if is_on_the_web(address):
            self.gaps.report(cause, NO_STILL)
            return self.web_address(node.name, address, node)
        return self.gaps.mark(cause, NO_STILL) + (self.content(node) if node.name == "math" else "")

    def picture(self, source: str, node: Tag) -> str:
        words = str(node.get("alt", "")).strip()
        if BADGE.match(source):
            self.gaps.warn(f"the badge {words or source} is left out")
            return ""
        if is_on_the_web(source):
            self.gaps.report(
                f"the image {source} is on the web", "save it beside the notebook and link to that"
            )
            return self.web_address(words or "image", source, node)
        try:
            name = self.images.add(source)
        except Unprintable as cause:
            return self.gaps.mark(str(cause)) + ("" if re.search(r"[/\\]", words) else prose(f" {words}"))
        width, height = (length(style_of(node).get(side, node.get(side))) for side in ("width", "height"))
        return f'#picture("{name}", {width}, {"auto" if "%" in height else height})'
