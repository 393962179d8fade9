"""A board with a count of the queens on every line, so that the attacks on a square take three reads."""

from typing import NamedTuple

import numpy as np

from ...native import Cells, kernel
from ...native.primitives import LANES
from ...operators.cells import fill
from ...operators.draws import below, permute
from ...runtime.run import Run, record


class Board(NamedTuple):
    n: int
    queens: Cells
    """queens[row] is a column."""
    columns: Cells
    """How many queens stand in each column."""
    rising: Cells
    """How many stand on each rising diagonal, indexed by row + column."""
    falling: Cells
    """How many stand on each falling diagonal, indexed by n - row + column."""
    lines: Cells
    """The one array of which those three are parts."""


def narrowest(n: int) -> type[np.unsignedinteger]:
    """The smallest integer type for a board's cells. The counts through one square add up to n + 2 at most."""
    return np.uint8 if n + 2 < 2**8 else np.uint16 if n + 2 < 2**16 else np.uint32


def highest_cost(n: int) -> int:
    """The cost of a board on which every pair of queens attack each other."""
    return n * (n - 1) // 2


def new_board(n: int) -> Board:
    lines = np.zeros(5 * n + LANES, narrowest(n))  # a scan reads LANES cells at once, even from the last count
    queens = np.zeros(n + LANES, lines.dtype)[:n]  # `diagonal_pairs` reads past the last queen
    return Board(n, queens, lines[:n], lines[n : 3 * n], lines[3 * n : 5 * n], lines)


@kernel
def clear(board: Board) -> None:
    _clear_counts(board.lines, 5 * board.n)


@kernel
def _clear_counts(counts: Cells, count: int) -> None:
    """Clear the last `count` of a board's counts, and perhaps some of the spare cells after them."""
    if count <= LANES:
        fill(counts, LANES, 0)  # a fixed length takes a single instruction
    else:
        fill(counts, count, 0)


@kernel
def on_diagonals(board: Board, row: int, column: int) -> int:
    return board.rising[row + column] + board.falling[board.n - row + column]


@kernel
def attacks(board: Board, row: int, column: int) -> int:
    """How many queens attack a square on which none stands."""
    return board.columns[column] + on_diagonals(board, row, column)


@kernel
def attackers(board: Board, row: int) -> int:
    """How many other queens attack this row's."""
    return attacks(board, row, board.queens[row]) - 3  # she is counted on her own three lines


@kernel
def _count_diagonals(board: Board, row: int, column: int, change: int) -> None:
    board.rising[row + column] += change
    board.falling[board.n - row + column] += change


@kernel
def place(board: Board, row: int, column: int) -> int:
    """Put a queen on a row that has none, and return the cost that she adds."""
    added = attacks(board, row, column)
    board.queens[row] = column
    board.columns[column] += 1
    _count_diagonals(board, row, column, 1)
    return added


@kernel
def move_change(board: Board, row: int, column: int) -> int:
    """What moving this row's queen to another column would add to the cost."""
    return attacks(board, row, column) - attackers(board, row)


@kernel
def move(board: Board, row: int, column: int) -> None:
    origin = board.queens[row]
    board.columns[origin] -= 1
    _count_diagonals(board, row, origin, -1)
    place(board, row, column)


@kernel
def _aligned(board: Board, row: int, other: int) -> int:
    """1 if two rows' queens share a diagonal, and otherwise 0. Swapping the rows does not change that."""
    down, across = row - other, board.queens[row] - board.queens[other]
    return int((down == across) | (down == -across))


@kernel
def attacks_after_swap(board: Board, row: int, other: int) -> int:
    """On a permutation: the attacking pairs that two distinct rows would be part of once swapped."""
    arriving = on_diagonals(board, row, board.queens[other]) + on_diagonals(board, other, board.queens[row])
    return arriving + _aligned(board, row, other)


@kernel
def swap_change(board: Board, row: int, other: int) -> int:
    """On a permutation: what swapping two distinct rows would add to the cost."""
    # Each of the two queens is counted on her own two diagonals.
    present = on_diagonals(board, row, board.queens[row]) + on_diagonals(board, other, board.queens[other]) - 4
    return attacks_after_swap(board, row, other) - (present - _aligned(board, row, other))


@kernel
def swap(board: Board, row: int, other: int) -> None:
    column, other_column = board.queens[row], board.queens[other]
    _count_diagonals(board, row, column, -1)
    _count_diagonals(board, other, other_column, -1)
    _count_diagonals(board, row, other_column, 1)
    _count_diagonals(board, other, column, 1)
    board.queens[row], board.queens[other] = other_column, column


@kernel
def permutation_cost(board: Board, queens: Cells) -> int:
    """The cost of any permutation. It leaves the board's diagonal counts as those of `queens`."""
    _clear_counts(board.lines[board.n :], 4 * board.n)
    cost = 0
    for row in range(board.n):
        up, down = row + queens[row], board.n - row + queens[row]
        on_rising, on_falling = board.rising[up], board.falling[down]
        board.rising[up], board.falling[down] = on_rising + 1, on_falling + 1
        cost += on_rising + on_falling
    return cost


@kernel
def start_scattered(run: Run, board: Board) -> int:
    """Start with every queen on a random column. It counts as one evaluation, is recorded, and returns the cost."""
    clear(board)
    cost = 0
    for row in range(board.n):
        cost += place(board, row, below(run, board.n))
    run.evaluations += 1
    record(run, cost, board.queens)
    return cost


@kernel
def start_permuted(run: Run, board: Board) -> int:
    """As `start_scattered`, with a random permutation."""
    permute(run, board.queens)
    fill(board.columns, board.n, 1)
    cost = permutation_cost(board, board.queens)
    run.evaluations += 1
    record(run, cost, board.queens)
    return cost
