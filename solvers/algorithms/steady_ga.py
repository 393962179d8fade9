"""A steady-state genetic algorithm: the winners of a tournament have two children, who replace the two worst."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..contract import CANDIDATES
from ..operators.breeding import Breeding, new_breeding
from ..operators.draws import below, segment, uniform
from ..operators.mutation import SWAP, mutate
from ..operators.population import shared_parameters
from ..operators.steady_population import (
    CHILDREN,
    SteadyPopulation,
    best_first,
    child_genes,
    cost_child,
    hold_tournament,
    new_steady_population,
    replace_worst,
    start_randomly,
)
from ..parameters import Budget
from ..problems.genetic import GeneticSolver
from ..runtime.spending import most_without_restarts
from ..toolkit import Cells, Landscape, Parameter, Params, Run, kernel, running

SOURCE = 'The Persian tutorial "Solving the eight queens problem with a genetic algorithm", after Eiben and Smith'

POPULATION, CROSSOVER, MUTATION = shared_parameters(least_population=2, crossover="cut-fill")
PARAMETERS = (
    POPULATION,
    Parameter(
        "tournament",
        int,
        5,
        "members drawn, of which the best two breed",
        low=2,
        at_most="population",
        tuning="2..50:log",
    ),
    Parameter("mutation_rate", float, 0.8, "the chance that a child mutates", low=0, high=1),
    CROSSOVER,
    MUTATION,
)


class Buffers(NamedTuple):
    population: SteadyPopulation
    breeding: Breeding


@kernel
def search(run: Run, params: Params, buffers: Buffers) -> None:
    population, breeding = buffers
    if not start_randomly(run, population):
        return
    while running(run, 4 * population.members.work + params.tournament):
        first, second = hold_tournament(run, population, params.tournament)
        cuts = breeding.draw_cuts(run, params.crossover)
        for child in range(CHILDREN):
            genes = child_genes(population, child)
            breeding.cross(run, params.crossover, cuts, first, second, genes, population.members.marks)
            if uniform(run) < params.mutation_rate:
                breeding.mutate(run, params.mutation, genes)
            cost_child(run, population, child, genes)
            first, second = second, first
        run.iterations += 1
        run.evaluations += CHILDREN
        replace_worst(run, population)


@kernel
def mutate_once(run: Run, mutation: int, genes: Cells) -> None:
    """The article's swap draws its two positions independently, so they may coincide."""
    low, high = (below(run, run.n), below(run, run.n)) if mutation == SWAP else segment(run)
    mutate(run, mutation, genes, low, high)


def allocate(landscape: Landscape, params: Params) -> Buffers:
    population = new_steady_population(landscape.new_population(params.population, CHILDREN), landscape.usual_costs)
    return Buffers(population, new_breeding(params, mutate_once))


def ranked(buffers: Buffers) -> NDArray[np.integer]:
    return best_first(buffers.population)


def most_evaluations(landscape: Landscape, params: Params, budget: Budget) -> int | None:
    return most_without_restarts(budget, start=params.population, iteration=CHILDREN)


solver = GeneticSolver(
    name="steady-ga",
    source=SOURCE,
    iteration="one tournament and its two children",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 10_000},
    counts=CANDIDATES,
    most_evaluations=most_evaluations,
    search=search,
    allocate=allocate,
    boards=ranked,
    permutations_only=True,
)
