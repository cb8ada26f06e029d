"""Vectors of 64 integers, and the few machine operations that Numba does not expose.

Each primitive is defined by its NumPy body and lowered to generic LLVM vector code, which LLVM fits to
whatever registers the machine has. Lanes add, subtract, shift and combine bits with Python's operators.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

from .arrays import LANES, LINE
from .compiler import primitive

Lanes = Any
_BITS = np.arange(LANES, dtype=np.uint64)
_WORD = ir.IntType(64)
_MASK = ir.VectorType(ir.IntType(1), LANES)


class LanesType(types.Type):
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"Lanes({item})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, _vector(lanes.item.bitwidth))


def _vector(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), LANES)


def _emit(signature: Any, build: Callable[..., Any]) -> Any:
    """An intrinsic whose code is `build(builder, *arguments)`, with arrays passed as data pointers."""

    def generate(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        arguments = [
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(sig.args, values)
        ]
        result = build(builder, *arguments)
        return context.get_dummy_value() if sig.return_type == types.void else result

    return signature, generate


def _address(builder: Any, data: Any, start: Any, bits: int) -> Any:
    return builder.bitcast(builder.gep(data, [start]), _vector(bits).as_pointer())


def _lower_load(_: Any, array: Any, start: Any) -> Any:
    bits = array.dtype.bitwidth
    signature = LanesType(array.dtype)(array, types.int64)
    return _emit(signature, lambda b, data, at: b.load(_address(b, data, at, bits), align=1))


@primitive(_lower_load)
def load(array: Any, start: int) -> Lanes:
    """The 64 items from `start` on."""
    return array[start : start + LANES].copy()


def _lower_store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    bits = array.dtype.bitwidth
    signature = types.void(array, types.int64, lanes)
    return _emit(signature, lambda b, data, at, v: b.store(v, _address(b, data, at, bits), align=1))


@primitive(_lower_store)
def store(array: Any, start: int, lanes: Lanes) -> None:
    array[start : start + LANES] = lanes


def _lower_transpose(_: Any, source: Any, start: Any, step: Any, target: Any, place: Any, spacing: Any) -> Any:
    def line(b: Any, data: Any, first: Any, apart: Any, i: int) -> Any:
        return b.bitcast(b.gep(data, [b.add(first, b.mul(apart, _WORD(i)))]), ir.VectorType(_WORD, LINE).as_pointer())

    def build(b: Any, data: Any, first: Any, apart: Any, out: Any, out_first: Any, out_apart: Any) -> None:
        rows = [b.load(line(b, data, first, apart, i), align=8) for i in range(LINE)]
        for distance in (4, 2, 1):  # swap ever smaller corners
            places = [j + LINE - distance if j & distance else j for j in range(LINE)]
            masks = [ir.VectorType(ir.IntType(32), LINE)([j + by for j in places]) for by in (0, distance)]
            for i in (i for i in range(LINE) if not i & distance):
                rows[i], rows[i + distance] = [b.shuffle_vector(rows[i], rows[i + distance], mask) for mask in masks]
        for i, row in enumerate(rows):
            b.store(row, line(b, out, out_first, out_apart, i), align=8)

    return _emit(types.void(source, types.int64, types.int64, target, types.int64, types.int64), build)


@primitive(_lower_transpose)
def transpose(source: Any, start: int, step: int, target: Any, place: int, spacing: int) -> None:
    """Copy the 8 × 8 square of 64-bit items whose rows lie `step` apart from `start` on, as columns, to rows
    `spacing` apart from `place` on. Both arrays are contiguous, and seen as flat.
    """
    lanes = np.arange(LINE)
    target.reshape(-1)[place + spacing * lanes[:, None] + lanes] = source.reshape(-1)[
        start + step * lanes + lanes[:, None]
    ]


def _broadcast(builder: Any, vector: Any, item: Any) -> Any:
    first = builder.insert_element(vector(None), item, _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def _lower_splat(_: Any, value: Any) -> Any:
    return _emit(LanesType(value)(value), lambda b, item: _broadcast(b, _vector(value.bitwidth), item))


@primitive(_lower_splat)
def splat(value: Any) -> Lanes:
    """`value`, a NumPy integer, in every lane."""
    return np.full(LANES, value)


def _lower_flags(_: Any, word: Any) -> Any:
    return _emit(LanesType(types.int8)(types.uint64), lambda b, bits: b.sext(b.bitcast(bits, _MASK), _vector(8)))


@primitive(_lower_flags)
def flags(word: Any) -> Lanes:
    """int8 lanes: −1 where the lane's bit of `word` is set, otherwise 0."""
    return -(np.asarray(word).astype(np.uint64) >> _BITS & np.uint64(1)).astype(np.int8)


def _lower_widen(_: Any, lanes: Any) -> Any:
    return _emit(LanesType(types.int32)(lanes), lambda b, v: b.sext(v, _vector(32)))


@primitive(_lower_widen)
def widen(lanes: Lanes) -> Lanes:
    return lanes.astype(np.int32)


def _lower_choice(comparison: str) -> Any:
    def lower(_: Any, left: Any, right: Any) -> Any:
        return _emit(left(left, left), lambda b, p, q: b.select(b.icmp_signed(comparison, p, q), p, q))

    return lower


