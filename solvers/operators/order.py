"""Sorts a population by cost. Members of equal cost keep their order."""

from typing import Any, NamedTuple

import numpy as np

from ..native import Cells, kernel
from ..native.primitives import select
from .cells import copy, enumerate_into, fill


class Ranks(NamedTuple):
    size: int
    members: Cells
    """The member at each rank, from the best."""
    unsorted: Cells
    """Scratch: the members in their previous order."""
    buckets: int
    starts: Cells
    """Scratch: the next free rank of each bucket."""


def new_ranks(size: int) -> Ranks:
    members, unsorted = np.zeros((2, size), np.int64)
    buckets = 4 * size + 32  # with many more, counting would be slower than merging
    return Ranks(size, members, unsorted, buckets, np.zeros(buckets + 1, np.int64))


@kernel
def reset_ranks(ranks: Ranks) -> None:
    enumerate_into(ranks.members, ranks.size)


@kernel
def cost_range(costs: Cells, size: int) -> tuple[Any, Any]:
    lowest = highest = costs[0]
    for member in range(size):
        lowest, highest = min(lowest, costs[member]), max(highest, costs[member])
    return lowest, highest


@kernel
def sort_ranks(ranks: Ranks, costs: Cells) -> None:
    """Sort by counting where the costs are a few whole steps apart, and otherwise by merging."""
    lowest, highest = cost_range(costs, ranks.size)
    countable = highest - lowest < ranks.buckets
    if countable:
        for member in range(ranks.size):
            countable &= lowest + int(costs[member] - lowest) == costs[member]
    if countable:
        _sort_by_counting(ranks, costs, lowest, int(highest - lowest) + 1)
    else:
        _sort_by_merging(ranks, costs)


@kernel
def _sort_by_counting(ranks: Ranks, costs: Cells, lowest: Any, buckets: int) -> None:
    copy(ranks.members, ranks.unsorted, ranks.size)
    fill(ranks.starts, buckets + 1, 0)
    for member in range(ranks.size):
        ranks.starts[int(costs[member] - lowest) + 1] += 1
    total = 0
    for bucket in range(buckets):
        total += ranks.starts[bucket]
        ranks.starts[bucket] = total
    for old_rank in range(ranks.size):
        member = ranks.unsorted[old_rank]
        bucket = int(costs[member] - lowest)
        rank = ranks.starts[bucket]
        ranks.starts[bucket], ranks.members[rank] = rank + 1, member


@kernel
def _sort_by_merging(ranks: Ranks, costs: Cells) -> None:
    source, merged, width = ranks.unsorted, ranks.members, 1
    while width < ranks.size:
        copy(merged, source, ranks.size)
        for first in range(0, ranks.size - width, 2 * width):
            middle, end = first + width, min(first + 2 * width, ranks.size)
            left, right, rank = first, middle, first
            while left < middle and right < end:
                overtakes = costs[source[right]] < costs[source[left]]
                merged[rank] = select(overtakes, source[right], source[left])
                left, right, rank = left + 1 - overtakes, right + overtakes, rank + 1
            copy(source[left:], merged[rank:], middle - left)  # what is left of the right half is in place already
        width *= 2
