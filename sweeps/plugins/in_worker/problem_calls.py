"""What a worker does with a user's problem alone, each function being one call of its supervisor's."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....solvers.contract import CostSteps, Instance, Problem, Space
from ....solvers.problems.steps import measure_steps
from ...errors import BadInput
from ..freezing.data_files import digests
from ..freezing.program import BOUNDS_CHECK
from .hosted_problem import HOW_TO_DECLARE, Outline, hosted
from .judging import checked_cost
from .stopwatch import stopwatch_of
from .worker import Host, muted

NUMBAS_INDEX_ERROR = "index is out of bounds"
SAMPLED_CANDIDATES = 16
SAMPLE_SECONDS = 0.3
"""No further candidate is costed for a sample once it has taken this long."""


class CostSample(NamedTuple):
    """What an instance looks like from outside."""

    space: Space
    target: float | None
    costs: list[tuple[float, float]]
    """Of the same candidates every time, each costed twice; NaN where the cost failed."""


def read_on_import(host: Host) -> list[str]:
    """The digests of the data files that the top level of the user's code has read."""
    return digests(path.read_bytes() for path in host.data_read())


def outline(host: Host, instance: Instance) -> Outline:
    with _reading_only_declared_files(host):
        return Outline.of(hosted(host, instance).built)


def costs(host: Host, instance: Instance, candidates: NDArray[np.int64]) -> NDArray[np.float64]:
    problem = hosted(host, instance).built
    return np.array([checked_cost(problem, candidate.copy()) for candidate in candidates], np.float64)


def cost_steps(host: Host, instance: Instance) -> CostSteps:
    with muted():
        return measure_steps(_timed(host, hosted(host, instance).built))


def check_indices(host: Host) -> None:
    """Have Numba check every index in what it compiles from now on. Left alone, it reads past an array in silence."""
    os.environ[BOUNDS_CHECK] = "1"


def sample_costs(host: Host, instance: Instance, rebuilt: bool) -> CostSample:
    """`rebuilt` samples a second making of the instance, which shows a function that leans on its earlier calls."""
    instance, rng, pairs = hosted(host, instance), np.random.default_rng(0), []
    with muted(), _reading_only_declared_files(host):
        problem = instance.built
        problem = _timed(host, instance.problem.build(instance.n, instance.params) if rebuilt else problem)
        deadline = math.inf
        while len(pairs) < SAMPLED_CANDIDATES and perf_counter() < deadline:
            candidate = problem.space.random(rng)
            pairs.append((_cost_or_nan(problem, candidate), _cost_or_nan(problem, candidate)))
            deadline = min(deadline, perf_counter() + SAMPLE_SECONDS)  # the first calls may have compiled
    return CostSample(problem.space, problem.target, pairs)


def call_cost_once(host: Host, instance: Instance) -> None:
    """Pay for the cost's first call, in which it may compile or import."""
    with muted():
        problem = _timed(host, hosted(host, instance).built)
        _cost_or_nan(problem, problem.space.random(np.random.default_rng(0)))


def _cost_or_nan(problem: Problem, candidate: NDArray[np.int64]) -> float:
    """A cost that fails is for the runs to report, each with its own cause, unless they could not notice."""
    try:
        return checked_cost(problem, candidate.copy())
    except Exception as error:
        if BOUNDS_CHECK in os.environ and error.args == (NUMBAS_INDEX_ERROR,):
            raise BadInput("its compiled cost indexes outside an array; take off numba.njit to see where") from None
        return math.nan


def _timed(host: Host, problem: Problem) -> Problem:
    """The problem, with a cost whose every call is timed like a run, so that the supervisor can see it hang."""

    def cost(candidate: NDArray[np.int64]) -> float:
        stopwatch_of(host.ledger).start()
        return problem.cost(candidate)

    return replace(problem, cost=cost)


@contextmanager
def _reading_only_declared_files(host: Host) -> Iterator[None]:
    host.data_read()
    yield
    if undeclared := host.data_read():
        raise BadInput(f"it reads {undeclared[0]}, and an edit to that file would go unnoticed; {HOW_TO_DECLARE}")
