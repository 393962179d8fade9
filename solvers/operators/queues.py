"""Two ways to find a population's worst member, the youngest among equals, when members come and go singly.

A heap serves any costs. Buckets are quicker, but only for a problem whose costs are known to be small whole numbers.
"""

from typing import NamedTuple

import numpy as np

from ..native import Cells, Kernel, kernel
from ..native.primitives import highest_bit
from .cells import fill

NOBODY = -1
WORD_BITS = 64


class Queue(NamedTuple):
    """Its kernels pass on a `mark`: the size of a heap, or a bound on the highest word of `in_use` that is not 0."""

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
    in_use: Cells
    """A bit for each bucket, in words of WORD_BITS. It finds the highest bucket in use with no unpredictable loop."""


def new_queue(size: int, usual_costs: int | None) -> Queue:
    """`usual_costs` is for whole costs from 0 of which nearly all are below it."""
    births, links = np.zeros((2, size), np.int64)
    join, leave = (_join_heap, _leave_heap) if usual_costs is None else (_join_bucket, _leave_bucket)
    last_bucket = usual_costs or 0
    tops, in_use = np.zeros(last_bucket + 1, np.int64), np.zeros(last_bucket // WORD_BITS + 1, np.int64)
    return Queue(join, leave, births, links, last_bucket, tops, in_use)


@kernel
def line_up(queue: Queue, costs: Cells, size: int) -> int:
    """Queue all members, the lowest numbers as the oldest, and return the mark."""
    fill(queue.tops, queue.last_bucket + 1, NOBODY)
    fill(queue.in_use, queue.last_bucket // WORD_BITS + 1, 0)
    mark = 0
    for member in range(size):
        queue.births[member] = member
        mark = queue.join(queue, costs, member, mark)
    return mark


@kernel
def _join_bucket(queue: Queue, costs: Cells, member: int, word: int) -> int:
    cost = costs[member]
    bucket = min(cost, queue.last_bucket)
    link = queue.tops[bucket:]
    if bucket == queue.last_bucket:
        while link[0] != NOBODY and costs[link[0]] > cost:
            link = queue.links[link[0] :]
    queue.links[member] = link[0]
    link[0] = member
    queue.in_use[bucket // WORD_BITS] |= 1 << bucket % WORD_BITS
    return max(word, bucket // WORD_BITS)


@kernel
def _leave_bucket(queue: Queue, costs: Cells, word: int) -> tuple[int, int]:
    while not queue.in_use[word]:
        word -= 1
    bit = highest_bit(queue.in_use[word])
    top = queue.tops[word * WORD_BITS + bit :]
    member = top[0]
    top[0] = queue.links[member]
    queue.in_use[word] ^= (queue.links[member] == NOBODY) << bit
    return member, word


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
