"""Costas arrays: a dot in each row and column, with no two pairs of dots offset alike."""

from typing import Any

import numpy as np

from ..contract import Permutation, ProblemParams, Space
from ..native import Cells, kernel
from ..native.primitives import LANES, count_bits
from ..operators.cells import fill, tally
from ..operators.walk import LocalMoves, Walk, cost_by_making, swap_genes
from ..runtime.run import Run
from .built_in import BuiltInProblem, Candidates, Checker, CostKernel

MOST_FOR_BITS = LANES // 2
"""Up to this n, a word has a bit for each difference that two genes can have."""


@kernel
def _offset(n: int, genes: Cells, left: int, right: int) -> int:
    """A number for the distance between two positions together with the difference of their genes."""
    return 2 * n * (right - left) + n + genes[right] - genes[left]


@kernel
def repeats(run: Run, counts: Cells, genes: Cells) -> int:
    """Past MOST_FOR_BITS genes, this leaves in `counts` how often each offset occurs."""
    n, cost = run.n, 0
    if n <= MOST_FOR_BITS:
        for distance in range(1, n - 1):
            seen = 0
            for left in range(n - distance):
                seen |= 1 << (n + genes[left + distance] - genes[left])
            cost += n - distance - count_bits(seen)
        return cost
    fill(counts, 2 * n * n, 0)
    for distance in range(1, n):
        for left in range(n - distance):
            cost += tally(counts, _offset(n, genes, left, left + distance), 1)
    return cost


@kernel
def _tally_pairs(run: Run, walk: Walk, one: int, other: int, change: int) -> int:
    """Tally each pair of positions that includes either of these two."""
    added = 0
    for position, skipped in ((one, one), (other, one)):
        for left in range(position):
            if left != skipped:
                added += tally(walk.data, _offset(run.n, walk.genes, left, position), change)
        for right in range(position + 1, run.n):
            if right != skipped:
                added += tally(walk.data, _offset(run.n, walk.genes, position, right), change)
    return added


@kernel
def swap(run: Run, walk: Walk, one: int, other: int) -> int:
    """Swap two genes, and return what that adds to the cost."""
    added = _tally_pairs(run, walk, one, other, -1)
    swap_genes(run, walk, one, other)
    return added + _tally_pairs(run, walk, one, other, 1)


class Costas(BuiltInProblem):
    name = "costas"
    source = "Place a dot in each row and column so that no two pairs are offset alike (Costas, 1984)"
    cost_name = "repeated differences"
    picture = "dots"
    largest = 2_000
    local_moves = (LocalMoves("swap", cost_by_making, swap),)
    local_from = MOST_FOR_BITS + 1

    def space(self, n: int, params: ProblemParams) -> Space:
        return Permutation(n)

    def work(self, n: int, params: ProblemParams) -> int:
        return n * n

    def checker(self, n: int, params: ProblemParams) -> Checker:
        earlier, later = (positions.astype(np.int16) for positions in np.triu_indices(n, 1))

        def cost(rows: Candidates) -> Any:
            vectors = np.sort((rows[..., later] - rows[..., earlier]) * n + (later - earlier))
            return (vectors[..., 1:] == vectors[..., :-1]).sum(axis=-1)

        return cost

    def cost_kernel(self, n: int, params: ProblemParams) -> CostKernel:
        return repeats, np.zeros(2 * n * n, np.uint16)


problem = Costas()
