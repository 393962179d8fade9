"""Random draws from a run's own stream: numbers, positions and permutations."""

import math

import numpy as np

from ..native import Cells, kernel
from ..native.primitives import wide_product
from ..runtime.run import Run
from ..runtime.stream import next_word

COINS_PER_WORD = 64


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


@kernel
def other_value(run: Run, values: int, present: int) -> int:
    """As `other_than`, but a bit is flipped with no draw."""
    return 1 - present if values == 2 else other_than(run, values, present)


@kernel
def coins(run: Run) -> int:
    """COINS_PER_WORD fair coins, as the bits of an integer."""
    return int(np.int64(next_word(run)))


@kernel
def exponential(run: Run) -> float:
    """A number from the exponential distribution with mean 1."""
    return -math.log(1 - uniform(run))


@kernel
def random_permutation(run: Run, genes: Cells, values: int) -> None:
    """`permute`, with the arguments of `random_string`, so that either can start a candidate."""
    permute(run, genes)


@kernel
def random_string(run: Run, genes: Cells, values: int) -> None:
    """Give each of n genes a random value in 0..values-1."""
    if values == 2:
        for first in range(0, run.n, COINS_PER_WORD):
            tossed = coins(run)
            for offset in range(min(COINS_PER_WORD, run.n - first)):
                genes[first + offset] = tossed >> offset & 1
    else:
        for position in range(run.n):
            genes[position] = below(run, values)
