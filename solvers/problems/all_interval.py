"""All-interval series: a permutation in which no two neighbours differ by the same amount as another two."""

from typing import Any

import numpy as np

from ..contract import Permutation, ProblemParams, Space
from ..native import Cells, kernel
from ..native.primitives import LANES, count_bits, select
from ..operators.cells import fill, tally
from ..operators.walk import LocalMoves, Walk, cost_by_making, swap_genes
from ..runtime.run import Run
from .built_in import BuiltInProblem, Candidates, Checker, CostKernel


@kernel
def repeats(run: Run, counts: Cells, genes: Cells) -> int:
    """Past LANES genes, this leaves in `counts` how often each interval occurs. Up to there, a bit for each serves."""
    if run.n <= LANES:
        seen = 0
        for position in range(run.n - 1):
            seen |= 1 << abs(genes[position + 1] - genes[position])
        return run.n - 1 - count_bits(seen)
    fill(counts, run.n, 0)
    cost = 0
    for position in range(run.n - 1):
        cost += tally(counts, abs(genes[position + 1] - genes[position]), 1)
    return cost


@kernel
def repeats_after_swap(run: Run, walk: Walk, cost: int, one: int, other: int) -> int:
    """Up to LANES genes. It only reads the genes: reading them as vectors just after swapping two would be slow."""
    seen = 0
    for position in range(run.n - 1):
        left, right = _swapped(walk.genes, one, other, position), _swapped(walk.genes, one, other, position + 1)
        seen |= 1 << abs(right - left)
    return run.n - 1 - count_bits(seen)


@kernel
def _swapped(genes: Cells, one: int, other: int, position: int) -> int:
    return select(position == one, genes[other], select(position == other, genes[one], genes[position]))


@kernel
def _tally_around(run: Run, walk: Walk, one: int, other: int, change: int) -> int:
    """Tally the intervals that a swap changes. That between two adjacent positions stays the same."""
    genes, added = walk.genes, 0
    for position, partner in ((one, other), (other, one)):
        for neighbour in (position - 1, position + 1):
            if 0 <= neighbour < run.n and neighbour != partner:
                added += tally(walk.data, abs(genes[position] - genes[neighbour]), change)
    return added


@kernel
def swap(run: Run, walk: Walk, one: int, other: int) -> int:
    """Swap two genes, and return what that adds to the cost."""
    added = _tally_around(run, walk, one, other, -1)
    swap_genes(run, walk, one, other)
    return added + _tally_around(run, walk, one, other, 1)


class AllInterval(BuiltInProblem):
    name = "all-interval"
    source = "Order 0..n-1 so that the intervals between neighbours all differ (CSPLib problem 7)"
    cost_name = "repeated intervals"
    picture = "dots"
    local_moves = (LocalMoves("swap", cost_by_making, swap),)
    local_from = LANES + 1
    small_moves = LocalMoves("swap", repeats_after_swap)

    def space(self, n: int, params: ProblemParams) -> Space:
        return Permutation(n)

    def checker(self, n: int, params: ProblemParams) -> Checker:
        def cost(series: Candidates) -> Any:
            intervals = np.sort(np.abs(np.diff(series)))
            return (intervals[..., 1:] == intervals[..., :-1]).sum(axis=-1)

        return cost

    def cost_kernel(self, n: int, params: ProblemParams) -> CostKernel:
        return repeats, np.zeros(n, np.int32)


problem = AllInterval()
