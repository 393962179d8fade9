"""Makes a C function of an operator under `numba.njit`, so that a kernel calls it without going through Python."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic
from numba.np.numpy_support import carray

from ..operators.callbacks import FAILED, GENERATOR_CELLS

GENERATOR: Any = numba.typeof(np.random.default_rng(0))
BIT_GENERATOR: Any = numba.typeof(np.random.PCG64(0))


@intrinsic
def _generator(typing: Any, state: Any, next_uint64: Any, next_uint32: Any, next_double: Any) -> Any:
    """Numba's form of the NumPy generator whose state and functions are at these addresses."""

    def emit(context: Any, builder: Any, signature: Any, addresses: Any) -> Any:
        bits = cgutils.create_struct_proxy(BIT_GENERATOR)(context, builder)
        bits.state, bits.fnptr_next_uint64, bits.fnptr_next_uint32, bits.fnptr_next_double = addresses
        generator = cgutils.create_struct_proxy(GENERATOR)(context, builder)
        generator.bit_generator = bits._getvalue()
        return generator._getvalue()

    return GENERATOR(state, next_uint64, next_uint32, next_double), emit


# Each step takes the operator, the three arrays of an `OperatorCallback` as rows, and the generator.


@numba.njit
def _cross(operator: Any, rows: Any, rng: Any) -> float:
    child = operator(rows[1], rows[2], rng)
    if len(child) != rows.shape[1]:
        return FAILED
    for position in range(len(child)):
        rows[0, position] = child[position]
        if rows[0, position] != child[position]:
            return FAILED
    return 0.0


@numba.njit
def _mutate(operator: Any, rows: Any, rng: Any) -> float:
    return 0.0 if _is_in_place(operator(rows[0], rng), rows[0]) else FAILED


@numba.njit
def _is_in_place(returned: Any, child: Any) -> bool:
    if returned is None:
        return True
    return np.array_equal(returned, child)


@numba.njit
def _select(operator: Any, rows: Any, rng: Any) -> float:
    index = operator(rows[0].view(np.float64), rng)
    return float(index | 0) if 0 <= index < rows.shape[1] else FAILED  # `|` compiles only for an integer


@lru_cache(maxsize=16)
def compile_operator(role: str, operator: Callable[..., Any]) -> Any:
    """A `numba.cfunc`, or None if there can be none. Called from Python, the operator then shows what is wrong."""
    step: Any = {"crossover": _cross, "mutation": _mutate, "selection": _select}[role]
    generator: Any = _generator

    def call(address: Any, length: int) -> float:
        cells = carray(address, GENERATOR_CELLS + 3 * length)
        rng = generator(cells[0], cells[1], cells[2], cells[3])
        try:
            return step(operator, cells[GENERATOR_CELLS:].reshape(3, length), rng)
        except Exception:
            return FAILED

    try:
        return numba.cfunc(types.float64(types.CPointer(types.int64), types.int64))(call)
    except numba.NumbaError:
        return None
