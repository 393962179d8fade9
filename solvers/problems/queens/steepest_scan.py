"""Finds the best of all moves of one queen, a row at a time, with the vector scans of scan.py."""

from typing import NamedTuple

import numpy as np

from ...native import Cells, kernel
from ...operators.best_move import NO_MOVE, Scanner
from ...operators.draws import below
from ...operators.walk import Walk
from ...runtime.run import NO_LIMIT, Run, interrupted
from .board import Board, attackers
from .scan import Ties, fewest_attacks, gather_ties, new_ties, nth_tie


class RowScans(NamedTuple):
    ties: Ties
    changes: Cells
    """For each row, the least that a move of its queen adds to the cost."""
    rows: Cells
    """The rows that have a best move."""
    moves: Cells
    """The running total of best moves over those rows."""


def new_row_scanner(n: int) -> Scanner:
    return Scanner(best_queen_move, RowScans(new_ties(n), *np.zeros((3, n), np.int64)))


@kernel
def best_queen_move(run: Run, walk: Walk, scans: RowScans, cost: int, level: bool) -> tuple[int, int, int]:
    board, least = walk.data, NO_LIMIT
    for row in range(run.n):
        if interrupted(run, run.n):
            return NO_MOVE, 0, cost
        # A scan takes the queen's own square for a move that adds 3, which is never made.
        scans.changes[row] = change = fewest_attacks(board, scans.ties, row) - attackers(board, row)
        least = min(least, change)
        run.evaluations += run.n - 1
    if least > 0 or (least == 0 and not level):
        return NO_MOVE, 0, cost
    row, column = _draw_move(run, board, scans, least)
    return row, column, cost + least


@kernel
def _draw_move(run: Run, board: Board, scans: RowScans, change: int) -> tuple[int, int]:
    """The row and column of any of the moves that add `change`, each as likely as the next."""
    ties, changes, rows, moves = scans
    count = total = 0
    for row in range(run.n):
        rows[count] = row
        count += changes[row] == change
    for k in range(count):
        total += gather_ties(board, ties, rows[k], attackers(board, rows[k]) + change)
        moves[k] = total
    drawn, chosen = below(run, total), 0
    for k in range(count):
        chosen += moves[k] <= drawn
    gather_ties(board, ties, rows[chosen], attackers(board, rows[chosen]) + change)
    return rows[chosen], nth_tie(ties, moves[chosen] - 1 - drawn)
