"""What the two genetic algorithms share: their members, their start and their choice of operators."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..native import Cells, kernel
from ..native.primitives import select
from ..parameters import Parameter
from ..runtime.run import Run, interrupted, record
from .crossover import CROSSOVERS
from .draws import permute
from .mutation import MUTATIONS


def shared_parameters(least_population: int, crossover: str) -> tuple[Parameter, Parameter, Parameter]:
    """`population`, `crossover` and `mutation`, with one solver's least population and default crossover."""
    return (
        Parameter("population", int, 100, "how many boards are kept", low=least_population),
        Parameter("crossover", str, crossover, "how two parents make a child", choices=CROSSOVERS),
        Parameter("mutation", str, "swap", "what one mutation does", choices=MUTATIONS),
    )


class Objective(NamedTuple):
    """All that a population knows of its problem."""

    cost: Callable[[Any, Cells], int]
    """A kernel that costs a whole candidate: `cost(workspace, genes)`."""
    workspace: Any
    """Whatever that kernel needs: the instance, and scratch."""
    usual_costs: int
    """Nearly all costs are below this. Higher ones are ordered correctly too, but more slowly."""


class Population(NamedTuple):
    size: int
    n: int
    genes: Cells
    """A row for each slot: n genes and a spare cell, which crossovers may write to."""
    costs: Cells
    """Each member's cost."""
    last_bucket: int
    """Members are ordered by putting them in a bucket for each cost. All costs from this one up share a bucket."""
    marks: Cells
    """Scratch for crossovers."""
    objective: Objective


def new_population(n: int, gene_type: type, objective: Objective, size: int, spare_slots: int = 0) -> Population:
    """`gene_type` is an integer type that can hold n."""
    genes, marks = np.zeros((size + spare_slots, n + 1), gene_type), np.zeros(4 * (n + 1), gene_type)
    return Population(size, n, genes, np.zeros(size, np.int64), objective.usual_costs, marks, objective)


@kernel
def genes_in(population: Population, slot: int) -> Cells:
    return population.genes[slot * (population.n + 1) :]


@kernel
def cost_of(population: Population, genes: Cells) -> int:
    return population.objective.cost(population.objective.workspace, genes)


@kernel
def populate(run: Run, population: Population) -> bool:
    """Put a random permutation for each member k in slot k, count them, and record the best. False if interrupted."""
    best = 0
    for member in range(population.size):
        if interrupted(run, run.n):
            return False
        genes = genes_in(population, member)
        permute(run, genes)
        population.costs[member] = cost = cost_of(population, genes)
        best = select(cost < population.costs[best], member, best)
    run.evaluations += population.size
    record(run, population.costs[best], genes_in(population, best))
    return True
