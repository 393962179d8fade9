"""Checks and costs boards in NumPy. It shares nothing with the solvers, so that a fault in them cannot hide itself."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_FOR_BITS = 32
"""Up to this n, a 64-bit word has a bit for each of the 2n - 1 diagonals."""
BOARDS_PER_CHUNK = 4096
"""Few enough to fit the processor's cache."""


def attacking_pairs(boards: NDArray[np.integer]) -> Any:
    """The cost of one board, or of each row of a table. A table is expected to hold mostly solutions."""
    n = boards.shape[-1]
    if boards.ndim == 2:
        costs, unsolved = np.zeros(len(boards), np.int64), ~are_solutions(boards, n)
        costs[unsolved] = [attacking_pairs(board) for board in boards[unsolved]]
        return costs
    rows = np.arange(n)
    on_lines = np.bincount(np.concatenate([boards, n + boards + rows, 4 * n + boards - rows]))
    return (on_lines @ (on_lines - 1)) // 2


def are_solutions(boards: NDArray[np.integer], n: int) -> NDArray[np.bool_]:
    """For each row of `boards`: are its n queens on n different columns, rising diagonals and falling diagonals?"""
    if boards.shape[1] != n:
        return np.zeros(len(boards), bool)
    if n <= MOST_FOR_BITS:
        chunks = np.array_split(boards, len(boards) // BOARDS_PER_CHUNK + 1)
        return np.concatenate([_by_bits(chunk, n) for chunk in chunks])
    return _by_sorting(boards, n)


def _by_bits(boards: NDArray[np.integer], n: int) -> NDArray[np.bool_]:
    """Sets a bit for each line in use, which is several times quicker than sorting. A solution uses n of each kind."""
    queens, rows = np.uint64(1) << boards.T.astype(np.uint64, order="C"), np.arange(n, dtype=np.uint64)[:, None]
    right = np.bitwise_or.reduce(queens) == 2**n - 1
    for shifts in (rows, rows[::-1]):
        right &= np.bitwise_count(np.bitwise_or.reduce(queens << shifts)) == n
    return right


def _by_sorting(boards: NDArray[np.integer], n: int) -> NDArray[np.bool_]:
    columns, rows = boards.astype(np.int32), np.arange(n, dtype=np.int32)
    wrong = (boards < 0) | (boards >= n)
    for lines in (columns + rows, columns - rows, columns):
        lines.sort(axis=1)
        wrong[:, 1:] |= lines[:, 1:] == lines[:, :-1]
    right = np.ones(len(boards), bool)
    right[np.flatnonzero(wrong) // n] = False
    return right
