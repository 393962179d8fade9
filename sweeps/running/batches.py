"""The unit of work, the same under every engine: run batches, and check their solutions."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import solvers
from ...solvers.contract import COUNTS, SOLVED, STOP, Batch, Failure, Request, Solver, new_live
from ...solvers.problems.queens.checker import are_solutions
from .. import machine
from ..errors import SweepError
from ..planning.plan import Configuration
from ..store.rows import Rows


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


class Receipt(NamedTuple):
    """What became of one task."""

    left: NDArray[np.int64]
    """Its seeds that were not run."""
    stored: int
    failed: int
    seconds: float
    """Compilation aside."""


class Outcome(NamedTuple):
    rows: Rows
    failures: list[dict[str, object]]
    receipts: list[Receipt]
    """For the tasks that were begun, which are the first ones."""


class WrongVersion(SweepError):
    """This machine's solver is not the one that the task names."""


def own_or_none(solver: Solver) -> Solver | None:
    return None if solver.name in solvers.NAMES else solver


@contextmanager
def closing_own_workers() -> Iterator[None]:
    try:
        yield
    finally:
        if own := sys.modules.get("queensweep.sweeps.plugins"):
            own.close()


def execute(tasks: Sequence[Task], live: NDArray[np.int64] | None = None) -> Outcome:
    """Run tasks in turn. As with a batch's runs, none but the first begins once their time has been spent."""
    live = new_live() if live is None else live
    configurations, batches, failures, receipts, spent = [], [], [], [], 0.0
    for task in tasks:
        if receipts and (spent >= task.seconds or live[STOP]):
            break
        batch, failed, seconds = _run(task, live)
        left = task.seeds[len(batch.seeds) :]
        if failed or not np.array_equal(batch.seeds, task.seeds[: len(batch.seeds)]):
            left = np.setdiff1d(task.seeds, np.append(batch.seeds, np.array([one.seed for one in failed], np.int64)))
        configurations.append(task.configuration)
        batches.append(batch)
        failures += failure_rows(task.configuration, failed)
        receipts.append(Receipt(left, len(batch.seeds), len(failed), seconds))
        spent += seconds
    return Outcome(Rows.of(configurations, batches), failures, receipts)


def failure_rows(configuration: Configuration, failures: Iterable[Failure]) -> list[dict[str, object]]:
    shared = {name: getattr(configuration, name) for name in ("solver", "version", "n", "params")}
    return [{"config": configuration.id, "machine": machine.processor(), **shared, **one._asdict()} for one in failures]


def _run(task: Task, live: NDArray[np.int64]) -> tuple[Batch, list[Failure], float]:
    configuration, request = task.configuration, task.request
    known = task.own or configuration.solver in solvers.NAMES
    if (here := task.solver.version if known else "none") != configuration.version:
        raise WrongVersion(f"its {configuration.solver} is version {here}, not {configuration.version}")
    try:
        task.solver.prepare(request.n, request.params)
        started = time.perf_counter()
        batch = task.solver.run(request, live)
    except MemoryError as error:
        raise SweepError(f"there is not enough memory for {configuration}: {error}; try fewer --workers") from None
    failures = [batch.failure] if batch.failure else []
    right = are_solutions(batch.solutions, request.n)
    if not right.all():
        wrong = np.flatnonzero(batch.status == SOLVED)[~right]
        error = "the solver claimed a solution that is not one"
        for k in wrong:
            spent = int(batch.iterations[k]), int(batch.evaluations[k]), float(batch.seconds[k])
            failures.append(Failure(int(batch.seeds[k]), error, error, *spent))
        batch = replace(
            batch,
            **{name: np.delete(getattr(batch, name), wrong) for name in ("seeds", "status", *COUNTS, "seconds")},
            solutions=batch.solutions[right],
            traces=batch.traces[~np.isin(batch.traces[:, 0], batch.seeds[wrong])],
            metrics={name: np.delete(values, wrong) for name, values in batch.metrics.items()},
        )
    return batch, failures, time.perf_counter() - started
