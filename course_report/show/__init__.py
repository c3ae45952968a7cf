"""What a notebook shows: sentences, tables, figures, checked derivations and sliders."""

import sys

import lazy_loader

# The names are listed in __init__.pyi, where editors and mypy read them too.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
    from ..editing.reloading import watcher
    from .magics import Prose

    shell.register_magics(Prose)
    watcher.start()
if "matplotlib" in sys.modules:  # set the style now, so that pyplot's first figure looks like its second
    from . import figures as figures
