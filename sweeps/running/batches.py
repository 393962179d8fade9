"""The unit of work, the same under every engine: run batches, and check their solutions."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ... import solvers
from ...solvers.contract import STOP, Batch, BatchResult, Failure, Instance, Solver, new_live
from .. import machine, plugins
from ..errors import SweepError
from ..planning.plan import Configuration
from ..store.rows import Rows
from . import courier
from .checking import without_false_claims


class ScheduledBatch(NamedTuple):
    """A batch as it is sent to an engine: it names its configuration, its solver and its instance."""

    configuration: Configuration
    seeds: NDArray[np.int64]
    traced: int = 0
    seconds: float = float("inf")
    own: Solver | None = None
    """A user's solver travels with its batch; a built-in one is found by name where the batch runs."""
    instance: Instance | None = None
    """None is queens."""

    @property
    def solver(self) -> Solver:
        """What runs the batch: in a supervised worker, if the solver or the problem is a user's."""
        return plugins.supervised(self.own or solvers.get(self.configuration.solver), self.instance)

    @property
    def for_solver(self) -> Batch:
        c = self.configuration
        return Batch(c.n, c.parameters, c.budget, self.seeds, self.traced, self.seconds, self.instance)


class Receipt(NamedTuple):
    """What became of one batch."""

    left: NDArray[np.int64]
    """Its seeds that were not run."""
    stored: int
    failed: int
    seconds: float
    """How long it ran, not counting compilation."""
    lacking: tuple[str, ...] = ()
    """The digests of the instance files that were withheld from it, if it was not run for want of them."""


class Outcome(NamedTuple):
    rows: Rows
    failures: list[dict[str, object]]
    receipts: list[Receipt]
    """One for each batch that was begun. Batches run in order, so those without a receipt come last."""


class WrongVersion(SweepError):
    """This machine's solver or problem is not the one that the batch names."""


def own_or_none(solver: Solver) -> Solver | None:
    """The solver if it is a user's own or has a user's operators, and None if its name is enough to find it."""
    return None if solver.name in solvers.NAMES and solver is solvers.get(solver.name) else solver


@contextmanager
def closing_own_workers() -> Iterator[None]:
    """On leaving, end the processes that ran users' code, and let go of large instance files."""
    try:
        yield
    finally:
        plugins.close()
        courier.forget_files()


def execute(batches: Sequence[ScheduledBatch], live: NDArray[np.int64] | None = None) -> Outcome:
    """Run batches in turn. The first always begins; a later one only while they have taken less than its `seconds`."""
    live = new_live() if live is None else live
    configurations, results, failures, receipts, spent = [], [], [], [], 0.0
    for batch in batches:
        if receipts and (spent >= batch.seconds or live[STOP]):
            break
        lacking = courier.lacking(batch.instance) if batch.instance else ()
        result, failed, seconds = (_no_runs(batch.configuration.n), [], 0.0) if lacking else _run(batch, live)
        left = batch.seeds[len(result.seeds) :]
        if failed or not np.array_equal(result.seeds, batch.seeds[: len(result.seeds)]):
            left = np.setdiff1d(batch.seeds, np.append(result.seeds, np.array([one.seed for one in failed], np.int64)))
        configurations.append(batch.configuration)
        results.append(result)
        failures += failure_rows(batch.configuration, failed)
        receipts.append(Receipt(left, len(result.seeds), len(failed), seconds, lacking))
        spent += seconds
    return Outcome(Rows.of(configurations, results), failures, receipts)


def failure_rows(configuration: Configuration, failures: Iterable[Failure]) -> list[dict[str, object]]:
    names = "problem", "problem_version", "problem_params", "solver", "version", "n", "params"
    shared = {name: getattr(configuration, name) for name in names}
    return [{"config": configuration.id, "machine": machine.processor(), **shared, **one._asdict()} for one in failures]


def _no_runs(n: int) -> BatchResult:
    whole, real = np.zeros(0, np.int64), np.zeros(0)
    return BatchResult(
        seeds=whole,
        status=np.zeros(0, np.int8),
        iterations=whole,
        evaluations=whole,
        restarts=whole,
        best_cost=real,
        seconds=real,
        solutions=np.zeros((0, n), np.int64),
        traces=np.zeros((0, 3), np.int64),
        trace_costs=real,
    )


def _run(batch: ScheduledBatch, live: NDArray[np.int64]) -> tuple[BatchResult, list[Failure], float]:
    c = batch.configuration
    instance = courier.unpacked(batch.instance or Instance(solvers.get_problem(c.problem), c.n, {}))
    batch = batch._replace(instance=instance)
    known = batch.own or c.solver in solvers.NAMES
    if (here := batch.solver.version if known else "none") != c.version:
        raise WrongVersion(f"its {c.solver} is version {here}, not {c.version}")
    if instance.problem.version != c.problem_version:
        raise WrongVersion(f"its {c.problem} is version {instance.problem.version}, not {c.problem_version}")
    solver = batch.solver
    try:
        solver.prepare(c.n, c.parameters, instance)
        started = time.perf_counter()
        result = solver.run(batch.for_solver, live)
    except MemoryError as error:
        raise SweepError(f"there is not enough memory for {c}: {error}; try fewer --workers") from None
    failures = [result.failure] if result.failure else []
    if c.problem in solvers.PROBLEMS:  # a user's problem was checked in its worker, the only place where it may run
        result, false_claims = without_false_claims(result, instance)
        failures += false_claims
    return result, failures, time.perf_counter() - started
