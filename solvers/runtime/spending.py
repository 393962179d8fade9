"""Converts a budget to the most evaluations that one run can spend. Confidence intervals rest on that bound.

A budget is tested only before an iteration or a restart, so the last of those may overshoot it.
"""

from typing import NamedTuple

from ..parameters import Budget, Parameter
from .run import NO_LIMIT
from .seed_loop import limit

MAX_RESTARTS = Parameter(
    "max_restarts", int, None, "fresh starts allowed after the first; 0 gives a single climb", low=0, optional=True
)


class Climb(NamedTuple):
    """The stretch of a run from a start to a dead end."""

    start: int
    """The most evaluations that its start takes."""
    iteration: int
    """The evaluations that each iteration takes."""
    shortest: float
    """The fewest iterations before a dead end. If 0, the solver must let `max_iterations` limit its restarts too."""
    longest: int
    """The most iterations."""
    dead_end: int = 0
    """The evaluations that it takes to find the dead end, if that is not an iteration."""
    shortfall: int = 0
    """How many iterations all of a run's climbs together may lack, if `shortest` holds only on average."""


def most_without_restarts(budget: Budget, start: int, iteration: int) -> int | None:
    """For a solver whose start, and each of whose iterations, takes a fixed number of evaluations."""
    if budget.max_iterations is None and budget.max_evaluations is None:
        return None
    affordable = max(0, (limit(budget.max_evaluations) - start + iteration - 1) // iteration)
    return _finite(start + iteration * min(limit(budget.max_iterations), affordable))


def most_with_restarts(budget: Budget, max_restarts: int, climb: Climb) -> int | None:
    """For a solver that starts afresh at each dead end."""
    iterations = min(limit(budget.max_iterations), (max_restarts + 1) * climb.longest)
    if iterations == 0:
        return climb.start
    if climb.shortest:  # the last restart must come before the last iteration that the budget allows
        restarts = min(max_restarts, int((iterations - 1 + climb.shortfall) // climb.shortest))
    else:
        restarts = min(max_restarts, iterations)
    # A run that ends at a dead end had an iteration left, which would have cost as much as finding that dead end.
    by_iterations = climb.start + iterations * climb.iteration + restarts * (climb.dead_end + climb.start)
    last_step = max(climb.iteration, climb.start) if restarts else climb.iteration
    by_evaluations = max(climb.start, limit(budget.max_evaluations) - 1 + last_step)
    return _finite(min(by_iterations, by_evaluations))


def _finite(evaluations: int) -> int | None:
    return evaluations if evaluations < NO_LIMIT else None
