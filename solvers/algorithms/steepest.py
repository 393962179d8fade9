"""Steepest-ascent hill climbing: the best of all moves of one queen."""

from typing import NamedTuple

import numpy as np

from ..contract import CHANGES
from ..native import Cells, kernel
from ..operators.draws import below
from ..parameters import Budget
from ..problems.queens.board import Board, attackers, highest_cost, move, new_board, start_scattered
from ..problems.queens.scan import Ties, fewest_attacks, gather_ties, new_ties, nth_tie
from ..runtime.run import NO_LIMIT, Run, interrupted, record, restart, running
from ..runtime.spending import Climb, most_with_restarts
from ..toolkit import MAX_RESTARTS, CompiledSolver, Parameter, Params

SOURCE = "Russell and Norvig, Artificial Intelligence: A Modern Approach"

PARAMETERS = (Parameter("sideways", int, 0, "moves to an equal cost allowed in a row", low=0), MAX_RESTARTS)


class Buffers(NamedTuple):
    board: Board
    ties: Ties
    changes: Cells
    """For each row, the least that a move of its queen adds to the cost."""
    rows: Cells
    """The rows that have a best move."""
    moves: Cells
    """The running total of best moves over those rows."""


@kernel
def search(run: Run, params: Params, buffers: Buffers) -> None:
    board = buffers.board
    while True:
        cost, sideways = start_scattered(run, board), 0
        while running(run, 1):
            change = scan_moves(run, buffers)
            if change > 0 or (change == 0 and sideways >= params.sideways):
                break
            row, column = draw_move(run, buffers, change)
            move(board, row, column)
            cost += change
            sideways = sideways + 1 if change == 0 else 0
            run.iterations += 1
            record(run, cost, board.queens)
        if not restart(run, params.max_restarts):
            return


@kernel
def scan_moves(run: Run, buffers: Buffers) -> int:
    """The least that any move adds to the cost, or NO_LIMIT if interrupted, which ends the climb.

    The result is never above 3, since a scan takes a queen's own square for a move that adds 3 (see scan.py).
    """
    board, ties, changes, _, _ = buffers
    least = NO_LIMIT
    for row in range(run.n):
        if interrupted(run, run.n):
            return NO_LIMIT
        changes[row] = change = fewest_attacks(board, ties, row) - attackers(board, row)
        least = min(least, change)
        run.evaluations += run.n - 1
    return least


@kernel
def draw_move(run: Run, buffers: Buffers, change: int) -> tuple[int, int]:
    """The row and column of any of the moves that add `change`, each as likely as the next."""
    board, ties, changes, rows, moves = buffers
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


def most_evaluations(n: int, params: Params, budget: Budget) -> int | None:
    """A start can itself be a dead end, so a limit on iterations does not strictly limit restarts.

    But climbs to a dead end average over n / 4 moves. The bound assumes n / 4, with 40 moves to spare.
    """
    scan, longest = n * (n - 1), highest_cost(n) * (params.sideways + 1)
    climb = Climb(start=1, iteration=scan, shortest=n / 4, longest=longest, dead_end=scan, shortfall=40)
    return most_with_restarts(budget, params.max_restarts, climb)


solver = CompiledSolver(
    name="steepest",
    source=SOURCE,
    iteration="one move made",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 10_000},
    counts=CHANGES,
    most_evaluations=most_evaluations,
    search=search,
    allocate=lambda n, params: Buffers(new_board(n), new_ties(n), *np.zeros((3, n), np.int64)),
)
