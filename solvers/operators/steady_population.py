"""A population whose members are replaced two at a time, as in a steady-state genetic algorithm.

No genes are ever copied. Children are made in two spare rows (slots) of the genes, and a child that joins exchanges
slots with the member that leaves.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..native import Cells, kernel
from ..runtime.run import NO_LIMIT, Run, record
from .cells import enumerate_into
from .draws import draw_next
from .mutation import exchange
from .order import Queue, join, leave, line_up, new_queue
from .population import Population, cost_of, genes_in, populate

CHILDREN = 2


class SteadyPopulation(NamedTuple):
    members: Population
    slots: Cells
    """The slot of each member's genes, and then those of the two children."""
    child_costs: Cells
    queue: Queue
    """The order in which members leave."""
    worst_bucket: Cells
    """One cell: an upper bound on the highest bucket of the queue that is in use."""
    births: Cells
    """When each member joined; a younger member has a greater number."""
    entrants: Cells
    """All members, in any order. Tournaments draw from them."""
    draw_bits: int
    """How many bits it takes to number a tournament's draws."""


def new_steady_population(members: Population) -> SteadyPopulation:
    """`members` must have a spare slot for each of the CHILDREN."""
    slots, births, entrants = np.zeros((3, members.size + CHILDREN), np.int64)
    child_costs, worst_bucket = np.zeros(CHILDREN, np.int64), np.zeros(1, np.int64)
    draw_bits = members.size.bit_length()
    return SteadyPopulation(members, slots, child_costs, new_queue(members), worst_bucket, births, entrants, draw_bits)


def best_first(population: SteadyPopulation) -> NDArray[np.integer]:
    """The members' genes, in order of cost; among equals, the oldest first."""
    members = population.members
    order = np.lexsort((population.births[: members.size], members.costs))
    return members.genes[population.slots[order], :-1]


@kernel
def start_randomly(run: Run, population: SteadyPopulation) -> bool:
    """Fill the population with random permutations, count them and record the best. False if that was interrupted."""
    members = population.members
    if not populate(run, members):
        return False
    enumerate_into(population.slots, members.size + CHILDREN)
    enumerate_into(population.births, members.size)
    enumerate_into(population.entrants, members.size)
    population.worst_bucket[0] = line_up(members, population.queue)
    return True


@kernel
def hold_tournament(run: Run, population: SteadyPopulation, size: int) -> tuple[Cells, Cells]:
    """Draw `size` distinct members, and return the genes of the best two. Of equals, the one drawn first wins."""
    members, entrants = population.members, population.entrants
    best = second = NO_LIMIT
    for draw in range(size):
        member = draw_next(run, entrants, draw, members.size)
        # With the cost in the high bits and the draw in the low, min and max rank entrants without a branch.
        key = members.costs[member] << population.draw_bits | draw
        best, second = min(best, key), min(second, max(best, key))
    draw_mask = (1 << population.draw_bits) - 1
    return _genes(population, entrants[best & draw_mask]), _genes(population, entrants[second & draw_mask])


@kernel
def child_genes(population: SteadyPopulation, child: int) -> Cells:
    """Where child 0 or 1 is to be made."""
    return _genes(population, population.members.size + child)


@kernel
def cost_child(population: SteadyPopulation, child: int, genes: Cells) -> None:
    population.child_costs[child] = cost_of(population.members, genes)


@kernel
def replace_worst(run: Run, population: SteadyPopulation) -> None:
    """The two worst members leave, the youngest first among equals. The children join, and the better is recorded."""
    first_cost, second_cost = population.child_costs[0], population.child_costs[1]
    last, worst = leave(population.queue, population.worst_bucket[0])
    next_to_last, worst = leave(population.queue, worst)
    worst = _admit(run, population, 0, first_cost, last, worst)
    population.worst_bucket[0] = _admit(run, population, 1, second_cost, next_to_last, worst)
    if min(first_cost, second_cost) < run.best_cost:
        better = last if first_cost <= second_cost else next_to_last
        record(run, min(first_cost, second_cost), _genes(population, better))


@kernel
def _admit(run: Run, population: SteadyPopulation, child: int, cost: int, member: int, worst: int) -> int:
    """Give a child the number of a member that has left. Takes and returns the bound on the highest bucket."""
    members = population.members
    exchange(population.slots, member, members.size + child)
    members.costs[member], population.births[member] = cost, run.evaluations + child
    return join(members, population.queue, member, worst)


@kernel
def _genes(population: SteadyPopulation, member: int) -> Cells:
    return genes_in(population.members, population.slots[member])
