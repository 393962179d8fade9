"""Teaches Numba the primitives that work on many cells at once. Only two use AVX-512 by name, if it is there."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from . import primitives, target
from .lowering import BIT, INDEX, WORD, CellsType, call_llvm, lowers
from .primitives import HALF_LANES, LANES, MIRRORED

FEW_LANES = 16
"""The length of the shortest vectors. On a small board, short ones are much quicker than those of LANES cells."""
SIEVE_FEATURE = "avx512vbmi2"
BYTES: Any = ir.VectorType(ir.IntType(8), LANES)
WORDS: Any = ir.VectorType(WORD, LANES)
MASK: Any = ir.VectorType(BIT, LANES)


def load_vector(builder: Any, cells: Any, lanes: int) -> Any:
    return builder.load(builder.bitcast(cells, ir.VectorType(cells.type.pointee, lanes).as_pointer()), align=1)


def everywhere(builder: Any, value: Any, vector: Any) -> Any:
    """A vector of this type with the value in every lane."""
    first = builder.insert_element(vector(None), builder.trunc(value, vector.element), INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INDEX, vector.count)(None))


def lowest_bits(builder: Any, word: Any, count: Any) -> Any:
    """The lowest `count` bits of the word. `count` is 1 to LANES."""
    return builder.and_(word, builder.lshr(WORD(-1), builder.sub(WORD(LANES), count)))


def first_lanes(builder: Any, count: Any) -> Any:
    """A mask of 0 to LANES lanes. Every processor with AVX-512 has this instruction."""
    return builder.bitcast(call_llvm(builder, "x86.bmi.bzhi.64", WORD, WORD(-1), count), MASK)


def load_lanes(builder: Any, cells: Any, chosen: Any) -> Any:
    vector = ir.VectorType(cells.type.pointee, LANES)
    name = f"masked.load.v{LANES}{vector.element.intrinsic_name}.p0"
    return call_llvm(builder, name, vector, cells, INDEX(1), chosen, vector(None))


def store_lanes(builder: Any, lanes: Any, cells: Any, chosen: Any) -> None:
    name = f"masked.store.v{LANES}{cells.type.pointee.intrinsic_name}.p0"
    call_llvm(builder, name, ir.VoidType(), lanes, cells, INDEX(1), chosen)


def resized(builder: Any, lanes: Any, cell: Any) -> Any:
    """Unsigned lanes as integers of another width."""
    vector = ir.VectorType(cell, lanes.type.count)
    if vector == lanes.type:
        return lanes
    return builder.zext(lanes, vector) if cell.width > lanes.type.element.width else builder.trunc(lanes, vector)


@lowers(primitives.nonzero_mask, lambda cells, count: types.int64, CellsType, types.Integer)
def nonzero_mask(context: Any, builder: Any, signature: Any, cells: Any, count: Any) -> Any:
    lanes = load_vector(builder, cells, LANES)
    mask = builder.bitcast(builder.icmp_unsigned("!=", lanes, lanes.type(None)), WORD)
    return lowest_bits(builder, mask, count)


@lowers(primitives.copy_block, lambda source, destination, count: types.none, CellsType, CellsType, types.Integer)
def copy_block(context: Any, builder: Any, signature: Any, source: Any, destination: Any, count: Any) -> Any:
    """`memcpy` branches on the length, so a short copy is quicker as one masked move."""
    size, (given, wanted, _) = context.get_abi_sizeof(source.type.pointee), signature.args
    if given != wanted:
        with cgutils.for_range(builder, count) as loop:
            value = context.cast(builder, builder.load(builder.gep(source, [loop.index])), given.dtype, wanted.dtype)
            builder.store(value, builder.gep(destination, [loop.index]))
        return context.get_dummy_value()
    if not target.has_feature("avx512bw"):
        cgutils.raw_memcpy(builder, destination, source, count, size)
        return context.get_dummy_value()
    with builder.if_else(builder.icmp_unsigned("<=", count, WORD(LANES))) as (short, long):
        with short:
            chosen = first_lanes(builder, count)
            store_lanes(builder, load_lanes(builder, source, chosen), destination, chosen)
        with long:
            cgutils.raw_memcpy(builder, destination, source, count, size)
    return context.get_dummy_value()


@lowers(primitives.exchange_mirrored, lambda left, right: types.none, CellsType, CellsType)
def exchange_mirrored(context: Any, builder: Any, signature: Any, left: Any, right: Any) -> Any:
    backwards = ir.VectorType(INDEX, MIRRORED)([*reversed(range(MIRRORED))])
    loaded = [load_vector(builder, cells, MIRRORED) for cells in (left, right)]
    for lanes, cells in zip(loaded, (right, left), strict=True):
        mirrored = builder.shuffle_vector(lanes, lanes, backwards)
        builder.store(mirrored, builder.bitcast(cells, lanes.type.as_pointer()), align=1)
    return context.get_dummy_value()


@lowers(primitives.has_vector_sieve, lambda: types.boolean)
def has_vector_sieve(context: Any, builder: Any, signature: Any) -> Any:
    return BIT(target.has_feature(SIEVE_FEATURE))


@lowers(
    primitives.sieve_by_vectors,
    lambda genes, n, unwanted, count, out: types.boolean,
    *[CellsType, types.Integer] * 2,
    CellsType,
)
def sieve_by_vectors(
    context: Any, builder: Any, signature: Any, genes: Any, n: Any, unwanted: Any, count: Any, out: Any
) -> Any:
    if not target.has_feature(SIEVE_FEATURE):
        return BIT(0)
    fits = builder.icmp_signed("<=", n, WORD(LANES))
    with builder.if_then(fits):
        some, all_genes = first_lanes(builder, count), first_lanes(builder, n)
        bits = builder.shl(builder.zext(some, WORDS), resized(builder, load_lanes(builder, unwanted, some), WORD))
        is_unwanted = builder.bitcast(call_llvm(builder, f"vector.reduce.or.v{LANES}i64", WORD, bits), MASK)
        values = resized(builder, load_lanes(builder, genes, all_genes), BYTES.element)
        looked_up = call_llvm(builder, "x86.avx512.permvar.qi.512", BYTES, builder.sext(is_unwanted, BYTES), values)
        kept = builder.and_(all_genes, builder.icmp_unsigned("==", looked_up, BYTES(None)))
        packed = call_llvm(builder, f"x86.avx512.mask.compress.v{LANES}i8", BYTES, values, values, kept)
        room = first_lanes(builder, builder.sub(n, count))
        store_lanes(builder, resized(builder, packed, out.type.pointee), out, room)
    return fits


@lowers(primitives.diagonal_pairs, lambda cells, count: types.int64, CellsType, types.Integer)
def diagonal_pairs(context: Any, builder: Any, signature: Any, cells: Any, count: Any) -> Any:
    """Each step compares every cell with the one that is a `gap` further on."""
    own = load_vector(builder, cells, HALF_LANES)
    vector = own.type
    ones, ahead = (
        vector([1] * HALF_LANES),
        builder.sub(everywhere(builder, count, vector), vector([*range(HALF_LANES)])),
    )
    found, gaps = cgutils.alloca_once_value(builder, vector(None)), cgutils.alloca_once_value(builder, ones)
    with cgutils.for_range(builder, count, start=WORD(1)) as loop:
        gap, others = builder.load(gaps), load_vector(builder, builder.gep(cells, [loop.index]), HALF_LANES)
        apart = call_llvm(builder, f"abs.v{HALF_LANES}{vector.element}", vector, builder.sub(others, own), BIT(0))
        in_line = builder.and_(builder.icmp_signed("==", apart, gap), builder.icmp_signed("<", gap, ahead))
        builder.store(builder.add(builder.load(found), builder.zext(in_line, vector)), found)
        builder.store(builder.add(gap, ones), gaps)
    counts = resized(builder, builder.load(found), INDEX)
    return builder.zext(call_llvm(builder, f"vector.reduce.add.v{HALF_LANES}i32", INDEX, counts), WORD)


def on_sums(builder: Any, arrays: Sequence[Any], count: Any, emit: Callable[[Any], Any], lanes: int = FEW_LANES) -> Any:
    """What `emit` makes of the three arrays' sums, as the shortest vector that holds `count` of them."""

    def emitted() -> Any:
        a, b, c = (load_vector(builder, cells, lanes) for cells in arrays)
        return builder.zext(emit(builder.add(builder.add(a, b), c)), WORD)

    if lanes == LANES:
        return emitted()
    result = cgutils.alloca_once(builder, WORD)
    with builder.if_else(builder.icmp_unsigned("<=", count, WORD(lanes))) as (fits, longer):
        with fits:
            builder.store(emitted(), result)
        with longer:
            builder.store(on_sums(builder, arrays, count, emit, 2 * lanes), result)
    return builder.load(result)


