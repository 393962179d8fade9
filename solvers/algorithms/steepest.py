"""Steepest-ascent hill climbing: the best of all moves."""

from typing import NamedTuple

from ..contract import CHANGES
from ..operators.best_move import NO_MOVE, Scanner
from ..parameters import Budget
from ..runtime.run import cap_restarts
from ..runtime.spending import Climb, most_with_restarts
from ..toolkit import (
    MAX_RESTARTS,
    NEIGHBOURHOOD,
    GeneralSolver,
    Landscape,
    Parameter,
    Params,
    Run,
    Walk,
    accept,
    kernel,
    restart,
    running,
    start,
)

SOURCE = "Russell and Norvig, Artificial Intelligence: A Modern Approach"

PARAMETERS = (
    Parameter("sideways", int, 0, "moves to an equal cost allowed in a row", low=0, tuning="0,1..10,10..100,100..1000"),
    MAX_RESTARTS,
)
MOVES_TO_SPARE = 40
"""By how many moves all of a run's climbs together may fall short of the problem's `shortest_climb`."""


def adapt(landscape: Landscape) -> tuple[Parameter, ...]:
    """A problem's own scanner knows one neighbourhood."""
    return PARAMETERS if landscape.shortest_climb else (NEIGHBOURHOOD, *PARAMETERS)


class Buffers(NamedTuple):
    walk: Walk
    scanner: Scanner
    may_stall: bool
    """Whether every start might be a dead end, so that a run would never use up its iterations."""


def allocate(landscape: Landscape, params: Params) -> Buffers:
    walk = landscape.new_walk()
    return Buffers(walk, landscape.new_scanner(walk), not landscape.shortest_climb)


@kernel
def search(run: Run, params: Params, buffers: Buffers) -> None:
    walk, scanner = buffers.walk, buffers.scanner
    while True:
        cost, sideways = start(run, walk), 0
        while running(run, 1):
            position, partner, after = scanner.best_move(run, walk, scanner.scratch, cost, sideways < params.sideways)
            if position == NO_MOVE:
                break
            cost, sideways = after, sideways + 1 if after == cost else 0
            run.iterations += 1
            accept(run, walk, position, partner, cost)
        if buffers.may_stall:
            cap_restarts(run)
        if not restart(run, params.max_restarts):
            return


def most_evaluations(landscape: Landscape, params: Params, budget: Budget) -> int | None:
    scan, longest = landscape.neighbours, landscape.most_improvements * (params.sideways + 1)
    climb = Climb(start=1, iteration=scan, shortest=landscape.shortest_climb or 0, longest=longest, dead_end=scan)
    return most_with_restarts(budget, params.max_restarts, climb._replace(shortfall=MOVES_TO_SPARE))


solver = GeneralSolver(
    name="steepest",
    source=SOURCE,
    iteration="one move made",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 10_000},
    counts=CHANGES,
    most_evaluations=most_evaluations,
    search=search,
    allocate=allocate,
    adapt=adapt,
)
