"""Two ways to keep a population in order of cost, with equals in the order in which they came.

Both put members in a bucket for each cost, which is quicker than comparing them. Only those in the last bucket, which
holds all the unusually high costs, are compared.
"""

from typing import NamedTuple

import numpy as np

from ..native import Cells, kernel
from .cells import copy, enumerate_into, fill
from .population import Population

NOBODY = -1


class Ranks(NamedTuple):
    """The whole order, for when most members change at once."""

    members: Cells
    """The member at each rank, from the best."""
    unsorted: Cells
    """Scratch: the members in their previous order."""
    starts: Cells
    """Scratch: the next free rank of each bucket."""


def new_ranks(population: Population) -> Ranks:
    members, unsorted = np.zeros((2, population.size), np.int64)
    return Ranks(members, unsorted, np.zeros(population.last_bucket + 2, np.int64))


@kernel
def reset_ranks(population: Population, ranks: Ranks) -> None:
    enumerate_into(ranks.members, population.size)


@kernel
def sort_ranks(population: Population, ranks: Ranks) -> None:
    """A counting sort, so members of equal cost keep their order."""
    costs, highest = population.costs, 0
    for member in range(population.size):
        highest = max(highest, costs[member])
    last = min(highest, population.last_bucket)
    copy(ranks.members, ranks.unsorted, population.size)
    fill(ranks.starts, last + 2, 0)
    for member in range(population.size):
        ranks.starts[min(costs[member], last) + 1] += 1
    total = 0
    for bucket in range(last + 1):
        total += ranks.starts[bucket]
        ranks.starts[bucket] = total
    for old_rank in range(population.size):
        member = ranks.unsorted[old_rank]
        bucket = min(costs[member], last)
        rank = ranks.starts[bucket]
        ranks.starts[bucket] = rank + 1
        if costs[member] >= population.last_bucket:  # this bucket begins at rank `total`, and is sorted by insertion
            while rank > total and costs[ranks.members[rank - 1]] > costs[member]:
                ranks.members[rank] = ranks.members[rank - 1]
                rank -= 1
        ranks.members[rank] = member


class Queue(NamedTuple):
    """Finds the worst member, for when members come and go singly. Each bucket is a stack, with the youngest on top."""

    tops: Cells
    """The member on top of each bucket, or NOBODY."""
    beneath: Cells
    """The member beneath each member, or NOBODY."""


def new_queue(population: Population) -> Queue:
    return Queue(np.zeros(population.last_bucket + 1, np.int64), np.zeros(population.size, np.int64))


@kernel
def join(population: Population, queue: Queue, member: int, worst: int) -> int:
    """Put a member behind all that cost no more. Takes and returns an upper bound on the highest bucket in use."""
    cost = population.costs[member]
    bucket = min(cost, population.last_bucket)
    link = queue.tops[bucket:]
    if bucket == population.last_bucket:
        while link[0] != NOBODY and population.costs[link[0]] > cost:
            link = queue.beneath[link[0] :]
    queue.beneath[member] = link[0]
    link[0] = member
    return max(worst, bucket)


@kernel
def line_up(population: Population, queue: Queue) -> int:
    """Queue all members, the lowest numbers as the oldest, and return the highest bucket in use."""
    fill(queue.tops, population.last_bucket + 1, NOBODY)
    worst = 0
    for member in range(population.size):
        worst = join(population, queue, member, worst)
    return worst


@kernel
def leave(queue: Queue, worst: int) -> tuple[int, int]:
    """Remove the worst member, and return it and its bucket. `worst` is an upper bound on the highest bucket in use."""
    while queue.tops[worst] == NOBODY:
        worst -= 1
    member = queue.tops[worst]
    queue.tops[worst] = queue.beneath[member]
    return member, worst