@primitive(_lower_choice(">"))
def maximum(left: Lanes, right: Lanes) -> Lanes:
    return np.maximum(left, right)


@primitive(_lower_choice("<"))
def minimum(left: Lanes, right: Lanes) -> Lanes:
    return np.minimum(left, right)


def _lower_compare(_: Any, values: Any, start: Any, relation: Any, limit: Any) -> Any:
    if not isinstance(relation, types.Literal):
        return None
    real, bits = values.dtype == types.float64, getattr(values.dtype, "bitwidth", 8)
    width = 512 // bits  # any wider, and AVX2 spends longer narrowing the results than comparing
    kind = ir.VectorType(ir.DoubleType() if real else ir.IntType(bits), width)

    def build(b: Any, data: Any, at: Any, _: Any, item: Any) -> Any:
        item = item if real else b.zext(item, kind.element)  # a flag is one bit, but a byte in memory
        test, limits, word = b.fcmp_ordered if real else b.icmp_signed, _broadcast(b, kind, item), _WORD(0)
        for lane in map(_WORD, range(0, LANES, width)):
            loaded = b.load(b.bitcast(b.gep(data, [b.add(at, lane)]), kind.as_pointer()), align=1)
            holds = b.bitcast(test(relation.literal_value, loaded, limits), ir.IntType(width))
            word = b.or_(word, b.shl(b.zext(holds, _WORD), lane))
        return word

    return _emit(types.int64(values, types.int64, relation, values.dtype), build)


@primitive(_lower_compare)
def compare(values: Any, start: int, relation: str, limit: Any) -> Any:
    """A word with a bit for each of 64 floats, signed integers or flags from `start` on: `value relation limit`."""
    holds = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge}[relation]
    return np.packbits(holds(values[start : start + LANES], limit), bitorder="little").view("<i8")[0]


def _lower_count_bits(_: Any, word: Any) -> Any:
    return _emit(types.int64(types.int64), lambda b, bits: b.ctpop(bits))


@primitive(_lower_count_bits)
def count_bits(word: Any) -> int:
    return (int(word) % 2**64).bit_count()


def _lower_popcount(_: Any, lanes: Any) -> Any:
    def build(b: Any, v: Any) -> Any:
        kind = ir.FunctionType(v.type, [v.type])
        return b.call(cgutils.get_or_insert_function(b.module, kind, f"llvm.ctpop.v{LANES}i64"), [v])

    return _emit(lanes(lanes), build)


@primitive(_lower_popcount)
def popcount(lanes: Lanes) -> Lanes:
    """The number of bits set in each 64-bit lane."""
    return np.unpackbits(lanes.view(np.uint8)).reshape(LANES, 64).sum(axis=1, dtype=lanes.dtype)


def _lower_lowest_bit(_: Any, word: Any) -> Any:
    return _emit(types.int64(types.int64), lambda b, bits: b.cttz(bits, ir.IntType(1)(0)))


@primitive(_lower_lowest_bit)
def lowest_bit(word: Any) -> int:
    """The position of the lowest set bit of a non-zero word."""
    return (int(word) & -int(word)).bit_length() - 1


def _lower_prefetch(_: Any, array: Any, index: Any) -> Any:
    def build(b: Any, data: Any, at: Any) -> None:
        address, flag = b.bitcast(b.gep(data, [at]), cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        b.call(cgutils.get_or_insert_function(b.module, kind, "llvm.prefetch.p0"), [address, flag(0), flag(3), flag(1)])

    return _emit(types.void(array, types.int64), build)


@primitive(_lower_prefetch)
def prefetch(array: Any, index: int) -> None:
    """Hint that an item will soon be read. An index past the end is harmless."""


def _lower_scratch(_: Any, size: Any, dtype: Any) -> Any:
    if not isinstance(size, types.IntegerLiteral):
        return None
    kind = types.Array(getattr(dtype, "instance_type", dtype), 1, "C")

    def generate(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        item = context.get_data_type(kind.dtype)
        width = _WORD(context.get_abi_sizeof(item))
        with builder.goto_entry_block():
            data = builder.alloca(item, size=size.literal_value)
            data.align = 64
        array = context.make_array(kind)(context, builder)
        shape = [_WORD(size.literal_value)]
        context.populate_array(array, data=data, shape=shape, strides=[width], itemsize=width, meminfo=None)
        return array._getvalue()

    return kind(size, dtype), generate


@primitive(_lower_scratch)
def scratch(size: int, dtype: Any) -> Any:
    """An uninitialised array on the stack, of a dtype or of a value's type. `size` is a constant."""
    return np.empty(size, dtype if isinstance(dtype, type) else type(dtype))


def _define_operator(symbol: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _emit(left(left, left), lambda b, p, q: getattr(b, instruction)(p, q))

    @overload(symbol)
    def on_lanes(left, right):  # type: ignore[no-untyped-def]  # Numba matches it to the lambda below
        if isinstance(left, LanesType) and left == right:
            return lambda left, right: apply(left, right)
        return None


_INSTRUCTIONS = {
    operator.add: "add", operator.sub: "sub", operator.lshift: "shl", operator.rshift: "ashr",
    operator.and_: "and_", operator.or_: "or_", operator.xor: "xor",
}  # fmt: skip
for _symbol, _instruction in _INSTRUCTIONS.items():
    _define_operator(_symbol, _instruction)
