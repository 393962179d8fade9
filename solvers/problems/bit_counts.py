"""Counts on a string of bits, LANES of them at a time. Arrays of genes have LANES spare cells at the end for this."""

from ..native import Cells, kernel
from ..native.primitives import LANES, count_bits, highest_bit, nonzero_mask, rarely


@kernel
def count_ones(genes: Cells, count: int) -> int:
    ones = 0
    while count > LANES:
        ones += count_bits(nonzero_mask(genes, LANES))
        genes, count = genes[LANES:], count - LANES
    return ones + count_bits(nonzero_mask(genes, count))


@kernel
def leading_ones(genes: Cells, count: int) -> int:
    """The length of the run of ones that begins the first `count` genes."""
    length = 0
    while length < count:
        mask = nonzero_mask(genes[length:], min(LANES, count - length))
        if mask != -1:
            return length + count_bits(mask & ~(mask + 1))
        length += LANES
    return length


@kernel
def trailing_zeros(genes: Cells, count: int) -> int:
    """The length of the run of zeros that ends the first `count` genes."""
    end = count
    while end > 0:
        first = max(0, end - LANES)
        mask = nonzero_mask(genes[first:], end - first)
        if mask:
            return count - 1 - first - highest_bit(mask)
        end = first
    return count


@kernel
def head_after_flip(genes: Cells, n: int, head: int, position: int) -> int:
    """How long the leading run of ones, now `head`, would be if the bit at `position` were flipped."""
    if rarely(position == head):
        return head + 1 + leading_ones(genes[head + 1 :], n - head - 1)
    return min(head, position)


@kernel
def tail_after_flip(genes: Cells, n: int, tail: int, position: int) -> int:
    """The same for the trailing run of zeros."""
    if rarely(position == n - 1 - tail):
        return tail + 1 + trailing_zeros(genes, position)
    return min(tail, n - 1 - position)
