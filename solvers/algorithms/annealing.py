"""Simulated annealing, with geometric cooling down to a floor."""

import math

from ..contract import CHANGES
from ..parameters import Budget
from ..problems.queens.neighbourhood import NEIGHBOURHOOD, accept, propose, start
from ..runtime.spending import most_without_restarts
from ..toolkit import Board, CompiledSolver, Parameter, Params, Run, kernel, record, running, uniform

SOURCE = "Simulated annealing with geometric cooling"

PARAMETERS = (
    NEIGHBOURHOOD,
    Parameter("temperature", float, 1.0, "the temperature of the first proposal", low=0),
    Parameter("cooling", float, 0.995, "what each proposal multiplies the temperature by", low=0, high=1),
    Parameter("min_temperature", float, 0.1, "the temperature never falls below this", low=0),
)

FROZEN = 1e-9
"""The least temperature. It accepts no increase in cost, just as zero would, but is safe to divide by."""


@kernel
def search(run: Run, params: Params, board: Board) -> None:
    floor = max(params.min_temperature, FROZEN)
    temperature = max(params.temperature, floor)
    cost = start(run, board, params.neighbourhood)
    while running(run, 2):
        row, destination, change = propose(run, board, params.neighbourhood)
        if change <= 0 or tolerated(run, change / temperature):
            accept(board, params.neighbourhood, row, destination)
            cost += change
            record(run, cost, board.queens)
        if temperature > floor:
            temperature = max(temperature * params.cooling, floor)


@kernel
def tolerated(run: Run, x: float) -> bool:
    """True with probability exp(-x). As exp(x) > 1 + x + x^2 / 2, most refusals need no exponential."""
    drawn = uniform(run)
    return drawn * (1 + x + 0.5 * x * x) < 1 and drawn < math.exp(-x)


def most_evaluations(n: int, params: Params, budget: Budget) -> int | None:
    return most_without_restarts(budget, start=1, iteration=1)


solver = CompiledSolver(
    name="annealing",
    source=SOURCE,
    iteration="one proposal",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 1_000_000},
    counts=CHANGES,
    most_evaluations=most_evaluations,
    search=search,
)
