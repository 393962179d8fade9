"""Random search: a fresh candidate every time."""

from ..contract import CANDIDATES
from ..parameters import Budget
from ..runtime.spending import most_without_restarts
from ..toolkit import GeneralSolver, Landscape, Params, Run, Walk, kernel, running, start

SOURCE = "The baseline: on average it takes candidates / solutions evaluations"


def allocate(landscape: Landscape, params: Params) -> Walk:
    return landscape.new_walk(moving=False)


@kernel
def search(run: Run, params: Params, walk: Walk) -> None:
    start(run, walk)
    while running(run, walk.start_work):
        run.iterations += 1
        start(run, walk)


def most_evaluations(landscape: Landscape, params: Params, budget: Budget) -> int | None:
    return most_without_restarts(budget, start=1, iteration=1)


solver = GeneralSolver(
    name="random-search",
    source=SOURCE,
    iteration="one fresh candidate",
    default_budget={"max_iterations": 1_000_000},
    counts=CANDIDATES,
    most_evaluations=most_evaluations,
    search=search,
    allocate=allocate,
    swaps=True,
)
