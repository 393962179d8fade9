"""Two ways to find a population's worst member, the youngest among equals, when members come and go singly.

A heap serves any costs. Buckets are quicker, but only for a problem whose costs are known to be small whole numbers.
"""

from typing import NamedTuple

import numpy as np

from ..native import Cells, Kernel, kernel
from .cells import fill

NOBODY = -1


class Queue(NamedTuple):
    """Its kernels pass a `mark` from one to the next: the size of a heap, or a bound on the highest bucket in use."""

    join: Kernel
    """`join(queue, costs, member, mark) -> mark`, for a member that is younger than all the others."""
    leave: Kernel
    """`leave(queue, costs, mark) -> (member, mark)`"""
    births: Cells
    """When each member joined; a younger member has a greater number."""
    links: Cells
    """The heap itself, or the member beneath each member in its bucket."""
    last_bucket: int
    """All costs from this one up share a bucket, which is kept in order by comparing them."""
    tops: Cells
    """The member on top of each bucket, or NOBODY. Each bucket is a stack."""


def new_queue(size: int, usual_costs: int | None) -> Queue:
    """`usual_costs` is for whole costs from 0 of which nearly all are below it."""
    births, links = np.zeros((2, size), np.int64)
    if usual_costs is None:
        return Queue(_join_heap, _leave_heap, births, links, 0, np.zeros(1, np.int64))
    return Queue(_join_bucket, _leave_bucket, births, links, usual_costs, np.zeros(usual_costs + 1, np.int64))


@kernel
def line_up(queue: Queue, costs: Cells, size: int) -> int:
    """Queue all members, the lowest numbers as the oldest, and return the mark."""
    fill(queue.tops, queue.last_bucket + 1, NOBODY)
    mark = 0
    for member in range(size):
        queue.births[member] = member
        mark = queue.join(queue, costs, member, mark)
    return mark


@kernel
def _join_bucket(queue: Queue, costs: Cells, member: int, highest: int) -> int:
    cost = costs[member]
    bucket = min(cost, queue.last_bucket)
    link = queue.tops[bucket:]
    if bucket == queue.last_bucket:
        while link[0] != NOBODY and costs[link[0]] > cost:
            link = queue.links[link[0] :]
    queue.links[member] = link[0]
    link[0] = member
    return max(highest, bucket)


@kernel
def _leave_bucket(queue: Queue, costs: Cells, highest: int) -> tuple[int, int]:
    while queue.tops[highest] == NOBODY:
        highest -= 1
    member = queue.tops[highest]
    queue.tops[highest] = queue.links[member]
    return member, highest


@kernel
def _worse(queue: Queue, costs: Cells, one: int, other: int) -> bool:
    return (costs[one] > costs[other]) | ((costs[one] == costs[other]) & (queue.births[one] > queue.births[other]))


@kernel
def _join_heap(queue: Queue, costs: Cells, member: int, size: int) -> int:
    heap, place = queue.links, size
    while place > 0 and _worse(queue, costs, member, heap[(place - 1) >> 1]):
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place] = member
    return size + 1


@kernel
def _leave_heap(queue: Queue, costs: Cells, size: int) -> tuple[int, int]:
    """The gap at the root sinks to a leaf, and the heap's last member rises from there (Floyd's method)."""
    heap, last = queue.links, size - 1
    worst, place = heap[0], 0
    while 2 * place + 1 < last:
        left = 2 * place + 1
        child = left + ((left + 1 < last) & _worse(queue, costs, heap[left + 1], heap[left]))
        heap[place], place = heap[child], child
    _join_heap(queue, costs, heap[last], place)
    return worst, last
