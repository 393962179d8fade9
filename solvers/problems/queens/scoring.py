"""Checking and costing a board in plain Python, for users' solvers and any other caller outside a kernel."""

from array import array
from collections.abc import Callable
from functools import lru_cache
from operator import getitem
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..candidates import as_list, whole_values

# Up to this size, NumPy's overhead per call outweighs its speed per queen.
LARGEST_PACKED = 64

Columns = bytes | array
BoardJudge = Callable[[Any], tuple[int, Columns]]
"""From a board to its cost and a copy of its columns."""


def cost(board: ArrayLike) -> int:
    """The attacking pairs on a board of one queen per row, `board[row]` being her column, from 0."""
    columns = np.asarray(board)
    if columns.ndim != 1 or not columns.size or columns.dtype.kind not in "iuf":
        raise ValueError("a board is a list of n integers, each from 0 to n - 1")
    return judge_for(columns.size)(columns)[0]


def fitness(cost: int) -> float:
    """The fitness of `steady-ga`'s article, which orders boards as their cost does."""
    return 1 / (2 * cost) if cost else 2.0


@lru_cache(maxsize=LARGEST_PACKED)
def judge_for(n: int) -> BoardJudge:
    """The quickest way to check and cost boards of this size. What is no such board raises an error that says why."""
    return _packed_judge(n) if n <= LARGEST_PACKED else _array_judge(n)


def _first_lines(n: int) -> np.ndarray:
    """The column, diagonal and antidiagonal through each row's first square; a queen adds its column to all three."""
    rows = np.arange(n)
    return np.array([0 * rows, 2 * n - 1 - rows, 3 * n - 1 + rows])


def _packed_judge(n: int) -> BoardJudge:
    """A square is a long integer with a byte per line, so the sum of a board's squares counts every line's queens."""
    firsts = [sum(256**line for line in lines) for lines in _first_lines(n).T.tolist()]
    squares = [tuple(first << 8 * column for column in range(n)) for first in firsts]
    pairs = [queens * (queens - 1) // 2 for queens in range(n + 1)]
    lines = 5 * n - 2

    def judge(board: Any) -> tuple[int, Columns]:
        if type(board) is not list:
            board = board.tolist() if type(board) is np.ndarray and board.ndim else as_list(board)
        try:
            if len(board) != n:
                raise ValueError
            columns = bytes(board)
            counts = sum(map(getitem, squares, columns)).to_bytes(lines)
        except (TypeError, ValueError, IndexError):
            pass
        else:
            attacks = 0
            for queens in counts.translate(None, b"\0\1"):  # only the lines with several queens
                attacks += pairs[queens]
            return attacks, columns
        return judge(whole_values(board, n, n))

    return judge


def _array_judge(n: int) -> BoardJudge:
    firsts = _first_lines(n)

    def judge(board: Any) -> tuple[int, Columns]:
        whole = type(board) is np.ndarray and board.dtype.kind in "iu" and board.ndim == 1
        cells = board.astype(np.int64, copy=False).tobytes() if whole else as_list(board)
        try:
            columns = array("q", cells)
            # Read as unsigned, a negative column is a huge one.
            if len(columns) != n or np.frombuffer(columns, np.uint64).max() >= n:
                raise ValueError
        except (TypeError, ValueError, OverflowError):
            pass
        else:
            counts = np.bincount((firsts + np.frombuffer(columns, np.int64)).ravel())
            return (int(counts.dot(counts)) - 3 * n) // 2, columns
        return judge(whole_values(as_list(board), n, n))

    return judge
