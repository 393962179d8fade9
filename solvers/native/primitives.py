"""The few operations that kernels need and Numba lacks.

Each is defined here in plain Python. Inside a kernel it stands for the LLVM instructions that `lowering` gives it.
"""

import ctypes
import time
from typing import Any

import numpy as np

Cells = Any
"""A NumPy array as a kernel sees it: flat and unchecked, with `cells[i]` and `cells[start:]` and nothing else.

Integers of any width are read as int64. Indices are never negative.
"""

LANES = 64
"""How many cells the vector primitives read at once: one for each bit of a mask."""


def blank(dtype: np.dtype) -> Any:
    """A record of zeros. It lives on the stack, so its fields can stay in registers."""
    return np.zeros(1, dtype).view(np.recarray)[0]


def cells_at(address: int, dtype: type) -> Cells:
    return ctypes.cast(address, ctypes.POINTER(np.ctypeslib.as_ctypes_type(dtype)))


def address_of(cells: Cells) -> int:
    return cells.ctypes.data


def clock(address: int) -> int:
    """`time.perf_counter_ns()`, through the interpreter's own C function at `address`."""
    return time.perf_counter_ns()


def wide_product(a: Any, b: Any) -> tuple[Any, Any]:
    """The high and low words of the product of two unsigned words."""
    high, low = divmod(int(a) * int(b), 2**64)
    return np.uint64(high), np.uint64(low)


def select(condition: bool, if_true: int, if_false: int) -> int:
    """A choice that the processor could not predict, made without a branch."""
    return if_true if condition else if_false


def rarely(condition: bool) -> bool:
    """Marks the condition of a branch that is seldom taken."""
    return condition


def count_bits(mask: int) -> int:
    return (mask % 2**64).bit_count()


def nth_bit(mask: int, k: int) -> int:
    """The position of set bit number k, from 0; LANES if there are too few. k is below LANES."""
    positions = [lane for lane in range(LANES) if mask >> lane & 1]
    return positions[k] if k < len(positions) else LANES


def least_sum(a: Cells, b: Cells, c: Cells, mask: int) -> int:
    """The least a[i] + b[i] + c[i] over the lanes in `mask`; the greatest value of their unsigned type if none."""
    sums = (a + b + c)[:LANES]
    return min((int(sums[lane]) for lane in range(LANES) if mask >> lane & 1), default=np.iinfo(a.dtype).max)


def sums_equal(a: Cells, b: Cells, c: Cells, mask: int, value: int) -> int:
    """Those lanes of `mask` in which a[i] + b[i] + c[i] is `value`."""
    return mask & int(np.packbits((a + b + c)[:LANES] == value, bitorder="little").view("<i8")[0])
