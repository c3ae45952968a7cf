"""A hint to the processor, for compiled loops that visit rows in a shuffled order. It changes no result."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def emit_hints(_typing: Any, row: Any) -> Any:
    """Start fetching the first eight cache lines of `row`. The hardware then follows on by itself."""

    def code(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        start = builder.bitcast(
            context.make_array(row)(context, builder, arguments[0]).data, ir.IntType(8).as_pointer()
        )
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read; keep close; data, not code
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (start, *flags)])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [start.type], kind)
        for offset in range(0, 512, 64):  # LLVM defines a hint past the array's end as harmless
            builder.call(hint, [builder.gep(start, [ir.IntType(32)(offset)]), *flags])

    return types.void(row), code


prefetch: Any = intrinsic(emit_hints)  # called as prefetch(row)
