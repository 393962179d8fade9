"""Random draws from a run's own stream: numbers, positions and permutations."""

import numpy as np

from ..native import Cells, kernel
from ..native.primitives import wide_product
from ..runtime.run import Run
from ..runtime.stream import next_word


@kernel
def below(run: Run, bound: int) -> int:
    """An integer in 0..bound-1. Each value's probability is within 2^-64 of uniform."""
    return int(np.int64(wide_product(next_word(run), bound)[0]))


@kernel
def other_than(run: Run, bound: int, excluded: int) -> int:
    """An integer in 0..bound-1 that is not `excluded`."""
    drawn = below(run, bound - 1)
    return drawn + (drawn >= excluded)


@kernel
def uniform(run: Run) -> float:
    """A number in [0, 1)."""
    return below(run, 2**53) * 2.0**-53


@kernel
def segment(run: Run) -> tuple[int, int]:
    """Two distinct positions in a candidate, the lower first."""
    first = below(run, run.n)
    second = other_than(run, run.n, first)
    return min(first, second), max(first, second)


@kernel
def draw_next(run: Run, cells: Cells, drawn: int, count: int) -> int:
    """Draw without replacement: one of cells[drawn:count] is swapped to position `drawn`, and returned."""
    position = drawn + below(run, count - drawn)
    value = cells[position]
    cells[position] = cells[drawn]
    cells[drawn] = value
    return value


@kernel
def shuffle(run: Run, cells: Cells, count: int) -> None:
    for drawn in range(count - 1):
        draw_next(run, cells, drawn, count)


@kernel
def permute(run: Run, cells: Cells) -> None:
    """Fill `cells` with a random permutation of 0..n-1."""
    for value in range(run.n):
        position = below(run, value + 1)
        cells[value] = cells[position]
        cells[position] = value
