"""Straight-line vector code, written as plain Python on lines of eight 64-bit words.

A circuit's function runs once, at compile time, on values that record each operation, so it may recurse and build
lists for free. Without the JIT the same function runs on NumPy arrays.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.types.containers import StarArgTuple

from .arrays import LINE
from .compiler import primitive

Lines = Annotated[Any, "a contiguous array, which the circuit sees as lines"]
Line = Any
_WORD = ir.IntType(64)
_EVERY_INPUT = 0xF0, 0xCC, 0xAA  # their bits run through all triples, so a function of them is its truth table


def _operation(emit: Callable[[Any, Any, Any], Any]) -> Callable[["_Wire", Any], "_Wire"]:
    return lambda wire, other: _Wire(wire.builder, emit(wire.builder, wire.value, _value(other, wire.value.type)))


def _value(item: Any, kind: Any) -> Any:
    return item.value if isinstance(item, _Wire) else kind(item)


class _Wire:
    """A line, a mask or an index whose value is known only at run time. `inverse` is the wire that it negates."""

    def __init__(self, builder: Any, value: Any, inverse: "_Wire | None" = None) -> None:
        self.builder, self.value, self.inverse = builder, value, inverse

    __and__, __or__, __xor__ = map(_operation, (ir.IRBuilder.and_, ir.IRBuilder.or_, ir.IRBuilder.xor))
    __add__, __sub__, __mul__ = map(_operation, (ir.IRBuilder.add, ir.IRBuilder.sub, ir.IRBuilder.mul))
    __lshift__, __rshift__ = map(_operation, (ir.IRBuilder.shl, ir.IRBuilder.ashr))
    __lt__ = _operation(lambda builder, left, right: builder.icmp_signed("<", left, right))
    __gt__ = _operation(lambda builder, left, right: builder.icmp_signed(">", left, right))

    def __invert__(self) -> "_Wire":
        return self.inverse or _Wire(self.builder, self.builder.not_(self.value), self)


class _Memory(NamedTuple):
    """Items of type `kind` that start every `step` elements from `data`."""

    builder: Any
    data: Any
    kind: Any
    step: int

    def _address(self, index: Any) -> Any:
        builder = self.builder
        offset = builder.mul(builder.zext(_value(index, _WORD), _WORD), _WORD(self.step))
        return builder.bitcast(builder.gep(self.data, [offset]), self.kind.as_pointer())

    def __getitem__(self, index: Any) -> Any:
        return _Wire(self.builder, self.builder.load(self._address(index), align=1))

    def __setitem__(self, index: Any, wire: _Wire) -> None:
        self.builder.store(wire.value, self._address(index), align=1)


def where(mask: Any, chosen: Any, other: Line) -> Line:
    """`numpy.where` for circuits."""
    if isinstance(mask, _Wire):
        return _Wire(mask.builder, mask.builder.select(mask.value, _value(chosen, other.value.type), other.value))
    return np.where(mask, chosen, other)


def gate(function: Callable[[Line, Line, Line], Line]) -> Callable[[Line, Line, Line], Line]:
    """For a bitwise function of three lines. AVX-512 does any such in one instruction, which LLVM often misses."""

    def apply(*lines: Line) -> Line:
        if not isinstance(lines[0], _Wire) or (kind := lines[0].value.type).count != LINE:
            return function(*lines)
        builder, table = lines[0].builder, ir.IntType(32)
        truth = function(*(~bits if line.inverse else bits for line, bits in zip(lines, _EVERY_INPUT)))
        signature = ir.FunctionType(kind, [kind, kind, kind, table])
        instruction = cgutils.get_or_insert_function(builder.module, signature, "llvm.x86.avx512.pternlog.q.512")
        inputs = [(line.inverse or line).value for line in lines]
        return _Wire(builder, builder.call(instruction, [*inputs, table(truth & 0xFF)]))

    return apply


def _register_words(context: Any) -> int:
    """A line goes through a circuit one register at a time, or its many live values would spill."""
    features = context.codegen().magic_tuple()[2].split(",")
    return 8 if "+avx512f" in features else 4 if "+avx2" in features else 2


def circuit(function: Callable[..., None]) -> Callable[..., None]:
    """Make `function` callable from kernels. It takes `Lines`, arrays of indices and integers, and cannot branch on
    what they hold.
    """
    lined = [parameter.annotation is Lines for parameter in inspect.signature(function).parameters.values()]

    def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
        width = _register_words(context)
        with cgutils.for_range(builder, _WORD(LINE // width)) as part:
            first = builder.mul(part.index, _WORD(width))

            def argument(kind: Any, value: Any, in_lines: bool) -> Any:
                if not isinstance(kind, types.Array):
                    return _Wire(builder, value)
                data = context.make_array(kind)(context, builder, value).data
                if not in_lines:
                    return _Memory(builder, data, context.get_data_type(kind.dtype), 1)
                words = builder.gep(builder.bitcast(data, _WORD.as_pointer()), [first])
                return _Memory(builder, words, ir.VectorType(_WORD, width), LINE)

            function(*map(argument, signature.args[0], cgutils.unpack_tuple(builder, packed[0]), lined))
        return context.get_dummy_value()

    @primitive(lambda _, *arguments: (types.void(StarArgTuple.from_types(arguments)), generate))
    def run(*arguments: Any) -> None:
        function(*(a.view(np.int64).reshape(-1, LINE) if in_lines else a for a, in_lines in zip(arguments, lined)))

    return run
