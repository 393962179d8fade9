"""A generational genetic algorithm: the better half breeds in pairs, and its children replace the worse half."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..contract import CANDIDATES
from ..operators.breeding import Breeding, new_breeding
from ..operators.cells import fill
from ..operators.draws import below, segment
from ..operators.mutation import SWAP, mutate
from ..operators.order import Ranks, new_ranks, reset_ranks, sort_ranks
from ..operators.population import Population, cost_of, genes_in, populate, shared_parameters
from ..parameters import Budget
from ..problems.genetic import GeneticSolver
from ..runtime.spending import most_without_restarts
from ..toolkit import Cells, Landscape, Parameter, Params, Run, interrupted, kernel, record, running

SOURCE = 'asef, "8 Queens Solution with Genetic Algorithm", CodeProject, 2005'

POPULATION, CROSSOVER, MUTATION = shared_parameters(least_population=4, crossover="merge")
PARAMETERS = (
    POPULATION,
    Parameter(
        "gene_mutation_rate",
        float,
        0.005,
        "mutations per gene in each generation",
        low=0,
        high=1,
        tuning="0.0005..0.5:log",
    ),
    CROSSOVER,
    MUTATION,
)


class Buffers(NamedTuple):
    population: Population
    ranks: Ranks
    changed: Cells
    """Whether each member has changed in this generation, and so must be costed again."""
    to_cost: Cells
    """Scratch: a list of the changed members."""
    mutations: int
    """How many mutations each generation has."""
    mutation_work: int
    """Roughly how many cells one of them touches."""
    breeding: Breeding


def allocate(landscape: Landscape, params: Params) -> Buffers:
    size = params.population
    population = landscape.new_population(size)
    rate = Fraction(str(params.gene_mutation_rate))  # in binary, 0.29 * 100 would round down to 28
    mutations = int(rate * (size - 1) * landscape.n) + 1 if rate else 0
    return Buffers(
        population=population,
        ranks=new_ranks(size),
        changed=np.zeros(size, np.uint8),
        to_cost=np.zeros(size, np.int64),
        mutations=mutations,
        mutation_work=2 if params.mutation == SWAP else landscape.n,
        breeding=new_breeding(params, mutate_segment),
    )


def ranked(buffers: Buffers) -> NDArray[np.integer]:
    return buffers.population.genes[buffers.ranks.members, :-1]


@kernel
def search(run: Run, params: Params, buffers: Buffers) -> None:
    population, ranks = buffers.population, buffers.ranks
    if not populate(run, population):
        return
    reset_ranks(ranks)
    while True:
        sort_ranks(ranks, population.costs)
        record(run, population.costs[ranks.members[0]], genes_in(population, ranks.members[0]))
        if not running(run, population.size):
            return
        fill(buffers.changed, population.size, 0)
        if not (breed(run, params, buffers) and mutate_some(run, params, buffers) and cost_changed(run, buffers)):
            return
        run.iterations += 1
        run.evaluations += population.size


@kernel
def mutate_segment(run: Run, mutation: int, genes: Cells) -> None:
    low, high = segment(run)
    mutate(run, mutation, genes, low, high)


# Each step of a generation returns False if it was interrupted.


@kernel
def breed(run: Run, params: Params, buffers: Buffers) -> bool:
    population, members, breeding = buffers.population, buffers.ranks.members, buffers.breeding
    cuts = 0, 0
    for rank in range(population.size // 4 * 2):
        if interrupted(run, run.n):
            return False
        if rank & 1 == 0:  # ranks 2k and 2k + 1 are a pair, so `rank ^ 1` is the partner
            cuts = breeding.draw_cuts(run, params.crossover)
        child = members[population.size // 2 + rank]
        first, second = genes_in(population, members[rank]), genes_in(population, members[rank ^ 1])
        breeding.cross(run, params.crossover, cuts, first, second, genes_in(population, child), population.marks)
        buffers.changed[child] = 1
    return True


@kernel
def mutate_some(run: Run, params: Params, buffers: Buffers) -> bool:
    population = buffers.population
    for _ in range(buffers.mutations):
        if interrupted(run, buffers.mutation_work):
            return False
        member = buffers.ranks.members[1 + below(run, population.size - 1)]
        buffers.breeding.mutate(run, params.mutation, genes_in(population, member))
        buffers.changed[member] = 1
    return True


@kernel
def cost_changed(run: Run, buffers: Buffers) -> bool:
    population, count = buffers.population, 0
    for member in range(population.size):  # listing them first avoids a branch that cannot be predicted
        buffers.to_cost[count] = member
        count += buffers.changed[member]
    for index in range(count):
        if interrupted(run, population.work):
            return False
        member = buffers.to_cost[index]
        population.costs[member] = cost_of(run, population, genes_in(population, member))
    return True


def most_evaluations(landscape: Landscape, params: Params, budget: Budget) -> int | None:
    return most_without_restarts(budget, start=params.population, iteration=params.population)


solver = GeneticSolver(
    name="generational-ga",
    source=SOURCE,
    iteration="one generation",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 10_000},
    counts=CANDIDATES,
    most_evaluations=most_evaluations,
    search=search,
    allocate=allocate,
    boards=ranked,
    permutations_only=True,
)
