"""Hill climbing by passes: each row's queen in turn goes to a least attacked column."""

from typing import NamedTuple

from ...contract import INTEGERS, SQUARES
from ...native import kernel
from ...parameters import Budget, Parameter
from ...runtime.compiled import Params
from ...runtime.run import Run, interrupted, record, restart, running
from ...runtime.spending import MAX_RESTARTS, Climb, most_with_restarts
from .board import Board, highest_cost, new_board, start_scattered
from .scan import Ties, new_ties, reseat
from .solver import CompiledSolver

SOURCE = '"N-Queens by hill climbing", open-mind.ir (Persian)'

PARAMETERS = (
    Parameter(
        "restart_after",
        int,
        None,
        "restart once a climb has made more passes than this",
        low=0,
        optional=True,
        tuning="1..1000:log",
    ),
    MAX_RESTARTS,
)


class Buffers(NamedTuple):
    board: Board
    ties: Ties


@kernel
def search(run: Run, params: Params, buffers: Buffers) -> None:
    board, ties = buffers
    while True:
        cost, passes = start_scattered(run, board), 0
        while running(run, 1):
            before = cost
            for row in range(run.n):
                if interrupted(run, run.n):
                    return
                cost += reseat(run, board, ties, row, 2)
            run.iterations += 1
            passes += 1
            record(run, cost, board.queens)
            if cost >= before or passes > params.restart_after:
                break
        if not restart(run, params.max_restarts):
            return


def most_evaluations(n: int, params: Params, budget: Budget) -> int | None:
    longest = min(highest_cost(n), params.restart_after + 1)  # every pass but the last lowers the cost
    climb = Climb(start=1, iteration=n * n, shortest=1, longest=longest)
    return most_with_restarts(budget, params.max_restarts, climb)


solver = CompiledSolver(
    name="row-climb",
    source=SOURCE,
    iteration="one pass over all rows",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 10_000},
    counts=SQUARES,
    space=INTEGERS,
    most_evaluations=most_evaluations,
    search=search,
    allocate=lambda n, params: Buffers(new_board(n), new_ties(n)),
)
