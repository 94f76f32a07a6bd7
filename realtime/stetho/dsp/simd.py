"""A vector of 16 floats for Numba kernels.

LLVM lowers it to one AVX-512 register, two AVX2 ones or four NEON ones. Loads and stores honour
NUMBA_BOUNDSCHECK. The functions here can only be called from compiled code.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("float32x16")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_VECTOR = _VectorType()


def _address(context: Any, builder: Any, signature: Any, args: Any, width: int) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    if config.BOUNDSCHECK:
        for edge in (index, builder.add(index, index.type(width - 1))):
            cgutils.do_boundscheck(context, builder, edge, array.nitems)
    return builder.gep(array.data, [index])


def _vector_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.bitcast(_address(context, builder, signature, args, LANES), _FLOATS.as_pointer())


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _INTS(order))


def _fill(builder: Any, scalar: Any) -> Any:
    return _shuffle(builder, builder.insert_element(_FLOATS(None), scalar, ir.IntType(32)(0)), [0] * LANES)


def _multiply_add(builder: Any, *args: Any) -> Any:
    # fmuladd fuses only where the CPU can; llvm.fma would be emulated slowly on the rest.
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.fmuladd.v16f32"), args)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """array[index : index + 16]"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_vector_address(context, builder, signature, args), align=4)

    return _VECTOR(array, index), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """array[index : index + 16] = vector"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _vector_address(context, builder, signature, args), align=4)

    return types.void(array, index, vector), emit


@intrinsic
def spread(_: Any, array: Any, index: Any) -> Any:
    """array[index] in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _fill(builder, builder.load(_address(context, builder, signature, args, 1)))

    return _VECTOR(array, index), emit


@intrinsic
def zeros(_: Any) -> Any:
    return _VECTOR(), lambda *_: _FLOATS([0.0] * LANES)


@intrinsic
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    return _VECTOR(left, right, addend), lambda _c, builder, _s, args: _multiply_add(builder, *args)


@intrinsic
def mirror(_: Any, vector: Any) -> Any:
    """Lane k takes the value of lane -k."""
    order = [-lane % LANES for lane in range(LANES)]
    return _VECTOR(vector), lambda _c, builder, _s, args: _shuffle(builder, args[0], order)


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, in a fixed order."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        sums = args[0]
        for distance in (8, 4, 2, 1):
            sums = builder.fadd(sums, _shuffle(builder, sums, [lane ^ distance for lane in range(LANES)]))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(vector), emit


@intrinsic
def decibels(_: Any, power: Any, floor: Any) -> Any:
    """10 log10(max(power, floor)), for a floor that is a normal positive float."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        def each(value: float) -> Any:
            return (_INTS if isinstance(value, int) else _FLOATS)([value] * LANES)

        # Split into 2**exponent * m with m around 1, then ln m = 2 atanh((m - 1) / (m + 1)).
        bits = builder.bitcast(builder.select(builder.fcmp_ordered(">", *args), *args), _INTS)
        exponent = builder.ashr(builder.sub(bits, each(0x3F3504F3)), each(23))
        m = builder.bitcast(builder.sub(bits, builder.shl(exponent, each(23))), _FLOATS)
        ratio = builder.fdiv(builder.fsub(m, each(1.0)), builder.fadd(m, each(1.0)))
        square, series = builder.fmul(ratio, ratio), each(0.0)
        for odd in (7, 5, 3, 1):
            series = _multiply_add(builder, series, square, each(8.685889638065037 / odd))
        octaves_db = builder.fmul(builder.sitofp(exponent, _FLOATS), each(3.010299956639812))
        return _multiply_add(builder, series, ratio, octaves_db)

    return _VECTOR(power, floor), emit


def _define(python_operator: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_, left, right):  # type: ignore[no-untyped-def]
        return _VECTOR(left, right), lambda _c, builder, _s, args: getattr(builder, instruction)(*args)

    @overload(python_operator, jit_options={"forceinline": True})
    def select(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if left == right == _VECTOR else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
