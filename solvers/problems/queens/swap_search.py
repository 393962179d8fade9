"""Sosic and Gu's local search: a start that leaves few queens attacked, then swaps that free them one by one."""

from ...contract import CHANGES, PERMUTATIONS
from ...native import kernel
from ...operators.cells import enumerate_into
from ...operators.draws import below, other_than, shuffle
from ...parameters import Budget, Parameter, PerQueen
from ...runtime.compiled import Params
from ...runtime.run import Run, interrupted, note, record, restart, running
from ...runtime.spending import MAX_RESTARTS, Climb, most_with_restarts
from .board import Board, attackers, attacks_after_swap, clear, on_diagonals, place, swap, swap_change
from .solver import CompiledSolver

SOURCE = "Sosic and Gu, IEEE Transactions on Knowledge and Data Engineering 6(5), 1994"

PARAMETERS = (
    Parameter(
        "patience",
        int,
        PerQueen(5),
        "swaps tried since the latest start, past which it is a dead end",
        low=1,
        tuning="1n..1000n:log",
    ),
    MAX_RESTARTS,
)
METRICS = ("placed",)
PLACED = 0
DRAWS_PER_100_QUEENS = 308
"""Sosic and Gu found that a start places nearly all its queens within 3.08 n draws."""


@kernel
def search(run: Run, params: Params, board: Board) -> None:
    while True:
        placed = place_unattacked(run, board)
        if placed < 0:
            return
        if run.restarts == 0:
            note(run, PLACED, placed)
        cost = place_rest(run, board, placed)
        record(run, cost, board.queens)
        row, tried = placed, 0
        while running(run, 4) and tried <= params.patience:
            while attackers(board, row) == 0:  # no kept swap adds an attack, so an attacked queen is in a later row
                row += 1
            partner = other_than(run, run.n, row)
            run.iterations += 1
            run.evaluations += 1
            tried += 1
            if attacks_after_swap(board, row, partner) == 0:
                cost += swap_change(board, row, partner)
                swap(board, row, partner)
                record(run, cost, board.queens)
        if not restart(run, params.max_restarts):
            return


@kernel
def place_unattacked(run: Run, board: Board) -> int:
    """Fill rows from the first with queens that share no diagonal. Returns how many, or -1 if interrupted."""
    clear(board)
    enumerate_into(board.queens, run.n)
    row = 0
    for _ in range(DRAWS_PER_100_QUEENS * run.n // 100):
        if row == run.n:
            break
        if interrupted(run, 4):
            return -1
        drawn = row + below(run, run.n - row)
        column = board.queens[drawn]
        run.evaluations += 1
        if on_diagonals(board, row, column) == 0:
            board.queens[drawn] = board.queens[row]
            place(board, row, column)
            row += 1
    return row


@kernel
def place_rest(run: Run, board: Board, placed: int) -> int:
    shuffle(run, board.queens[placed:], run.n - placed)
    cost = 0
    for row in range(placed, run.n):
        cost += place(board, row, board.queens[row])
    return cost


def most_evaluations(n: int, params: Params, budget: Budget) -> int | None:
    swaps = params.patience + 1
    climb = Climb(start=DRAWS_PER_100_QUEENS * n // 100, iteration=1, shortest=swaps, longest=swaps)
    return most_with_restarts(budget, params.max_restarts, climb)


solver = CompiledSolver(
    name="swap-search",
    source=SOURCE,
    iteration="one swap tried",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 1_000_000},
    counts=CHANGES,
    space=PERMUTATIONS,
    most_evaluations=most_evaluations,
    search=search,
    metrics=METRICS,
)
