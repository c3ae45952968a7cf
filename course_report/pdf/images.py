"""Reading a notebook's images, in forms that Typst takes. Nothing is fetched."""

import base64
import hashlib
import io
import re
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote, unquote_to_bytes

from .gaps import Unprintable
from .svg import with_plain_labels

SIGNATURES = {b"\x89PNG": "png", b"GIF8": "gif", b"%PDF": "pdf"}
OTHER_FORMATS = ["JPEG", "BMP", "WEBP", "TIFF", "ICO"]  # not all of Pillow's: for EPS it runs Ghostscript
# The picture on a button such as "Open in Colab", which means nothing on paper.
BADGE = re.compile(r"https?://(img\.shields\.io/|\S*(badge|open-in-|launch-in-|studiolab)[^/]*\.svg\b)")


def is_on_the_web(source: str) -> bool:
    return source.lower().startswith(("http:", "https:", "ftp:", "//"))


def data_uri(mime: str, content: str) -> str:
    is_text = content.lstrip().startswith("<")
    return f"data:{mime};base64,{base64.b64encode(content.encode()).decode() if is_text else content}"


def decoded(uri: str) -> bytes:
    header, _, content = uri.partition(",")
    data = unquote_to_bytes(content)
    return base64.b64decode(data + b"==") if header.endswith(";base64") else data


def for_typst(content: bytes) -> tuple[bytes, str]:
    """The image, and its file's extension."""
    if extension := SIGNATURES.get(content[:4]):
        return content, extension
    if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        content = content.strip()
        return with_plain_labels(content) if b"foreignObject" in content else content, "svg"
    from PIL import Image, ImageOps  # slow to import, and most notebooks hold only PNG and SVG

    try:
        image = Image.open(io.BytesIO(content), formats=OTHER_FORMATS)
    except Image.DecompressionBombError as error:
        raise ValueError(error) from None
    if image.format in ("JPEG", "MPO") and image.mode != "CMYK":
        return content, "jpg"
    converted = io.BytesIO()
    upright = ImageOps.exif_transpose(image).convert("RGBA" if image.has_transparency_data else "RGB")
    upright.save(converted, "PNG", compress_level=1, icc_profile=None)
    return converted.getvalue(), "png"


class Images:
    """The images of one notebook."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.attachments: dict[str, dict[str, str]] = {}  # of the cell being read
        self.files: dict[str, bytes] = {}  # by the names that the Typst source uses
        self.paths: set[Path] = set()

    def add(self, source: str) -> str:
        """The name in `files` of the image at an address."""
        try:
            content, extension = for_typst(self.read(source))
        except (OSError, ValueError, SyntaxError):
            raise Unprintable(f"{self.describe(source)} cannot be read") from None
        name = f"{hashlib.sha256(content).hexdigest()[:24]}.{extension}"
        self.files[name] = content
        return name

    def read(self, source: str) -> bytes:
        if source.startswith("data:"):
            return decoded(source)
        if source.startswith("attachment:"):
            name = source.removeprefix("attachment:")
            if pasted := self.attachments.get(name) or self.attachments.get(unquote(name)):
                return decoded(data_uri(*next(iter(pasted.items()))))
        elif source:
            path = self.folder / unquote(re.split("[?#]", source)[0])
            self.paths.add(path)
            if path.is_file():
                return path.read_bytes()
        raise Unprintable(f"{self.describe(source)} is missing")

    def describe(self, source: str) -> str:
        if not source or source.startswith("data:"):
            return "an image"
        address = unquote(source).removeprefix("attachment:")
        is_private = address.startswith(("/", "\\", "~", "..")) or ":" in address
        return f"the image {PureWindowsPath(address).name if is_private else address}"
