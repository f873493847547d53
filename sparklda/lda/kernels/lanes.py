"""Sixteen float32 values as one number, for kernels that loop over topics.

LLVM maps these operations to whatever vector instructions the processor has. The order of every sum
is fixed here rather than left to the compiler, so results do not depend on the processor.
Rows that kernels read are padded to a multiple of LANES.
"""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16

_FLOAT, _TOPIC, _INT, _LONG = ir.FloatType(), ir.IntType(16), ir.IntType(32), ir.IntType(64)
_FLOATS, _TOPICS, _INTS = (ir.VectorType(kind, LANES) for kind in (_FLOAT, _TOPIC, _INT))
_CACHE_LINE_BYTES = 64


def padded(n_topics: int) -> int:
    return -(-n_topics // LANES) * LANES


def zeros(n_rows: int, n_topics: int, dtype: type = np.float32) -> np.ndarray:
    """A table with a padded row of topics, each starting on a cache line."""
    size = n_rows * padded(n_topics)
    memory: np.ndarray = np.zeros(size + _CACHE_LINE_BYTES, dtype)
    start = -memory.ctypes.data % _CACHE_LINE_BYTES // memory.itemsize
    return memory[start : start + size].reshape(n_rows, padded(n_topics))


def pad(values: np.ndarray) -> np.ndarray:
    """A padded float32 copy of a row or of a table."""
    rows = np.atleast_2d(values)
    table = zeros(*rows.shape)
    table[:, : rows.shape[1]] = rows
    return table if values.ndim == 2 else table[0]


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any) -> Any:
    """Where `args[0][args[1]]` is, for an integer or a tuple of integers as the index."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, args[0])
    if isinstance(index_type, types.BaseTuple):
        parts = zip(cgutils.unpack_tuple(builder, args[1]), index_type, strict=True)
    else:
        parts = zip([args[1]], [index_type], strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    item = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(item, pointee.as_pointer())


def _repeated(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(scalar.type, LANES), None), scalar, _INT(0))
    return builder.shuffle_vector(first, first, ir.Constant(_INTS, [0] * LANES))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    return value if kind == _LANES else _repeated(builder, context.cast(builder, value, kind, types.float32))


def _shifted(builder: Any, lanes: Any, by: int) -> Any:
    """Lane i takes lane i - by, or 0."""
    sources = [lane - by if lane >= by else LANES for lane in range(LANES)]
    return builder.shuffle_vector(lanes, ir.Constant(_FLOATS, None), ir.Constant(_INTS, sources))


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """array[index] and the fifteen values after it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, _FLOATS), align=4, typ=_FLOATS)

    return _LANES(array, index), generate


@intrinsic
def load_whole(_: Any, array: Any, index: Any) -> Any:
    """As `load`, from an array of uint16."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = builder.load(_address(context, builder, signature, args, _TOPICS), align=2, typ=_TOPICS)
        return builder.sitofp(builder.zext(whole, _INTS), _FLOATS)

    return _LANES(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, _FLOATS), align=4)

    return types.void(array, index, lanes), generate


@intrinsic
def add_whole(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Add the whole part of each lane to an int32 array."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, _INTS)
        whole = builder.fptosi(args[2], _INTS)
        builder.store(builder.add(builder.load(address, align=4, typ=_INTS), whole), address, align=4)

    return types.void(array, index, lanes), generate


def _cells(context: Any, builder: Any, signature: Any, args: Any, cell: Any) -> Iterator[Any]:
    """The addresses in the row args[2] of the sixteen topics from args[0][args[1]] on."""
    topics = _address(context, builder, signature, args, _TOPIC)
    row = context.make_array(signature.args[2])(context, builder, args[2]).data
    for lane in range(LANES):
        topic = builder.load(builder.gep(topics, [_INT(lane)], source_etype=_TOPIC), typ=_TOPIC)
        yield builder.gep(row, [builder.zext(topic, _LONG)], source_etype=cell)


@intrinsic
def gather(_: Any, topics: Any, index: Any, row: Any) -> Any:
    """row[topics[index]], and the same for the fifteen topics after it. Topics are uint16."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = ir.Constant(_FLOATS, None)
        for lane, cell in enumerate(_cells(context, builder, signature, args, _FLOAT)):
            values = builder.insert_element(values, builder.load(cell, typ=_FLOAT), _INT(lane))
        return values

    return _LANES(topics, index, row), generate


