"""What the two genetic algorithms share: their members, their start and their choice of operators."""

from typing import NamedTuple

import numpy as np

from ..native import Cells, kernel
from ..native.primitives import select
from ..parameters import Parameter
from ..problems.queens.board import Board, new_board, permutation_cost
from ..runtime.run import Run, interrupted, record
from .crossover import CROSSOVERS
from .draws import permute
from .mutation import MUTATIONS


def shared_parameters(least_population: int, crossover: str) -> tuple[Parameter, Parameter, Parameter]:
    return (
        Parameter("population", int, 100, "how many boards are kept", low=least_population),
        Parameter("crossover", str, crossover, "how two parents make a child", choices=CROSSOVERS),
        Parameter("mutation", str, "swap", "what one mutation does", choices=MUTATIONS),
    )


class Population(NamedTuple):
    size: int
    genes: Cells
    """A row for each slot: n genes and a spare cell."""
    costs: Cells
    """By member."""
    last_bucket: int
    """Members are ordered through a bucket for each cost. The freak costs from this one up share it."""
    marks: Cells
    counter: Board
    """Scratch for costing."""


def new_population(n: int, size: int, spare_slots: int = 0) -> Population:
    counter = new_board(n)
    genes = np.zeros((size + spare_slots, n + 1), counter.queens.dtype)
    marks = np.zeros(4 * (n + 1), genes.dtype)
    return Population(size, genes, np.zeros(size, np.int64), 2 * n + 32, marks, counter)


@kernel
def genes_in(population: Population, slot: int) -> Cells:
    return population.genes[slot * (population.counter.n + 1) :]


@kernel
def populate(run: Run, population: Population) -> bool:
    """Give each member a random permutation, in the slot of its own number. False if that was interrupted."""
    best = 0
    for member in range(population.size):
        if interrupted(run, run.n):
            return False
        genes = genes_in(population, member)
        permute(run, genes)
        population.costs[member] = cost = permutation_cost(population.counter, genes)
        best = select(cost < population.costs[best], member, best)
    run.evaluations += population.size
    record(run, population.costs[best], genes_in(population, best))
    return True
