"""Mutation by gene: each position in turn mutates with the same small probability.

Instead of tossing a coin for each gene, this draws how many genes go unchanged before the next that mutates. What is
left of that gap at the end of one candidate carries over to the next.
"""

import math
from typing import NamedTuple

import numpy as np

from ..native import Cells, kernel
from ..parameters import Parameter
from ..runtime.run import Run, interrupted
from .draws import exponential, other_than, other_value, segment
from .mutation import MUTATIONS, exchange, mutate

MEAN_MUTATIONS = Parameter(
    "mutations", float, 1.0, "how many mutations a child has on average", low=0, tuning="0.05..10:log"
)
PERMUTATION_MUTATIONS = ("genes", *MUTATIONS)
GENES = 0
LONGEST_GAP = 2.0**61
"""More genes than any run goes through."""


class Mutator(NamedTuple):
    mutations: float
    scale: float
    """A gap is an exponential draw times this, rounded down."""
    gap: Cells
    """One cell: the first position that mutates in the next candidate."""
    next_gap: Cells
    """One cell: what `draw_gap` will return."""


def new_mutator(n: int, mutations: float) -> Mutator:
    chance = mutations / n
    scale = 0.0 if chance >= 1 else 1 / max(-math.log1p(-chance), 1e-300)
    return Mutator(mutations, scale, *np.zeros((2, 1), np.int64))


@kernel
def draw_gap(run: Run, mutator: Mutator) -> int:
    """Returns the gap that the last call drew, so a run must discard its first.

    A gap takes a logarithm, and the processor would otherwise stand waiting for it at each branch that it mispredicts.
    """
    gap = mutator.next_gap[0]
    mutator.next_gap[0] = int(min(exponential(run) * mutator.scale, LONGEST_GAP))
    return gap


@kernel
def reset_mutator(run: Run, mutator: Mutator) -> None:
    """Every run must begin with this."""
    draw_gap(run, mutator)
    mutator.gap[0] = draw_gap(run, mutator)


@kernel
def mutate_string(run: Run, kind: int, mutator: Mutator, genes: Cells, values: int) -> bool:
    """Each gene that mutates takes another value. Returns whether any did."""
    position = first = mutator.gap[0]
    while position < run.n:
        genes[position] = other_value(run, values, genes[position])
        position += 1 + draw_gap(run, mutator)
    mutator.gap[0] = position - run.n
    return first < run.n


@kernel
def mutate_permutation(run: Run, kind: int, mutator: Mutator, genes: Cells, values: int) -> bool:
    """Mutate by one of PERMUTATION_MUTATIONS, and return whether anything mutated."""
    if kind == GENES:
        position = first = mutator.gap[0]
        while position < run.n:
            exchange(genes, position, other_than(run, run.n, position))
            position += 1 + draw_gap(run, mutator)
        mutator.gap[0] = position - run.n
        return first < run.n
    # The number of exponential waits that fit in a time has the Poisson distribution.
    waited = first_wait = exponential(run)
    while waited < mutator.mutations and not interrupted(run, run.n):
        low, high = segment(run)
        mutate(run, kind - 1, genes, low, high)
        waited += exponential(run)
    return first_wait < mutator.mutations
