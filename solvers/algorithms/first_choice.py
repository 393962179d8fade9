"""First-choice hill climbing: take the first random neighbour that is no worse."""

from ..contract import CHANGES
from ..parameters import Budget
from ..problems.queens.board import highest_cost
from ..problems.queens.neighbourhood import NEIGHBOURHOOD, accept, propose, start
from ..runtime.run import Run, record, restart, running
from ..runtime.spending import Climb, most_with_restarts
from ..toolkit import MAX_RESTARTS, Board, CompiledSolver, Parameter, Params, PerQueen, kernel

SOURCE = "Russell and Norvig, Artificial Intelligence: A Modern Approach"

PARAMETERS = (
    NEIGHBOURHOOD,
    Parameter("accept_equal", bool, True, "whether a board of equal cost is accepted"),
    Parameter("patience", int, PerQueen(1000), "proposals in a row with no lower cost that make a dead end", low=1),
    MAX_RESTARTS,
)


@kernel
def search(run: Run, params: Params, board: Board) -> None:
    refused_from = 1 if params.accept_equal else 0
    while True:
        cost, improved_at = start(run, board, params.neighbourhood), run.iterations
        while running(run, 2) and run.iterations - improved_at < params.patience:
            row, destination, change = propose(run, board, params.neighbourhood)
            if change < refused_from:
                accept(board, params.neighbourhood, row, destination)
                cost += change
                improved_at = run.iterations if change < 0 else improved_at
                record(run, cost, board.queens)
        if not restart(run, params.max_restarts):
            return


def most_evaluations(n: int, params: Params, budget: Budget) -> int | None:
    climb = Climb(start=1, iteration=1, shortest=params.patience, longest=highest_cost(n) * params.patience)
    return most_with_restarts(budget, params.max_restarts, climb)


solver = CompiledSolver(
    name="first-choice",
    source=SOURCE,
    iteration="one proposal",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 1_000_000},
    counts=CHANGES,
    most_evaluations=most_evaluations,
    search=search,
)
