"""Which queens of a board attack each other."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Board = NDArray[np.integer]


def attacked_rows(board: Board) -> NDArray[np.bool_]:
    attacked = np.zeros(len(board), bool)
    for lines in _lines(board):
        attacked |= np.bincount(lines)[lines] > 1
    return attacked


def attacking_groups(board: Board) -> Iterator[list[int]]:
    """The rows of the queens on each column or diagonal that holds several; every pair in a group attacks."""
    for lines in _lines(board):
        groups = defaultdict(list)
        for row in np.flatnonzero(np.bincount(lines)[lines] > 1).tolist():
            groups[lines[row]].append(row)
        yield from groups.values()


def attacking_neighbours(board: Board) -> list[tuple[int, int]]:
    """Enough pairs of rows that lines drawn between them join every attacking pair."""
    return [pair for group in attacking_groups(board) for pair in pairwise(group)]


def _lines(board: Board) -> tuple[NDArray[np.int64], ...]:
    """The number of the column, and of each of the two diagonals, that each queen stands on."""
    columns, rows = board.astype(np.int64), np.arange(len(board))
    return columns, columns + rows, columns - rows + len(board)
