"""Teaches Numba `Cells` and the scalar primitives, in portable LLVM but for one optional use of BMI2."""

import operator
import sys
import time
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from . import primitives, target

BIT: Any = ir.IntType(1)
INDEX: Any = ir.IntType(32)
WORD: Any = ir.IntType(64)
DOUBLE_WORD: Any = ir.IntType(128)
WINDOWS_CURRENT_THREAD = -2
"""The handle that `GetCurrentThread` always returns."""
WINDOWS_TIME_UNIT = 100
"""Nanoseconds."""


class CellsType(types.Type):
    """A bare pointer: unlike an array, it has no reference count and no test for negative indices."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        # Mixing narrow or unsigned integers into int64 arithmetic would multiply specialisations, or yield floats.
        self.read_as = types.int64 if isinstance(dtype, types.Integer | types.Boolean) else dtype
        super().__init__(f"Cells({dtype})")


@register_model(CellsType)
class CellsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, cells: CellsType) -> None:
        super().__init__(manager, cells, manager.lookup(cells.dtype).get_data_type().as_pointer())


def lowers(function: Callable[..., Any], typer: Callable[..., Any], *accepted: Any) -> Callable[[Any], Any]:
    """Register the code for `function`, whose result type `typer` gives. Integer arguments arrive as int64."""

    def register(emit: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            widened = [
                context.cast(builder, value, kind, types.int64) if isinstance(kind, types.Integer) else value
                for value, kind in zip(values, signature.args, strict=True)
            ]
            return emit(context, builder, signature, *widened)

        type_callable(function)(lambda context: typer)
        lower_builtin(function, *accepted)(lower)
        return emit

    return register


def call_llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), values)


def type_item(cells: Any, index: Any) -> Any:
    if isinstance(cells, CellsType) and isinstance(index, types.Integer):
        return cells.read_as
    return None


def type_tail(cells: Any, index: Any) -> Any:
    return cells if isinstance(cells, CellsType) and types.unliteral(index) == types.slice2_type else None


def type_store(cells: Any, index: Any, value: Any) -> Any:
    return types.none if type_item(cells, index) and isinstance(value, types.Number | types.Boolean) else None


@lowers(operator.getitem, type_item, CellsType, types.Integer)
def load(context: Any, builder: Any, signature: Any, cells: Any, index: Any) -> Any:
    dtype = signature.args[0].dtype
    value = context.unpack_value(builder, dtype, builder.gep(cells, [index], inbounds=True))
    return context.cast(builder, value, dtype, signature.return_type)


@lowers(operator.getitem, type_tail, CellsType, types.SliceType)
def tail(context: Any, builder: Any, signature: Any, cells: Any, span: Any) -> Any:
    return builder.gep(cells, [context.make_helper(builder, signature.args[1], span).start], inbounds=True)


@lowers(operator.setitem, type_store, CellsType, types.Integer, types.Any)
def store(context: Any, builder: Any, signature: Any, cells: Any, index: Any, value: Any) -> Any:
    dtype, given = signature.args[0].dtype, signature.args[2]
    value = context.cast(builder, value, types.int64 if isinstance(given, types.Integer) else given, dtype)
    context.pack_value(builder, dtype, value, builder.gep(cells, [index], inbounds=True))
    return context.get_dummy_value()


@lowers(primitives.blank, lambda dtype: dtype.dtype, types.DType)
def blank(context: Any, builder: Any, signature: Any, dtype: Any) -> Any:
    words = cgutils.alloca_once(builder, ir.ArrayType(WORD, -(-signature.return_type.size // 8)), zfill=True)
    return builder.bitcast(words, context.get_value_type(signature.return_type))


@lowers(primitives.stack_cells, lambda example: CellsType(types.unliteral(example)), types.Number)
def stack_cells(context: Any, builder: Any, signature: Any, example: Any) -> Any:
    return cgutils.alloca_once(builder, context.get_data_type(signature.return_type.dtype), primitives.STACK_CELLS)


@lowers(primitives.cells_at, lambda address, dtype: CellsType(dtype.dtype), types.Integer, types.NumberClass)
def cells_at(context: Any, builder: Any, signature: Any, address: Any, dtype: Any) -> Any:
    return builder.inttoptr(address, context.get_value_type(signature.return_type))


@lowers(primitives.address_of, lambda cells: types.int64, CellsType)
def address_of(context: Any, builder: Any, signature: Any, cells: Any) -> Any:
    return builder.ptrtoint(cells, WORD)


@lowers(primitives.clock, lambda address: types.int64, types.Integer)
def clock(context: Any, builder: Any, signature: Any, address: Any) -> Any:
    if sys.version_info < (3, 13):
        return builder.call(builder.inttoptr(address, ir.FunctionType(WORD, []).as_pointer()), [])
    now = cgutils.alloca_once(builder, WORD)
    builder.call(builder.inttoptr(address, ir.FunctionType(INDEX, [now.type]).as_pointer()), [now])
    return builder.load(now)


@lowers(primitives.thread_clock, lambda address: types.int64, types.Integer)
def thread_clock(context: Any, builder: Any, signature: Any, address: Any) -> Any:
    words = cgutils.alloca_once(builder, ir.ArrayType(WORD, 4))
    cells = [cgutils.gep_inbounds(builder, words, 0, index) for index in range(4)]

    def call(*values: Any) -> None:
        kind = ir.FunctionType(INDEX, [value.type for value in values])
        builder.call(builder.inttoptr(address, kind.as_pointer()), values)

    if sys.platform == "win32":
        call(WORD(WINDOWS_CURRENT_THREAD), *cells)
        _created, _exited, system, user = map(builder.load, cells)
        return builder.mul(builder.add(system, user), WORD(WINDOWS_TIME_UNIT))
    call(INDEX(time.CLOCK_THREAD_CPUTIME_ID), cells[0])
    seconds, nanoseconds = map(builder.load, cells[:2])
    return builder.add(builder.mul(seconds, WORD(10**9)), nanoseconds)


@lowers(primitives.wide_product, lambda a, b: types.UniTuple(types.uint64, 2), types.Integer, types.Integer)
def wide_product(context: Any, builder: Any, signature: Any, a: Any, b: Any) -> Any:
    product = builder.mul(builder.zext(a, DOUBLE_WORD), builder.zext(b, DOUBLE_WORD))
    halves = builder.lshr(product, DOUBLE_WORD(64)), product
    return context.make_tuple(builder, signature.return_type, [builder.trunc(half, WORD) for half in halves])


@lowers(primitives.select, lambda condition, a, b: types.int64, types.Boolean, types.Integer, types.Integer)
def select(context: Any, builder: Any, signature: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    chosen = builder.select(condition, if_true, if_false)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@lowers(primitives.rarely, lambda condition: types.boolean, types.Boolean)
def rarely(context: Any, builder: Any, signature: Any, condition: Any) -> Any:
    return call_llvm(builder, "expect.i1", BIT, condition, BIT(0))


@lowers(primitives.count_bits, lambda mask: types.int64, types.Integer)
def count_bits(context: Any, builder: Any, signature: Any, mask: Any) -> Any:
    return builder.ctpop(mask)


@lowers(primitives.nth_bit, lambda mask, k: types.int64, types.Integer, types.Integer)
def nth_bit(context: Any, builder: Any, signature: Any, mask: Any, k: Any) -> Any:
    if target.has_feature("bmi2"):
        return builder.cttz(call_llvm(builder, "x86.bmi.pdep.64", WORD, builder.shl(WORD(1), k), mask), BIT(0))
    rest = cgutils.alloca_once_value(builder, mask)
    with cgutils.for_range(builder, k):
        bits = builder.load(rest)
        builder.store(builder.and_(bits, builder.sub(bits, WORD(1))), rest)
    return builder.cttz(builder.load(rest), BIT(0))


@lowers(primitives.highest_bit, lambda mask: types.int64, types.Integer)
def highest_bit(context: Any, builder: Any, signature: Any, mask: Any) -> Any:
    return builder.sub(WORD(63), builder.ctlz(mask, BIT(0)))


@lowers(primitives.call_cost, lambda function, candidate, n: types.float64, types.Integer, CellsType, types.Integer)
def call_cost(context: Any, builder: Any, signature: Any, function: Any, candidate: Any, n: Any) -> Any:
    kind = ir.FunctionType(ir.DoubleType(), [candidate.type, WORD])
    return builder.call(builder.inttoptr(function, kind.as_pointer()), [candidate, n])
