"""A population whose members are replaced two at a time, as in a steady-state genetic algorithm.

No genes are ever copied. Children are made in two spare rows (slots) of the genes, and a child that joins exchanges
slots with the member that leaves.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..native import Cells, kernel
from ..native.primitives import select
from ..runtime.run import Run, record
from .cells import enumerate_into
from .draws import draw_next
from .mutation import exchange
from .population import Population, cost_of, genes_in, populate
from .queues import Queue, line_up, new_queue

CHILDREN = 2


class SteadyPopulation(NamedTuple):
    members: Population
    slots: Cells
    """The slot of each member's genes, and then those of the two children."""
    child_costs: Cells
    queue: Queue
    """The order in which members leave."""
    mark: Cells
    """One cell: the queue's mark."""
    entrants: Cells
    """All members, in any order. Tournaments draw from them."""


def new_steady_population(members: Population, usual_costs: int | None) -> SteadyPopulation:
    """`members` must have a spare slot for each of the CHILDREN."""
    slots, entrants = np.zeros((2, members.size + CHILDREN), np.int64)
    child_costs, queue = np.zeros(CHILDREN, members.costs.dtype), new_queue(members.size, usual_costs)
    return SteadyPopulation(members, slots, child_costs, queue, np.zeros(1, np.int64), entrants)


def best_first(population: SteadyPopulation) -> NDArray[np.integer]:
    """The members' genes, in order of cost; among equals, the oldest first."""
    members = population.members
    order = np.lexsort((population.queue.births, members.costs[: members.size]))
    return members.genes[population.slots[order], :-1]


@kernel
def start_randomly(run: Run, population: SteadyPopulation) -> bool:
    """Fill the population with random permutations, count them and record the best. False if that was interrupted."""
    members = population.members
    if not populate(run, members):
        return False
    enumerate_into(population.slots, members.size + CHILDREN)
    enumerate_into(population.entrants, members.size)
    population.mark[0] = line_up(population.queue, members.costs, members.size)
    return True


@kernel
def hold_tournament(run: Run, population: SteadyPopulation, size: int) -> tuple[Cells, Cells]:
    """Draw `size` distinct members, and return the genes of the best two. Of equals, the one drawn first wins."""
    members = population.members
    best = second = 0
    best_cost = second_cost = members.ceiling
    for draw in range(size):
        member = draw_next(run, population.entrants, draw, members.size)
        cost = members.costs[member]
        second = select(cost < best_cost, best, select(cost < second_cost, member, second))
        best = select(cost < best_cost, member, best)
        best_cost, second_cost = min(best_cost, cost), min(second_cost, max(best_cost, cost))
    return _genes(population, best), _genes(population, second)


@kernel
def child_genes(population: SteadyPopulation, child: int) -> Cells:
    """Where child 0 or 1 is to be made."""
    return _genes(population, population.members.size + child)


@kernel
def cost_child(run: Run, population: SteadyPopulation, child: int, genes: Cells) -> None:
    population.child_costs[child] = cost_of(run, population.members, genes)


@kernel
def replace_worst(run: Run, population: SteadyPopulation) -> None:
    """The two worst members leave, the youngest first among equals. The children join, and the better is recorded."""
    queue, costs = population.queue, population.members.costs
    first_cost, second_cost = population.child_costs[0], population.child_costs[1]
    last, mark = queue.leave(queue, costs, population.mark[0])
    next_to_last, mark = queue.leave(queue, costs, mark)
    mark = _admit(run, population, 0, first_cost, last, mark)
    population.mark[0] = _admit(run, population, 1, second_cost, next_to_last, mark)
    if min(first_cost, second_cost) < run.best_cost:
        better = last if first_cost <= second_cost else next_to_last
        record(run, min(first_cost, second_cost), _genes(population, better))


@kernel
def _admit(run: Run, population: SteadyPopulation, child: int, cost: Any, member: int, mark: int) -> int:
    """Give a child the number of a member that has left. Takes and returns the queue's mark."""
    members, queue = population.members, population.queue
    exchange(population.slots, member, members.size + child)
    members.costs[member], queue.births[member] = cost, run.evaluations + child
    return queue.join(queue, members.costs, member, mark)


@kernel
def _genes(population: SteadyPopulation, member: int) -> Cells:
    return genes_in(population.members, population.slots[member])
