"""How inner loops are compiled: cached on disk, so that only the first run waits, and without the GIL."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

kernel = njit(cache=True, nogil=True)

borrowing_kernel = njit(cache=True, nogil=True, _nrt=False)  # type: ignore[call-overload]
"""For a kernel that allocates nothing. It counts no references, which cost two atomic operations per array and call.

Large arrays are better made by NumPy anyway, which asks for huge pages.
"""


def _prefetch(_typing_context: Any, array: Any, index: Any) -> tuple[Any, Callable]:
    def generate(context: Any, builder: ir.IRBuilder, _signature: Any, arguments: list[ir.Value]) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        number = ir.IntType(32)
        declaration = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        # The numbers say: for reading, into every level of the cache, as data.
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], declaration),
            [address, number(0), number(3), number(1)],
        )

    return types.void(array, index), generate


prefetch: Any = intrinsic(_prefetch)
"""In a kernel, `prefetch(array, index)` starts to load an element into the cache. Any index is safe."""
