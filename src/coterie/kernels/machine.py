"""What kernels ask of the processor directly: to fetch ahead, and to pass word between threads."""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core.typing import signature as signature_of
from numba.extending import intrinsic

# With more nodes than this, arrays indexed by node outgrow a core's own cache.
NODES_IN_CACHE = 200_000

# Kernels call an intrinsic without its first parameter.
_intrinsic: Callable[[Any], Any] = intrinsic


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]])


@_intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Ask for ``array[index]`` ahead of its use. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        address = builder.bitcast(address, ir.IntType(8).as_pointer())
        int32 = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(hint, [address, int32(0), int32(3), int32(1)])  # read, keep close, data
        return context.get_dummy_value()

    return numba.void(array, index), generate


@_intrinsic
def either(typing_context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Choose between two values of one type without a branch, which would be mispredicted."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return if_false(numba.boolean, if_false, if_false), generate


@_intrinsic
def row_of(typing_context: Any, array: Any, index: Any) -> Any:
    """A table's row, or a flat array's entry as a tuple of one, over which a loop costs nothing."""
    is_flat = array.ndim == 1
    item = array.dtype if is_flat else array.copy(ndim=1)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        get_item = context.get_function(operator.getitem, signature_of(item, array, index))
        value = get_item(builder, arguments)
        return context.make_tuple(builder, signature.return_type, [value]) if is_flat else value

    return signature_of(numba.types.UniTuple(item, 1) if is_flat else item, array, index), generate


@_intrinsic
def peek(typing_context: Any, array: Any, index: Any) -> Any:
    """Read an int64 that another thread may `swap`, and with it all that it wrote before."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load_atomic(address, "acquire", 8)

    return numba.int64(array, numba.int64), generate


@_intrinsic
def swap(typing_context: Any, array: Any, index: Any, old: Any, new: Any) -> Any:
    """Replace an int64 if it still is ``old``, in one step, and say whether it was."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        outcome = builder.cmpxchg(address, arguments[2], arguments[3], "seq_cst")
        return builder.extract_value(outcome, 1)

    return numba.boolean(array, numba.int64, numba.int64, numba.int64), generate
