"""Random search: a fresh permutation every time."""

from ..contract import CANDIDATES
from ..parameters import Budget
from ..runtime.spending import most_without_restarts
from ..toolkit import Board, CompiledSolver, Params, Run, kernel, running, start_permuted

SOURCE = "The baseline: on average it takes n! / solutions evaluations"


@kernel
def search(run: Run, params: Params, board: Board) -> None:
    start_permuted(run, board)
    while running(run, run.n):
        run.iterations += 1
        start_permuted(run, board)


def most_evaluations(n: int, params: Params, budget: Budget) -> int | None:
    return most_without_restarts(budget, start=1, iteration=1)


solver = CompiledSolver(
    name="random-search",
    source=SOURCE,
    iteration="one fresh permutation",
    default_budget={"max_iterations": 1_000_000},
    counts=CANDIDATES,
    most_evaluations=most_evaluations,
    search=search,
)
