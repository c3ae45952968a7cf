"""A Jupyter server extension. The server's export address allows no hyphen in a format, so we add ours."""

from typing import Any

from jupyter_server.base.handlers import path_regex
from jupyter_server.nbconvert.handlers import NbconvertFileHandler
from jupyter_server.utils import url_path_join


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    address = url_path_join(server.base_url, f"nbconvert/(?P<format>typst-pdf){path_regex}")
    server.web_app.add_handlers(".*$", [(address, NbconvertFileHandler)])
