"""Arrays that hold group after group: group i is `values[bounds[i]:bounds[i + 1]]`.

With millions of runs, fresh memory costs more than arithmetic, so sums are taken a block at a time.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

BLOCK = 1 << 15
"""Rows whose intermediate results fit in the processor's cache."""
LONG_STRETCH = 256
"""The mean length from which copying stretches one by one beats an index of every row."""


class Stretches:
    """Some stretches of a frame's rows, in a new order."""

    def __init__(self, starts: np.ndarray, lengths: np.ndarray) -> None:
        self._rows: list[slice] | list[np.ndarray]
        if lengths.sum() > LONG_STRETCH * len(lengths):
            self._rows = list(map(slice, starts.tolist(), (starts + lengths).tolist()))
        else:
            self._rows = [rows_of(starts, lengths)]

    def of(self, column: np.ndarray, dtype: DTypeLike | None = None) -> np.ndarray:
        return np.concatenate([column[rows] for rows in self._rows], dtype=dtype, casting="unsafe")


def stretch_starts(seeds: np.ndarray, *alike: np.ndarray) -> np.ndarray:
    """Where each stretch of consecutive seeds begins. Runs come in batches, so these are far fewer to sort."""
    begins = np.ones(len(seeds), bool)
    for rows in blocks(len(seeds) - 1):
        pairs = slice(rows.start, rows.stop + 1)
        changes = (np.diff(column[pairs]) != 0 for column in alike)
        begins[1:][rows] = np.logical_or.reduce([np.diff(seeds[pairs].astype(np.int64)) != 1, *changes])
    return np.flatnonzero(begins)


def rows_of(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return np.repeat(starts - bounds_of(lengths)[:-1], lengths) + np.arange(lengths.sum())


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
