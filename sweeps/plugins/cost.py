"""Checking and costing a board that a user's solver hands over, without a compiler."""

from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache
from numbers import Integral
from operator import getitem
from typing import Any

import numpy as np

# Up to this size, NumPy's overhead per call outweighs its speed per queen.
LARGEST_PACKED = 64

Columns = bytes | array
Judge = Callable[[Any], tuple[int, Columns]]
"""From a board to its cost and a copy of its columns."""


@lru_cache(maxsize=LARGEST_PACKED)
def judge_for(n: int) -> Judge:
    return _packed_judge(n) if n <= LARGEST_PACKED else _array_judge(n)


def _first_lines(n: int) -> np.ndarray:
    """The column, diagonal and antidiagonal through each row's first square; a queen adds its column to all three."""
    rows = np.arange(n)
    return np.array([0 * rows, 2 * n - 1 - rows, 3 * n - 1 + rows])


def _packed_judge(n: int) -> Judge:
    """A square is a long integer with a byte per line, so the sum of a board's squares counts every line's queens."""
    firsts = [sum(256**line for line in lines) for lines in _first_lines(n).T.tolist()]
    squares = [tuple(first << 8 * column for column in range(n)) for first in firsts]
    pairs = [queens * (queens - 1) // 2 for queens in range(n + 1)]
    lines = 5 * n - 2

    def judge(board: Any) -> tuple[int, Columns]:
        if type(board) is not list:
            board = board.tolist() if type(board) is np.ndarray and board.ndim else _as_list(board)
        try:
            if len(board) != n:
                raise ValueError
            columns = bytes(board)
            counts = sum(map(getitem, squares, columns)).to_bytes(lines)
        except (TypeError, ValueError, IndexError):
            raise _fault(board, n) from None
        cost = 0
        for queens in counts.translate(None, b"\0\1"):
            cost += pairs[queens]
        return cost, columns

    return judge


def _array_judge(n: int) -> Judge:
    firsts = _first_lines(n)

    def judge(board: Any) -> tuple[int, Columns]:
        whole = type(board) is np.ndarray and board.dtype.kind in "iu" and board.ndim == 1
        cells = board.astype(np.int64, copy=False).tobytes() if whole else _as_list(board)
        try:
            columns = array("q", cells)
            # Read as unsigned, a negative column is a huge one.
            if len(columns) != n or np.frombuffer(columns, np.uint64).max() >= n:
                raise ValueError
        except (TypeError, ValueError, OverflowError):
            raise _fault(_as_list(board), n) from None
        counts = np.bincount((firsts + np.frombuffer(columns, np.int64)).ravel())
        return (int(counts.dot(counts)) - 3 * n) // 2, columns

    return judge


def _as_list(board: Any) -> list[Any]:
    if isinstance(board, list):
        return board
    ordered = board.tolist() if hasattr(board, "tolist") else board
    if not isinstance(ordered, Sequence):
        raise TypeError(f"a board is a list, tuple or array of columns, not of type {type(board).__name__}")
    return list(ordered)


def _fault(board: list[Any], n: int) -> Exception:
    if len(board) != n:
        return ValueError(f"the board has length {len(board)}, but n is {n}: give one column for each row")
    row, column = next((r, c) for r, c in enumerate(board) if not (isinstance(c, Integral) and 0 <= int(c) < n))
    if isinstance(column, Integral):
        return ValueError(f"board[{row}] is {column}, out of range: columns run from 0 to {n - 1}")
    return TypeError(f"board[{row}] is {column!r:.40}, of type {type(column).__name__}: a column is an integer")
