"""What Jupyter shows for each output of a code cell, as an HTML tree."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from bs4 import Tag

from ..protocol import KEY
from .gaps import Gaps
from .images import data_uri
from .markup import captioned, from_html, from_latex, from_markdown, holding, lost, tree, verbatim
from .terminal import last_frame, without_private_paths
from .widgets import VIEW, Widgets

IMAGES = [
    "image/svg+xml",
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/webp",
    "image/bmp",
    "application/pdf",
]
SCRIPTS = ["application/javascript", "text/javascript"]
NOT_FOR_DISPLAY = re.compile(r"colaboratory\.intrinsic|(bokehjs|holoviews)_load|papermill|scrapbook")
ONLY_A_NAME = re.compile(r"\s*(<.*>|[\w.]+\((\.\.\.|\{.*\})\))?\s*", re.DOTALL)  # <Figure>, alt.Chart(...)
UNPRINTABLE = {"iframe", "video", "audio", "canvas", "embed", "object", "math"}
FIRST_FRAME = re.compile(r'frames\[0\] = "(data:image/[^"]+)"')  # of a matplotlib animation
USES_ITS_OUTPUT_AREA = re.compile(r"\belement(\.(append|prepend|inner|text|html|get\b)|\[0\])|\(element[,)]")
BY_SCRIPT = "a script draws this output, and a PDF cannot run it"


def picture(source: str, size: dict[str, Any]) -> Tag:
    sides = {side: str(size.get(side)) for side in ("width", "height")}
    return holding("center", Tag(name="img", attrs={"src": source, **sides}))


def is_blank(element: Tag) -> bool:
    return not element.get_text().strip() and not element.find(
        ["img", "svg", "hr", "table", "progress", "input", *UNPRINTABLE]
    )


def is_drawn_by_script(body: Tag) -> bool:
    """A script that draws comes with an empty element to draw in."""
    return bool(body.script and not body.table and any(map(is_blank, body(["div", "svg"], id=True))))


class Outputs:
    """Reads the outputs of one notebook. With `with_notes`, it keeps the headline and gathers `legends`."""

    def __init__(self, widget_models: dict[str, Any], gaps: Gaps, with_notes: bool) -> None:
        self.widgets, self.gaps, self.with_notes = Widgets(widget_models, self.trees), gaps, with_notes
        self.legends: list[str] = []

    def trees(self, outputs: list[Any]) -> Iterator[Tag]:
        for stream, group in groupby(outputs, key=lambda output: output.get("name")):
            if stream:
                if text := last_frame("".join("".join(output["text"]) for output in group)):
                    yield verbatim(without_private_paths(text) if stream == "stderr" else text, "output")
                continue
            for output in group:
                if output["output_type"] == "error":
                    lines = output["traceback"] or [f"{output['ename']}: {output['evalue']}"]
                    yield verbatim(without_private_paths(last_frame("\n".join(lines))), "error")
                else:
                    yield from self.rich(output["data"], output.get("metadata", {}))

    def rich(self, bundle: dict[str, Any], metadata: dict[str, Any]) -> Iterator[Tag]:
        ours = metadata.get(KEY, {})
        if self.with_notes and ours.get("legend") and ours["legend"] not in self.legends:
            self.legends.append(ours["legend"])
        if not self.with_notes if "headline" in ours else ours.get("screen_only"):
            return
        data: dict[str, Any] = {
            mime: value if mime.endswith("json") else "".join(value)
            for mime, value in bundle.items()
            if not NOT_FOR_DISPLAY.search(mime)
        }
        parts = list(self.best_form(data, metadata))
        if "caption" in ours:
            yield captioned(parts, ours.get("name", ""), ours["caption"])
        else:
            yield from parts

    def best_form(self, data: dict[str, Any], metadata: dict[str, Any]) -> Iterator[Tag]:
        """JupyterLab's order of preference, passing over the forms that need a browser."""
        image = next((mime for mime in IMAGES if mime in data), None)
        still = image and picture(data_uri(image, data[image]), metadata | metadata.get(image, {}))
        has_still = still or (KEY in metadata and data.keys() & {"text/html", "text/markdown"})
        text = last_frame(data.get("text/plain", ""))
        description = None if ONLY_A_NAME.fullmatch(text) else verbatim(text, "output")
        others = sorted(data.keys() - {"text/plain"})
        if VIEW in data and not has_still and self.widgets.model(data[VIEW]["model_id"]):
            yield from self.widgets.trees(data[VIEW]["model_id"])
        elif "text/html" in data:
            yield from self.web_page(data["text/html"], still or None, description, others)
        elif "text/markdown" in data:
            yield from_markdown(data["text/markdown"])
        elif "text/latex" in data:
            yield from_latex(data["text/latex"])
        elif still:
            yield still
        elif "application/json" in data:
            yield verbatim(json.dumps(data["application/json"], indent=2, ensure_ascii=False), "output")
        elif VIEW in data:  # its text is that of its first moment, such as a bar at 0%
            yield lost(
                "a widget was not saved with the notebook", "export with --execute, or save widget state"
            )
        elif others and set(others) <= set(SCRIPTS):
            script = data[others[0]]
            if USES_ITS_OUTPUT_AREA.search(script) and "mpl.figure" not in script:  # whose still comes next
                yield lost(BY_SCRIPT)
        elif others and not description:
            yield lost(f"a PDF cannot show an output of type {others[-1]}")
        elif text:
            if others:
                self.gaps.warn(f"an output of type {others[-1]} is printed as plain text")
            yield verbatim(text, "output")

    def web_page(self, source: str, still: Tag | None, text: Tag | None, types: list[str]) -> Iterator[Tag]:
        body = from_html(source)
        by_script = is_drawn_by_script(body) or (is_blank(body) and any("+json" in mime for mime in types))
        frame = FIRST_FRAME.search(source)
        if still and (by_script or frame or is_blank(body) or body.find(list(UNPRINTABLE))):
            yield still
        elif frame:
            self.gaps.warn("an animation is printed as its first frame")
            yield picture(frame[1].replace("\\\n", ""), {})
            yield tree("<center><small>The first frame of an animation.</small></center>")
        elif text and ("sk-text-repr-fallback" in source or (is_blank(body) and not by_script)):
            yield text  # scikit-learn's diagram makes sense only in a browser
        else:
            yield body
            if by_script:
                yield from [text] if text else []
                yield lost(BY_SCRIPT)
