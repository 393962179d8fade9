"""First-choice hill climbing: take the first random neighbour that is no worse."""

from ..contract import CHANGES
from ..parameters import Budget
from ..runtime.spending import Climb, most_with_restarts
from ..toolkit import (
    MAX_RESTARTS,
    NEIGHBOURHOOD,
    GeneralSolver,
    Landscape,
    Parameter,
    Params,
    PerQueen,
    Run,
    Walk,
    accept,
    kernel,
    propose,
    restart,
    running,
    start,
)

SOURCE = "Russell and Norvig, Artificial Intelligence: A Modern Approach"

PARAMETERS = (
    NEIGHBOURHOOD,
    Parameter("accept_equal", bool, True, "whether a candidate of equal cost is accepted"),
    Parameter(
        "patience",
        int,
        PerQueen(1000),
        "proposals in a row with no lower cost that make a dead end",
        low=1,
        optional=True,
        tuning="1n..10000n:log",
    ),
    MAX_RESTARTS,
)


@kernel
def search(run: Run, params: Params, walk: Walk) -> None:
    while True:
        cost, patience = start(run, walk), params.patience
        while patience > 0 and running(run, walk.work):
            position, partner, after = propose(run, walk, cost)
            patience -= 1
            if (after <= cost) if params.accept_equal else (after < cost):
                patience = params.patience if after < cost else patience
                cost = after
                accept(run, walk, position, partner, cost)
        if not restart(run, params.max_restarts):
            return


def most_evaluations(landscape: Landscape, params: Params, budget: Budget) -> int | None:
    climb = Climb(start=1, iteration=1, shortest=params.patience, longest=landscape.most_improvements * params.patience)
    return most_with_restarts(budget, params.max_restarts, climb)


solver = GeneralSolver(
    name="first-choice",
    source=SOURCE,
    iteration="one proposal",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 1_000_000},
    counts=CHANGES,
    most_evaluations=most_evaluations,
    search=search,
)
