"""Simulated annealing, with geometric cooling down to a floor."""

import math
from decimal import Decimal

from ..contract import CHANGES
from ..native.primitives import rarely
from ..parameters import Budget, TimesDefault
from ..runtime.spending import most_without_restarts
from ..toolkit import (
    NEIGHBOURHOOD,
    GeneralSolver,
    Landscape,
    Parameter,
    Params,
    Run,
    Walk,
    accept,
    kernel,
    propose,
    running,
    start,
    uniform,
)

SOURCE = "Simulated annealing with geometric cooling"

COOLINGS = "0.9..0.99,0.99..0.999,0.999..0.9999,0.9999..0.99999,0.99999..0.999999"
"""What matters is the distance from 1, so a tuning gives each of its powers of ten an equal share."""

PARAMETERS = (
    NEIGHBOURHOOD,
    Parameter(
        "temperature",
        float,
        1.0,
        "the temperature of the first proposal",
        low=0,
        follows_problem=True,
        tuning=TimesDefault(0.01, 10),
    ),
    Parameter(
        "cooling",
        float,
        0.995,
        "what each proposal multiplies the temperature by",
        low=0,
        high=1,
        follows_problem=True,
        tuning=COOLINGS,
    ),
    Parameter(
        "min_temperature",
        float,
        0.1,
        "the temperature never falls below this",
        low=0,
        follows_problem=True,
        tuning=TimesDefault(0.1, 10),
    ),
)

FROZEN = 1e-300
"""The least temperature. It accepts no increase in cost, just as zero would, but is safe to divide by."""
COOLING_SWEEPS = 50
"""By default, cooling takes this many proposals for each neighbour that a candidate has."""
LONGEST_COOLING = 500_000
"""But it never takes more proposals than this, which is half the default budget."""


def scaled_defaults(landscape: Landscape) -> dict[str, float]:
    """Start where a typical increase is accepted one time in seven, and end where the smallest hardly ever is."""
    steps = landscape.cost_steps()
    if steps is None:
        return {}
    floor = steps.smallest / math.log(2 * landscape.neighbours + 2)
    temperature = max(steps.typical / 2, floor)
    rate = math.log(temperature / floor) / min(COOLING_SWEEPS * max(1, landscape.neighbours), LONGEST_COOLING)
    cooling = float(1 - Decimal(f"{-math.expm1(-rate):.2g}"))
    # Two digits are enough, and are the same on every machine.
    return {"temperature": float(f"{temperature:.2g}"), "cooling": cooling, "min_temperature": float(f"{floor:.2g}")}


@kernel
def search(run: Run, params: Params, walk: Walk) -> None:
    floor = max(params.min_temperature, FROZEN)
    temperature = max(params.temperature, floor)
    cost = start(run, walk)
    while running(run, walk.work):
        position, partner, after = propose(run, walk, cost)
        if after <= cost or tolerated(run, after - cost, temperature):
            cost = after
            accept(run, walk, position, partner, cost)
        if rarely(temperature > floor):
            temperature = max(temperature * params.cooling, floor)


@kernel
def tolerated(run: Run, increase: float, temperature: float) -> bool:
    """True with probability exp(-increase / temperature).

    With y a quarter of increase / temperature, exp(4y) is a little above (1 + y + y^2 / 2)^4. That cheap bound settles
    nearly all refusals, and only the rest need the exponential.
    """
    drawn = uniform(run)
    y = increase * (0.25 / temperature)
    bound = (1 + y + 0.5 * y * y) ** 4
    return drawn * bound < 1 and drawn < math.exp(-increase / temperature)


def most_evaluations(landscape: Landscape, params: Params, budget: Budget) -> int | None:
    return most_without_restarts(budget, start=1, iteration=1)


solver = GeneralSolver(
    name="annealing",
    source=SOURCE,
    iteration="one proposal",
    parameters=PARAMETERS,
    default_budget={"max_iterations": 1_000_000},
    counts=CHANGES,
    most_evaluations=most_evaluations,
    search=search,
    scaled_defaults=scaled_defaults,
)