@intrinsic
def scatter_whole(_: Any, topics: Any, index: Any, row: Any, lanes: Any) -> Any:
    """Add the whole part of each lane to the cell of an int32 row that `gather` would read."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        whole = builder.fptosi(args[3], _INTS)
        for lane, cell in enumerate(_cells(context, builder, signature, args, _INT)):
            part = builder.extract_element(whole, _INT(lane))
            builder.store(builder.add(builder.load(cell, typ=_INT), part), cell)

    return types.void(topics, index, row, lanes), generate


def _holds(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Which of the sixteen topics from args[0][args[1]] on are args[2]."""
    topics = builder.load(_address(context, builder, signature, args, _TOPICS), align=2, typ=_TOPICS)
    topic = context.cast(builder, args[2], signature.args[2], types.uint16)
    return builder.icmp_unsigned("==", topics, _repeated(builder, topic))


@intrinsic
def lane_of(_: Any, topics: Any, index: Any, topic: Any) -> Any:
    """The first lane from topics[index] on that holds the topic, or LANES."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(_holds(context, builder, signature, args), ir.IntType(LANES))
        return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), _LONG)

    return types.int64(topics, index, topic), generate


@intrinsic
def without(_: Any, topics: Any, index: Any, topic: Any, lanes: Any) -> Any:
    """The lanes, with 0 where the topics from topics[index] on hold the topic."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(_holds(context, builder, signature, args), ir.Constant(_FLOATS, None), args[3])

    return _LANES(topics, index, topic, lanes), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start bringing the lanes at array[index] into the cache."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = _INT(0), _INT(3), _INT(1)
        builder.call(hint, [address, for_reading, keep_close, is_data])

    return types.void(array, index), generate


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """The same value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _as_lanes(context, builder, args[0], signature.args[0])

    return _LANES(value), generate


@intrinsic
def larger(_: Any, left: Any, right: Any) -> Any:
    """max(left, right), for lanes or a number on the right."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        other = _as_lanes(context, builder, args[1], right)
        return builder.select(builder.fcmp_ordered(">", args[0], other), args[0], other)

    return _LANES(left, right), generate


@intrinsic
def logarithm(_: Any, lanes: Any) -> Any:
    """Of positive lanes: e ln 2 + 2 artanh((m - 1) / (m + 1)), where a lane is m x 2^e and m is near 1."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def each(value: float, kind: Any = _FLOATS) -> Any:
            return ir.Constant(kind, [value] * LANES)

        bits, root_of_half = builder.bitcast(args[0], _INTS), int(np.float32(0.5**0.5).view(np.int32))
        e = builder.ashr(builder.sub(bits, each(root_of_half, _INTS)), each(23, _INTS))
        m = builder.bitcast(builder.sub(bits, builder.shl(e, each(23, _INTS))), _FLOATS)
        s = builder.fdiv(builder.fsub(m, each(1.0)), builder.fadd(m, each(1.0)))
        squared, series = builder.fmul(s, s), each(2 / 7)
        for power in (5, 3, 1):
            series = builder.fadd(builder.fmul(series, squared), each(2 / power))
        return builder.fadd(
            builder.fmul(builder.sitofp(e, _FLOATS), each(math.log(2))), builder.fmul(series, s)
        )

    return _LANES(lanes), generate


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = args[0]
        while (half := sums.type.count // 2) >= 1:
            picks = (ir.Constant(ir.VectorType(_INT, half), list(range(s, s + half))) for s in (0, half))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, pick) for pick in picks))
        return builder.extract_element(sums, _INT(0))

    return types.float32(lanes), generate


@intrinsic
def sums_before(_: Any, lanes: Any) -> Any:
    """In each lane, the sum of the lanes before it."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = _shifted(builder, args[0], 1)
        for by in (1, 2, 4, 8):
            sums = builder.fadd(sums, _shifted(builder, sums, by))
        return sums

    return _LANES(lanes), generate


@intrinsic
def count_at_most(_: Any, lanes: Any, limit: Any) -> Any:
    """How many lanes are at most the limit."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        within = builder.fcmp_ordered("<=", args[0], _as_lanes(context, builder, args[1], signature.args[1]))
        return builder.zext(builder.ctpop(builder.bitcast(within, ir.IntType(LANES))), _LONG)

    return types.int64(lanes, limit), generate


def _define_operator(operators: tuple[Callable[..., Any], ...], instruction: str) -> None:
    """Lanes on the left; lanes or a number on the right."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(args[0], _as_lanes(context, builder, args[1], right))

        return _LANES(left, right), generate

    # Numba wants the same signature here and in the lambda, which can have no annotations.
    def choose(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        return (lambda left, right: apply(left, right)) if left == _LANES else None

    for each in operators:
        overload(each, jit_options={"forceinline": True})(choose)


_define_operator((operator.add, operator.iadd), "fadd")
_define_operator((operator.sub,), "fsub")
_define_operator((operator.mul,), "fmul")
