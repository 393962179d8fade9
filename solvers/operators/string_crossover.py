"""Crossovers of two strings of bits or integers. Each child takes from the other parent what its sibling does not."""

from ..native import Cells, kernel
from ..native.primitives import copy_block, select
from ..runtime.run import Run
from .draws import COINS_PER_WORD, below, coins, segment

STRING_CROSSOVERS = ("one-point", "two-point", "uniform")
ONE_POINT, TWO_POINT, UNIFORM = range(3)

Pair = tuple[Cells, Cells]


@kernel
def cross_strings(run: Run, kind: int, parents: Pair, children: Pair, marks: Cells) -> None:
    if kind == UNIFORM:
        for first in range(0, run.n, COINS_PER_WORD):
            exchange_by_coins(parents, children, first, min(COINS_PER_WORD, run.n - first), coins(run))
    else:
        cuts = (1 + below(run, run.n - 1), run.n - 1) if kind == ONE_POINT else segment(run)
        exchange_segment(parents, children, run.n, cuts)


@kernel
def exchange_segment(parents: Pair, children: Pair, n: int, cuts: tuple[int, int]) -> None:
    """Each child is a copy of its parent, but for a segment from the other parent. It includes both its ends."""
    low, high = cuts
    for own, other, child in ((parents[0], parents[1], children[0]), (parents[1], parents[0], children[1])):
        copy_block(own, child, n)
        copy_block(other[low:], child[low:], high + 1 - low)


@kernel
def exchange_by_coins(parents: Pair, children: Pair, first: int, count: int, tossed: int) -> None:
    """Fill `count` positions from `first`. Where a bit of `tossed` is set, each child takes the other parent's gene."""
    for offset in range(count):
        position, crossed = first + offset, tossed >> offset & 1 == 1
        one, other = parents[0][position], parents[1][position]
        children[0][position], children[1][position] = select(crossed, other, one), select(crossed, one, other)
