"""The (1+1) evolutionary algorithm: mutate one candidate, and keep the result if it is no worse."""

from typing import NamedTuple

from ..contract import CANDIDATES
from ..operators.gene_mutation import MEAN_MUTATIONS
from ..operators.walk_mutation import WalkMutator, mutate_walk, new_walk_mutator, reset_walk_mutator, take_back
from ..parameters import Budget
from ..runtime.run import record_step
from ..runtime.spending import most_without_restarts
from ..toolkit import GeneralSolver, Landscape, Params, Run, Walk, kernel, running, start

SOURCE = 'Droste, Jansen and Wegener, "On the analysis of the (1+1) evolutionary algorithm", 2002'

PARAMETERS = (MEAN_MUTATIONS,)


class Buffers(NamedTuple):
    walk: Walk
    mutator: WalkMutator
    work: int
    """Roughly how many cells an iteration touches."""


def allocate(landscape: Landscape, params: Params) -> Buffers:
    walk, moves = landscape.new_walk(), 1 + int(min(params.mutations, landscape.n))
    return Buffers(walk, new_walk_mutator(walk, params.mutations), moves * walk.work)


@kernel
def search(run: Run, params: Params, buffers: Buffers) -> None:
    walk, mutator, work = buffers
    cost = start(run, walk)
    reset_walk_mutator(run, walk, mutator)
    while running(run, work):
        mutated_cost = mutate_walk(run, walk, mutator, cost)
        run.iterations += 1
        run.evaluations += 1
        if mutated_cost <= cost:
            cost = mutated_cost
            record_step(run, cost, walk.genes)
        else:
            take_back(run, walk, mutator)


def most_evaluations(landscape: Landscape, params: Params, budget: Budget) -> int | None:
    return most_without_restarts(budget, start=1, iteration=1)


solver = GeneralSolver(
    name="one-plus-one",
    source=SOURCE,
    iteration="one mutated copy",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 1_000_000},
    counts=CANDIDATES,
    most_evaluations=most_evaluations,
    search=search,
    allocate=allocate,
    swaps=True,
)
