"""The unit of work, the same under every engine: run a batch, check its solutions, and make tables of it."""

import time
import traceback
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .. import solvers
from ..solvers.contract import SEED, SOLVED, STARTED, Failure, Request, Solver, new_live
from . import machine
from .check import are_solutions
from .errors import SweepError
from .plan import Configuration
from .store import schema


class Task(NamedTuple):
    configuration: Configuration
    seeds: NDArray[np.int64]
    traced: int = 0
    seconds: float = float("inf")
    own: Solver | None = None
    """A user's solver travels with its task; a built-in one is found by name where the task runs."""

    @property
    def solver(self) -> Solver:
        return self.own or solvers.get(self.configuration.solver)

    @property
    def request(self) -> Request:
        c = self.configuration
        return Request(c.n, c.parameters, c.budget, self.seeds, self.traced, self.seconds)


class Outcome(NamedTuple):
    runs: pa.Table
    traces: pa.Table | None
    failures: list[dict[str, object]]
    left: NDArray[np.int64]
    """The task's seeds that were not run."""
    seconds: float
    """The task's time, compilation aside."""


class WrongVersion(SweepError):
    """This machine's solver is not the one that the task names."""


def own_or_none(solver: Solver) -> Solver | None:
    return None if solver.name in solvers.NAMES else solver


def execute(task: Task, live: NDArray[np.int64] | None = None) -> Outcome:
    configuration, request, live = task.configuration, task.request, new_live() if live is None else live
    known = task.own or configuration.solver in solvers.NAMES
    if (here := task.solver.version if known else "none") != configuration.version:
        raise WrongVersion(f"its {configuration.solver} is version {here}, not {configuration.version}")
    task.solver.prepare(request.n, request.params)
    started = time.perf_counter()
    try:
        batch = task.solver.run(request, live)
    except MemoryError as error:
        seed = int(live[SEED] if live[STARTED] else task.seeds[0])
        return failed(task, Failure(seed, f"MemoryError: {error}", traceback.format_exc()))

    runs = schema.runs_table(configuration, machine.processor(), batch)
    traces = schema.traces_table(configuration, batch.traces) if len(batch.traces) else None
    failures = [batch.failure] if batch.failure else []
    right = are_solutions(batch.solutions, request.n)
    if not right.all():
        wrong = np.flatnonzero(batch.status == SOLVED)[~right]
        error = "the solver claimed a solution that is not one"
        for k in wrong:
            spent = int(batch.iterations[k]), int(batch.evaluations[k]), float(batch.seconds[k])
            failures.append(Failure(int(batch.seeds[k]), error, error, *spent))
        runs = runs.take(np.delete(np.arange(len(runs)), wrong))
        traces = traces and traces.filter(~np.isin(batch.traces[:, 0], batch.seeds[wrong]))

    in_order = not batch.failure and np.array_equal(batch.seeds, task.seeds[: len(batch.seeds)])
    settled = np.append(batch.seeds, np.array([failure.seed for failure in failures], np.int64))
    left = task.seeds[len(batch.seeds) :] if in_order else np.setdiff1d(task.seeds, settled, assume_unique=False)
    rows = schema.failure_rows(configuration, machine.processor(), failures)
    return Outcome(runs, traces, rows, left, time.perf_counter() - started)


def failed(task: Task, failure: Failure) -> Outcome:
    """The outcome of a task that achieved nothing but one failure."""
    rows = schema.failure_rows(task.configuration, machine.processor(), [failure])
    return Outcome(schema.RUNS.empty_table(), None, rows, task.seeds[task.seeds != failure.seed], task.seconds)
