"""The few operations that kernels need and Numba lacks.

Each is defined here in plain Python. Inside a kernel it stands for the LLVM instructions that `lowering` or
`vector_lowering` gives it. The plain definitions run when a kernel is interpreted.
"""

import ctypes
import time
from types import SimpleNamespace
from typing import Any

import numpy as np

Cells = Any
"""A NumPy array as a kernel sees it: flat and unchecked, with `cells[i]` and `cells[start:]` and nothing else.

Integers of any width are read as int64. Indices are never negative.
"""

LANES = 64
"""How many cells the vector primitives read at once: one for each bit of a mask."""
HALF_LANES = LANES // 2
MIRRORED = 16
"""How many cells `exchange_mirrored` takes from each end."""
STACK_CELLS = 256


def stack_cells(example: float) -> Cells:
    """STACK_CELLS cells for numbers of the example's type, which last until the kernel that asked for them returns.

    Unlike an array from outside, they are known to overlap no other, so writing to them does not slow a loop's reads.
    """
    return [example] * STACK_CELLS


def blank(dtype: np.dtype) -> Any:
    """A record of zeros. It lives on the stack, so its fields can stay in registers."""
    return SimpleNamespace(**dict.fromkeys(dtype.names or (), 0))


def address_of(cells: Cells) -> Any:
    """An array as one integer, which a record can hold. In plain Python the array stands for its own address."""
    return cells


def cells_at(address: Any, dtype: type) -> Cells:
    """The array that `address_of` was given."""
    return address


def clock(address: int) -> int:
    """`time.perf_counter_ns()`, through the interpreter's own C function at `address`."""
    return time.perf_counter_ns()


def thread_clock(address: int) -> int:
    """`time.thread_time_ns()`, through the system's `clock_gettime` or `GetThreadTimes` at `address`."""
    return time.thread_time_ns()


def wide_product(a: Any, b: Any) -> tuple[Any, Any]:
    """The high and low words of the product of two unsigned words."""
    high, low = divmod((int(a) % 2**64) * (int(b) % 2**64), 2**64)
    return np.uint64(high), np.uint64(low)


def select(condition: bool, if_true: int, if_false: int) -> int:
    """Choose without a branch, which is quicker when the processor cannot predict the condition."""
    return if_true if condition else if_false


def rarely(condition: bool) -> bool:
    """Marks the condition of a branch that is seldom taken."""
    return condition


def count_bits(mask: int) -> int:
    return (mask % 2**64).bit_count()


def nth_bit(mask: int, k: int) -> int:
    """The position of set bit number k, from 0; LANES if there are too few. k is below LANES."""
    positions = [lane for lane in range(min(LANES, (mask % 2**64).bit_length())) if mask >> lane & 1]
    return positions[k] if k < len(positions) else LANES


def highest_bit(mask: int) -> int:
    """The position of the highest set bit; -1 if there is none."""
    return (mask % 2**64).bit_length() - 1


def nonzero_mask(cells: Cells, count: int) -> int:
    """A bit for each of the first `count` cells that is not 0. `count` is 1 to LANES, and LANES cells must exist."""
    return ctypes.c_int64(sum(1 << lane for lane in range(count) if cells[lane])).value


def copy_block(source: Cells, destination: Cells, count: int) -> None:
    """C's `memcpy`, for arrays that do not overlap. It beats a loop where `count` keeps changing."""
    for index in range(count):
        destination[index] = source[index]


def exchange_mirrored(left: Cells, right: Cells) -> None:
    """The first MIRRORED cells of each array go to the other, in reverse order. The two may overlap."""
    pairs = [(left[lane], right[MIRRORED - 1 - lane]) for lane in range(MIRRORED)]
    for lane, (from_left, from_right) in enumerate(pairs):
        left[lane], right[MIRRORED - 1 - lane] = from_right, from_left


def has_vector_sieve() -> bool:
    """Whether the processor has the instructions for `sieve_by_vectors`."""
    return False


def sieve_by_vectors(genes: Cells, n: int, unwanted: Cells, count: int, out: Cells) -> bool:
    """Do what `operators.crossover.sieve` does, if the processor has vectors for it. Returns whether it did."""
    return False


def diagonal_pairs(cells: Cells, count: int) -> int:
    """How many pairs of the first `count` cells differ by as much as their positions do.

    `count` is at most HALF_LANES, those cells are less than it, and HALF_LANES more must exist.
    """
    return sum(abs(cells[j] - cells[i]) == j - i for j in range(count) for i in range(j))


def call_cost(function: int, candidate: Cells, n: int) -> float:
    """Call the C function `double cost(int64_t *candidate, int64_t n)` at this address."""
    return ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p, ctypes.c_int64)(function)(candidate.array.ctypes.data, n)


def least_sum(a: Cells, b: Cells, c: Cells, count: int) -> int:
    """The least a[i] + b[i] + c[i] for i below `count`. `count` is 1 to LANES, and LANES cells must exist."""
    return min(a[lane] + b[lane] + c[lane] for lane in range(count))


def sums_equal(a: Cells, b: Cells, c: Cells, count: int, value: int) -> int:
    """A bit for each of those sums that is `value`."""
    return ctypes.c_int64(sum(1 << lane for lane in range(count) if a[lane] + b[lane] + c[lane] == value)).value
