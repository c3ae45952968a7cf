"""Import a package's names on first use, so that a proof notebook or --help doesn't pay for numba."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def lazy_names(package: str, modules: dict[str, list[str]]) -> tuple[dict[str, str], Callable[[str], Any]]:
    """The module of each name, and the `__getattr__` for `package`."""
    module_of = {name: f"{package}.{module}" for module, names in modules.items() for name in names}

    def find(name: str) -> Any:
        if name not in module_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(module_of[name]), name)

    return module_of, find
