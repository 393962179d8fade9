"""Arrays that hold group after group: group i is `values[bounds[i]:bounds[i + 1]]`.

With millions of runs, fresh memory costs more than arithmetic, so sums are taken a block at a time.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

BLOCK = 1 << 15
"""Rows whose intermediate results fit in the processor's cache."""
LONG_STRETCH = 256
"""The mean length from which copying stretches one by one beats an index of every row."""


class Stretches(NamedTuple):
    """Ranges of a frame's rows that hold consecutive seeds. Runs come in batches, so these are far fewer to sort."""

    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def find(cls, seeds: np.ndarray, *alike: np.ndarray) -> Self:
        """The longest within which each column of `alike` stays the same."""
        begins = np.ones(len(seeds), bool)
        for rows in blocks(len(seeds) - 1 if seeds.dtype.kind in "iu" else 0):
            earlier, later = seeds[:-1][rows], seeds[1:][rows]
            changes = (column[:-1][rows] != column[1:][rows] for column in alike)
            begins[1:][rows] = np.logical_or.reduce([later <= earlier, later - earlier != 1, *changes])
        starts = np.flatnonzero(begins)
        return cls(starts, np.diff(starts, append=len(seeds)))

    def take(self, index: np.ndarray) -> "Stretches":
        return Stretches(self.starts[index], self.lengths[index])

    def rows(self) -> np.ndarray:
        return np.repeat(self.starts - bounds_of(self.lengths)[:-1], self.lengths) + np.arange(self.lengths.sum())

    def of(self, column: np.ndarray, dtype: DTypeLike | None = None) -> np.ndarray:
        """The column's values in these stretches, end to end."""
        long = self.lengths.sum() > LONG_STRETCH * len(self.lengths)
        pieces = map(slice, self.starts.tolist(), (self.starts + self.lengths).tolist()) if long else [self.rows()]
        return np.concatenate([column[rows] for rows in pieces], dtype=dtype, casting="unsafe")


def bounds_of(sizes: np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum(sizes, dtype=np.int64))


def reduce_groups(operation: np.ufunc, values: np.ndarray, bounds: np.ndarray, empty: float) -> np.ndarray:
    """Reduce each group; `reduceat` alone misreads an empty one."""
    filled = bounds[1:] > bounds[:-1]
    result = np.full(len(filled), empty)
    result[filled] = operation.reduceat(values, bounds[:-1][filled], dtype=result.dtype)
    return result


def count_groups(chosen: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    return np.array([np.count_nonzero(chosen[start:stop]) for start, stop in pairwise(bounds.tolist())], np.int64)


def blocks(size: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, size, BLOCK))


def grouped_blocks(bounds: np.ndarray) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """Each block's groups, its rows, and the groups' bounds within it.

    A block is some whole groups, or part of one, so that how a group's sums are rounded depends on no other group.
    """
    first = 0
    while first < len(bounds) - 1:
        last = max(first + 1, int(bounds.searchsorted(bounds[first] + BLOCK, "right")) - 1)
        for start in range(bounds[first], bounds[last], BLOCK):
            stop = min(start + BLOCK, bounds[last])
            yield slice(first, last), slice(start, stop), bounds[first : last + 1].clip(start, stop) - start
        first = last
