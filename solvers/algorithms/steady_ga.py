"""A steady-state genetic algorithm: the winners of a tournament have two children, who replace the two worst."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..contract import CANDIDATES
from ..operators.cells import enumerate_into
from ..operators.crossover import cross, draw_cuts
from ..operators.draws import below, draw_next, segment, uniform
from ..operators.mutation import SWAP, exchange, mutate
from ..operators.order import Queue, join, leave, line_up, new_queue
from ..operators.population import Population, cost_of, genes_in, populate, shared_parameters
from ..parameters import Budget
from ..problems.queens.objective import queens_population
from ..runtime.spending import most_without_restarts
from ..toolkit import NO_LIMIT, Cells, CompiledSolver, Parameter, Params, Run, kernel, record, running

SOURCE = 'The Persian tutorial "Solving the eight queens problem with a genetic algorithm", after Eiben and Smith'

POPULATION, CROSSOVER, MUTATION = shared_parameters(least_population=2, crossover="cut-fill")
PARAMETERS = (
    POPULATION,
    Parameter("tournament", int, 5, "members drawn, of which the best two breed", low=2, at_most="population"),
    Parameter("mutation_rate", float, 0.8, "the chance that a child mutates", low=0, high=1),
    CROSSOVER,
    MUTATION,
)


class Buffers(NamedTuple):
    population: Population
    queue: Queue
    slots: Cells
    """Where each member's genes are; then the two free slots, in which children are made."""
    births: Cells
    """By member: greater for the younger."""
    entrants: Cells
    """All members, in any order."""
    draw_bits: int
    """Enough to number a tournament's draws."""


def allocate(n: int, params: Params) -> Buffers:
    population = queens_population(n, params.population, spare_slots=2)
    slots, births, entrants = np.zeros((3, params.population + 2), np.int64)
    return Buffers(population, new_queue(population), slots, births, entrants, params.tournament.bit_length())


def ranked(buffers: Buffers) -> NDArray[np.integer]:
    population = buffers.population
    members = np.lexsort((buffers.births[: population.size], population.costs))
    return population.genes[buffers.slots[members], :-1]


@kernel
def search(run: Run, params: Params, buffers: Buffers) -> None:
    population, queue, slots, births, entrants, _ = buffers
    size = population.size
    if not populate(run, population):
        return
    enumerate_into(slots, size + 2)
    enumerate_into(births, size)
    enumerate_into(entrants, size)
    worst = line_up(population, queue)
    while running(run, 4 * run.n + params.tournament):
        parents = hold_tournament(run, params, buffers)
        costs = breed(run, params, buffers, parents)
        last, worst = leave(queue, worst)
        next_to_last, worst = leave(queue, worst)
        worst = admit(run, buffers, 0, costs[0], last, worst)
        worst = admit(run, buffers, 1, costs[1], next_to_last, worst)
        run.iterations += 1
        run.evaluations += 2
        if min(costs) < run.best_cost:
            record(run, min(costs), genes_in(population, slots[last if costs[0] <= costs[1] else next_to_last]))


@kernel
def hold_tournament(run: Run, params: Params, buffers: Buffers) -> tuple[int, int]:
    """The best two of some distinct members. A key is the cost and then the draw, so ties go to the earlier."""
    best = second = NO_LIMIT
    for draw in range(params.tournament):
        member = draw_next(run, buffers.entrants, draw, buffers.population.size)
        key = buffers.population.costs[member] << buffers.draw_bits | draw
        best, second = min(best, key), min(second, max(best, key))
    draws = ~(-1 << buffers.draw_bits)
    return buffers.entrants[best & draws], buffers.entrants[second & draws]


@kernel
def breed(run: Run, params: Params, buffers: Buffers, parents: tuple[int, int]) -> tuple[int, int]:
    """Make two children in the free slots, the better parent's first, and return their costs."""
    population, slots = buffers.population, buffers.slots
    first, second = genes_in(population, slots[parents[0]]), genes_in(population, slots[parents[1]])
    cuts = draw_cuts(run, params.crossover)
    costs = 0, 0
    for free in range(population.size, population.size + 2):
        child = genes_in(population, slots[free])
        cross(run, params.crossover, cuts, first, second, child, population.marks)
        if uniform(run) < params.mutation_rate:
            # The article's swap draws its positions independently, so they may coincide.
            low, high = (below(run, run.n), below(run, run.n)) if params.mutation == SWAP else segment(run)
            mutate(run, params.mutation, child, low, high)
        costs = costs[1], cost_of(population, child)
        first, second = second, first
    return costs


@kernel
def admit(run: Run, buffers: Buffers, child: int, cost: int, member: int, worst: int) -> int:
    """Child 0 or 1 takes the number of a member that has left, whose slot becomes free."""
    population = buffers.population
    exchange(buffers.slots, member, population.size + child)
    population.costs[member], buffers.births[member] = cost, run.evaluations + child
    return join(population, buffers.queue, member, worst)


def most_evaluations(n: int, params: Params, budget: Budget) -> int | None:
    return most_without_restarts(budget, start=params.population, iteration=2)


solver = CompiledSolver(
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
)
