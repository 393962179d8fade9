"""Random search: a fresh permutation every time."""

from ..toolkit import Board, CompiledSolver, Params, Run, kernel, running, start_permuted

SOURCE = "The baseline: on average it takes n! / solutions evaluations"


@kernel
def search(run: Run, params: Params, board: Board) -> None:
    start_permuted(run, board)
    while running(run, run.n):
        run.iterations += 1
        start_permuted(run, board)


solver = CompiledSolver(
    name="random-search",
    source=SOURCE,
    iteration="one fresh permutation",
    default_budget={"max_iterations": 1_000_000},
    search=search,
)
