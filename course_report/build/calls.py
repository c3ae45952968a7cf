"""Inside a kernel: which functions of the user's modules ran. Nothing is wrapped, traced or slowed."""

import ctypes
import dis
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_ATTR", "LOAD_METHOD"}
TOOL = 4  # one of the two sys.monitoring ids that have no set use
# Python 3.11 has no sys.monitoring, but counts a function's first calls in its code object's co_warmup,
# which follows the size, three pointers and an int (Include/cpython/code.h).
WARMUP_OFFSET = object.__basicsize__ + 4 * ctypes.sizeof(ctypes.c_void_p) + ctypes.sizeof(ctypes.c_int)
NEVER_CALLED = -8


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def wrapped_function(value: Any) -> FunctionType | None:
    """The Python function in a compiler's wrapper, such as numba's. Runs none of the value's code."""
    if isinstance(value, FunctionType):
        return None
    try:
        inner = object.__getattribute__(value, "__dict__").get("__wrapped__")
    except (AttributeError, TypeError):
        return None
    return inner if isinstance(inner, FunctionType) else None


def named_by(code: CodeType, scope: dict[str, Any]) -> list[Any]:
    """The global values that `code` names, directly or as attributes of modules."""
    names = {step.argval for step in dis.get_instructions(code) if step.opname in LOADS}
    values, scopes = [], [scope]
    for scope in scopes:
        for value in (scope[name] for name in names if name in scope):
            values.append(value)
            if type(value) is ModuleType and not any(vars(value) is seen for seen in scopes):
                scopes.append(vars(value))
    return values


class Calls:
    """Reports each function as "file:qualified name". A compiled one counts once a running one names it."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self.report = report
        self.files: dict[str, str] = {}  # the full path for each co_filename
        self.waiting: dict[int, CodeType] = {}  # by id, since code objects of different files can be equal
        self.started: set[int] = set()
        if sys.version_info >= (3, 12):
            if sys.monitoring.get_tool(TOOL) is None:
                sys.monitoring.use_tool_id(TOOL, "course-report")
            sys.monitoring.register_callback(TOOL, sys.monitoring.events.PY_START, self.on_start)

    def on_start(self, code: CodeType, offset: int) -> Any:
        self.started.add(id(code))
        return sys.monitoring.DISABLE  # type: ignore[attr-defined, unused-ignore]

    def has_run(self, code: CodeType) -> bool:
        if sys.version_info >= (3, 12):
            return id(code) in self.started
        return ctypes.c_short.from_address(id(code) + WARMUP_OFFSET).value != NEVER_CALLED

    def watch(self, module: CodeType, path: str) -> None:
        self.files[module.co_filename] = path
        for code in nested(module):
            self.waiting[id(code)] = code
            if sys.version_info >= (3, 12):
                sys.monitoring.set_local_events(TOOL, code, sys.monitoring.events.PY_START)

    def collect(self, notebook_scope: dict[str, Any]) -> None:
        """Call after each cell."""
        modules = [vars(module) for module in list(sys.modules.values()) if type(module) is ModuleType]
        scopes = {scope.get("__file__"): scope for scope in modules}
        ran = [(code, False) for code in list(self.waiting.values()) if self.has_run(code)]
        for code, is_compiled in ran:
            if self.waiting.pop(id(code), None) is None:
                continue
            self.started.discard(id(code))
            self.report(f"{self.files[code.co_filename]}:{code.co_qualname}")
            if code.co_name == "<module>" and code.co_filename in scopes:
                continue  # to import is not to use
            for value in named_by(code, scopes.get(code.co_filename, notebook_scope)):
                function = value if is_compiled and type(value) is FunctionType else wrapped_function(value)
                if function:
                    ran += [(inner, True) for inner in nested(function.__code__)]
