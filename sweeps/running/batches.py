"""The unit of work, the same under every engine: run batches, and check their solutions."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import solvers
from ...solvers.contract import COUNTS, SOLVED, STOP, Batch, BatchResult, Failure, Solver, new_live
from ...solvers.problems.queens.checker import are_solutions
from .. import machine, plugins
from ..errors import SweepError
from ..planning.plan import Configuration
from ..store.rows import Rows

if TYPE_CHECKING:
    from ...solvers.contract import Instance


class ScheduledBatch(NamedTuple):
    """A batch as it is sent to an engine: it names its configuration and its solver."""

    configuration: Configuration
    seeds: NDArray[np.int64]
    traced: int = 0
    seconds: float = float("inf")
    own: Solver | None = None
    """A user's solver travels with its batch; a built-in one is found by name where the batch runs."""
    instance: "Instance | None" = None
    """None is queens."""

    @property
    def solver(self) -> Solver:
        return self.own or solvers.get(self.configuration.solver)

    @property
    def for_solver(self) -> Batch:
        c = self.configuration
        return Batch(c.n, c.parameters, c.budget, self.seeds, self.traced, self.seconds)


class Receipt(NamedTuple):
    """What became of one batch."""

    left: NDArray[np.int64]
    """Its seeds that were not run."""
    stored: int
    failed: int
    seconds: float
    """How long it ran, not counting compilation."""


class Outcome(NamedTuple):
    rows: Rows
    failures: list[dict[str, object]]
    receipts: list[Receipt]
    """One for each batch that was begun. Batches run in order, so those without a receipt come last."""


class WrongVersion(SweepError):
    """This machine's solver is not the one that the batch names."""


def own_or_none(solver: Solver) -> Solver | None:
    """The solver if it is a user's own, and None if it is built in."""
    return None if solver.name in solvers.NAMES else solver


@contextmanager
def closing_own_workers() -> Iterator[None]:
    """On leaving, end the processes that ran users' solvers."""
    try:
        yield
    finally:
        plugins.close()


def execute(batches: Sequence[ScheduledBatch], live: NDArray[np.int64] | None = None) -> Outcome:
    """Run batches in turn. The first always begins; a later one only while they have taken less than its `seconds`."""
    live = new_live() if live is None else live
    configurations, results, failures, receipts, spent = [], [], [], [], 0.0
    for batch in batches:
        if receipts and (spent >= batch.seconds or live[STOP]):
            break
        result, failed, seconds = _run(batch, live)
        left = batch.seeds[len(result.seeds) :]
        if failed or not np.array_equal(result.seeds, batch.seeds[: len(result.seeds)]):
            left = np.setdiff1d(batch.seeds, np.append(result.seeds, np.array([one.seed for one in failed], np.int64)))
        configurations.append(batch.configuration)
        results.append(result)
        failures += failure_rows(batch.configuration, failed)
        receipts.append(Receipt(left, len(result.seeds), len(failed), seconds))
        spent += seconds
    return Outcome(Rows.of(configurations, results), failures, receipts)


def failure_rows(configuration: Configuration, failures: Iterable[Failure]) -> list[dict[str, object]]:
    shared = {name: getattr(configuration, name) for name in ("solver", "version", "n", "params")}
    return [{"config": configuration.id, "machine": machine.processor(), **shared, **one._asdict()} for one in failures]


def _run(batch: ScheduledBatch, live: NDArray[np.int64]) -> tuple[BatchResult, list[Failure], float]:
    configuration = batch.configuration
    known = batch.own or configuration.solver in solvers.NAMES
    if (here := batch.solver.version if known else "none") != configuration.version:
        raise WrongVersion(f"its {configuration.solver} is version {here}, not {configuration.version}")
    try:
        batch.solver.prepare(configuration.n, configuration.parameters)
        started = time.perf_counter()
        result = batch.solver.run(batch.for_solver, live)
    except MemoryError as error:
        raise SweepError(f"there is not enough memory for {configuration}: {error}; try fewer --workers") from None
    failures = [result.failure] if result.failure else []
    right = are_solutions(result.solutions, configuration.n)
    if not right.all():
        wrong = np.flatnonzero(result.status == SOLVED)[~right]
        error = "the solver claimed a solution that is not one"
        for k in wrong:
            spent = int(result.iterations[k]), int(result.evaluations[k]), float(result.seconds[k])
            failures.append(Failure(int(result.seeds[k]), error, error, *spent))
        result = replace(
            result,
            **{name: np.delete(getattr(result, name), wrong) for name in ("seeds", "status", *COUNTS, "seconds")},
            cpu_seconds=None if result.cpu_seconds is None else np.delete(result.cpu_seconds, wrong),
            solutions=result.solutions[right],
            traces=result.traces[~np.isin(result.traces[:, 0], result.seeds[wrong])],
            metrics={name: np.delete(values, wrong) for name, values in result.metrics.items()},
        )
    return result, failures, time.perf_counter() - started
