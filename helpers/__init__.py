"""The algorithms, data and display tools behind the notebooks. Each name is imported on first use."""

import importlib
import sys
from pathlib import Path

import lazy_loader

from course_report.editing import copies

_folder = Path(__file__).resolve().parent
if copies.gives_way(_folder):  # this is the installed package, and the project has its own
    del sys.modules[__name__]
    importlib.import_module(__name__)
else:
    copies.begin_using(_folder)
    # The names are listed in __init__.pyi, where editors and mypy read them too.
    __getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
