"""Mutations of a permutation, in place, between two positions; a segment includes both its ends."""

from ..native import Cells, kernel
from ..native.primitives import MIRRORED, exchange_mirrored
from ..runtime.run import Run
from .draws import shuffle

MUTATIONS = ("swap", "insert", "inversion", "scramble")
SWAP, INSERT, INVERSION, SCRAMBLE = range(4)


@kernel
def mutate(run: Run, kind: int, genes: Cells, low: int, high: int) -> None:
    if kind == SWAP:
        exchange(genes, low, high)
    elif kind == INSERT:
        insert(genes, low, high)
    elif kind == INVERSION:
        invert(genes, low, high)
    else:
        shuffle(run, genes[low:], high + 1 - low)


@kernel
def exchange(cells: Cells, one: int, other: int) -> None:
    cells[one], cells[other] = cells[other], cells[one]


@kernel
def insert(genes: Cells, low: int, high: int) -> None:
    """The gene at `high` moves to just after the one at `low`."""
    moved = genes[high]
    for back in range(high - low - 1):
        genes[high - back] = genes[high - back - 1]
    genes[low + 1] = moved


@kernel
def invert(genes: Cells, low: int, high: int) -> None:
    """LLVM puts no vectors in a loop that runs both ways through one array, so blocks are exchanged first."""
    while high + 1 - low >= MIRRORED:
        exchange_mirrored(genes[low:], genes[high + 1 - MIRRORED :])
        low, high = low + MIRRORED, high - MIRRORED
    for offset in range((high + 1 - low) >> 1):
        exchange(genes, low + offset, high - offset)
