"""What a board is worth, for callers in Python."""

import numpy as np
from numpy.typing import ArrayLike


def cost(board: ArrayLike) -> int:
    """The attacking pairs on a board of one queen per row, `board[row]` being her column, from 0."""
    columns = np.asarray(board)
    n = columns.size
    if columns.ndim != 1 or columns.dtype.kind not in "iu" or not n or columns.min() < 0 or columns.max() >= n:
        raise ValueError("a board is a list of n integers, each from 0 to n - 1")
    columns, rows = columns.astype(np.int64), np.arange(n)
    queens_per_line = (np.bincount(lines) for lines in (columns, columns + rows, columns - rows + n))
    return sum(int(queens @ (queens - 1)) for queens in queens_per_line) // 2


def fitness(cost: int) -> float:
    """The fitness of `steady-ga`'s article, which orders boards as their cost does."""
    return 1 / (2 * cost) if cost else 2.0
