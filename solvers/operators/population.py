"""What the genetic algorithms share: their members, their start and their choice of operators."""

from typing import Any, NamedTuple

from ..native import Cells, Kernel, kernel
from ..native.primitives import select
from ..parameters import Parameter
from ..runtime.run import Run, interrupted, record
from .crossover import CROSSOVERS
from .mutation import MUTATIONS


def shared_parameters(least_population: int, crossover: str) -> tuple[Parameter, Parameter, Parameter]:
    """`population`, `crossover` and `mutation`, with one solver's least population and default crossover."""
    return (
        Parameter(
            "population",
            int,
            100,
            "how many candidates are kept",
            low=least_population,
            tuning=f"{least_population}..1000:log",
        ),
        Parameter("crossover", str, crossover, "how two parents make a child", choices=CROSSOVERS),
        Parameter("mutation", str, "swap", "what one mutation does", choices=MUTATIONS),
    )


class Population(NamedTuple):
    size: int
    n: int
    values: int
    """How many values a gene can have."""
    genes: Cells
    """A row for each slot: n genes and a spare cell, which crossovers may write to."""
    costs: Cells
    """Each member's cost, as integers if the problem's kernel gives those."""
    ceiling: Any
    """A number of the same type that is above every cost."""
    marks: Cells
    """Scratch for crossovers."""
    work: int
    """Roughly how many cells it takes to cost a candidate."""
    data: Any
    """What the problem's kernel needs."""
    randomise: Kernel
    cost: Kernel


@kernel
def genes_in(population: Population, slot: int) -> Cells:
    return population.genes[slot * (population.n + 1) :]


@kernel
def cost_of(run: Run, population: Population, genes: Cells) -> Any:
    return population.cost(run, population.data, genes)


@kernel
def populate(run: Run, population: Population) -> bool:
    """Put a random candidate for each member k in slot k, count them, and record the best. False if interrupted."""
    best = 0
    for member in range(population.size):
        if interrupted(run, population.work):
            return False
        genes = genes_in(population, member)
        population.randomise(run, genes, population.values)
        population.costs[member] = cost = cost_of(run, population, genes)
        best = select(cost < population.costs[best], member, best)
    run.evaluations += population.size
    record(run, population.costs[best], genes_in(population, best))
    return True
