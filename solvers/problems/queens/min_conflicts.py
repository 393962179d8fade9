"""Min-conflicts repair: a greedy start, then one attacked queen at a time goes to a least attacked column."""

from typing import NamedTuple

import numpy as np

from ...contract import INTEGERS, SQUARES
from ...native import Cells, Kernel, kernel
from ...operators.cells import enumerate_into, fill
from ...operators.draws import below, draw_next
from ...parameters import Budget, PerQueen
from ...runtime.compiled import Params
from ...runtime.run import Run, interrupted, record, running
from ...runtime.spending import most_without_restarts
from .board import Board, attackers, attacks, clear, narrowest, new_board, place
from .scan import Ties, fewest_attacks, gather_ties, new_ties, nth_tie, reseat
from .solver import CompiledSolver

SOURCE = "Minton, Johnston, Philips and Laird, as Russell and Norvig give it"
LARGE = 4096
"""From this n, a board's counts outgrow the processor's nearest cache, and keeping `suspects` pays."""


class Buffers(NamedTuple):
    board: Board
    ties: Ties
    columns: Cells
    """The columns that the start still has to try: all the empty ones, and a few that have been filled since."""
    suspects: Cells
    """On a large board, whether each row's queen has ever been attacked. The others' counts then need not be read."""
    large: Kernel
    """Says whether the board is large. As a kernel, it lets the compiler drop what a small board does not need."""


@kernel
def yes() -> bool:
    return True


@kernel
def no() -> bool:
    return False


def allocate(n: int, params: Params) -> Buffers:
    large = yes if n >= LARGE else no
    return Buffers(new_board(n), new_ties(n), np.zeros(n, narrowest(n)), np.zeros(n, np.uint8), large)


@kernel
def search(run: Run, params: Params, buffers: Buffers) -> None:
    board, ties = buffers.board, buffers.ties
    cost = start_greedily(run, buffers)
    if cost < 0:
        return
    record(run, cost, board.queens)
    while running(run, run.n):
        row = attacked_row(run, buffers)
        cost += reseat(run, board, ties, row, 1)
        note_suspects(buffers, row, run.n)
        run.iterations += 1
        record(run, cost, board.queens)


@kernel
def attacked_row(run: Run, buffers: Buffers) -> int:
    """A random attacked queen's row. Drawing rows until one is attacked is quicker than listing all that are."""
    while True:
        row = below(run, run.n)
        if (not buffers.large() or buffers.suspects[row]) and attackers(buffers.board, row):
            return row


@kernel
def note_suspects(buffers: Buffers, row: int, rows: int) -> None:
    """If the queen just put on this row is attacked, mark her and her attackers among the first `rows` as suspects."""
    if buffers.large() and attackers(buffers.board, row):
        queens, column = buffers.board.queens, buffers.board.queens[row]
        for other in range(rows):
            apart = abs(queens[other] - column)
            buffers.suspects[other] |= (apart == 0) | (apart == abs(other - row))


@kernel
def start_greedily(run: Run, buffers: Buffers) -> int:
    """Put each queen where the fewest earlier ones attack her. Returns the cost, or -1 if interrupted."""
    board, ties, columns, suspects, large = buffers
    clear(board)
    if large():
        fill(suspects, run.n, 0)
    enumerate_into(columns, run.n)
    cost, remaining = 0, run.n
    for row in range(run.n):
        column = take_unattacked(run, board, row, columns, remaining)
        if interrupted(run, 16 if column >= 0 else run.n):
            return -1
        if column >= 0:
            remaining -= 1
        else:
            count = gather_ties(board, ties, row, fewest_attacks(board, ties, row))
            column = nth_tie(ties, below(run, count))
        cost += place(board, row, column)
        note_suspects(buffers, row, row + 1)
        run.evaluations += run.n
    return cost


@kernel
def take_unattacked(run: Run, board: Board, row: int, columns: Cells, count: int) -> int:
    """Try the columns in random order; remove and return the first that is unattacked in this row, or -1."""
    for tried in range(count):
        column = draw_next(run, columns, tried, count)
        if attacks(board, row, column) == 0:
            columns[tried] = columns[count - 1]
            return column
    return -1


def most_evaluations(n: int, params: Params, budget: Budget) -> int | None:
    return most_without_restarts(budget, start=n * n, iteration=n)


solver = CompiledSolver(
    name="min-conflicts",
    source=SOURCE,
    iteration="one attacked queen lifted and put down",
    default_budget={"max_iterations": PerQueen(100)},
    counts=SQUARES,
    space=INTEGERS,
    most_evaluations=most_evaluations,
    search=search,
    allocate=allocate,
)