@lowers(primitives.least_sum, lambda a, b, c, count: types.int64, *[CellsType] * 3, types.Integer)
def least_sum(context: Any, builder: Any, signature: Any, a: Any, b: Any, c: Any, count: Any) -> Any:
    """The lanes past `count` get the greatest value, so that they are never the least.

    A shift marks them, and not a mask, because without AVX-512 LLVM would build the mask one lane at a time.
    """

    def least(sums: Any) -> Any:
        vector = sums.type
        cell, lanes = vector.element, vector.count
        remaining = builder.sub(everywhere(builder, count, vector), vector([*range(1, lanes + 1)]))
        beyond = builder.ashr(remaining, vector([cell.width - 1] * lanes))
        return call_llvm(builder, f"vector.reduce.umin.v{lanes}{cell}", cell, builder.or_(sums, beyond))

    return on_sums(builder, (a, b, c), count, least)


@lowers(primitives.sums_equal, lambda a, b, c, count, value: types.int64, *[CellsType] * 3, *[types.Integer] * 2)
def sums_equal(context: Any, builder: Any, signature: Any, a: Any, b: Any, c: Any, count: Any, value: Any) -> Any:
    def equal(sums: Any) -> Any:
        matching = builder.icmp_unsigned("==", sums, everywhere(builder, value, sums.type))
        return builder.bitcast(matching, ir.IntType(sums.type.count))

    return lowest_bits(builder, on_sums(builder, (a, b, c), count, equal), count)
