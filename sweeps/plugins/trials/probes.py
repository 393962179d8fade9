"""The short runs of a trial, which are never stored, and what can be seen of each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import NamedTuple

import numpy as np

from ....solvers.contract import COUNTS, SOLVED, TIMEOUT, Batch, BatchResult, Failure, Instance, new_live
from ....solvers.parameters import Budget
from ...planning.plan import Configuration
from ..freezing.names import OWN_EVALUATIONS
from ..in_worker import solver_calls
from ..in_worker.observed import DRAWS, PATH, THREADS
from ..in_worker.problem_calls import check_indices
from ..solver import SPARE_SEED, SupervisedSolver, forgo_warm_up
from ..supervision import PATIENCE_SECONDS, Attempt, BatchCall, Supervisor
from ..workers import Worker, borrow, never

CALL_SECONDS = 0.002
"""What a probe is charged beyond its runs' time."""
CHECKED_SEEDS, CHECKED_ITERATIONS, CHECKED_SECONDS = range(20), 10_000, 0.5
"""Limits on the runs whose indices are checked. The checker's own limit, a count of lines, usually comes first."""
CHECKED_OPERATOR_BUDGET = Budget(max_iterations=1000, max_seconds=0.02)


class Subject(NamedTuple):
    """A solver, and configurations of it that can share a worker, each with its instance."""

    solver: SupervisedSolver
    instances: Mapping[Configuration, Instance | None]


class Sighting(NamedTuple):
    """One run."""

    status: int
    iterations: int
    evaluations: int
    improvements: int
    counted: bool
    """Whether it called `search.count`."""
    threads: int
    path: tuple[object, ...]
    """Equal for two runs that did the same."""
    draws: float
    """Differs between two runs that drew from generators which their seeds reach."""

    @property
    def solved(self) -> bool:
        return self.status == SOLVED

    @property
    def timed_out(self) -> bool:
        return self.status == TIMEOUT


class Prober:
    """Runs probes in one worker, and adds up their time, without starting or compiling."""

    def __init__(self, subject: Subject, worker: Worker) -> None:
        self._solver, self._instances, self._worker = subject.solver, subject.instances, worker
        self.seconds = 0.0

    @property
    def alive(self) -> bool:
        return self._worker.alive

    def run(self, configuration: Configuration, budget: Budget, seeds: Sequence[int]) -> dict[int, Sighting]:
        """The runs that ended, by seed. A failure ends the probe, and is left for the sweep to report."""
        result = self._attempt(solver_calls.rehearse, configuration, budget, seeds).result(configuration.n)
        return {int(seed) - SPARE_SEED: _sighting(result, k) for k, seed in enumerate(result.seeds)}

    def first_failure(self, configuration: Configuration, budget: Budget, seeds: Sequence[int]) -> Failure | None:
        return self._attempt(solver_calls.rehearse, configuration, budget, seeds).failure

    def out_of_bounds(self, configuration: Configuration) -> Failure | None:
        """The failure of a compiled solver's first run that indexes outside an array, if one does so soon."""
        self._solver.prepare_in(self._worker, configuration.n, configuration.parameters, self._instances[configuration])
        most = configuration.budget.max_iterations
        budget = configuration.budget._replace(
            max_iterations=CHECKED_ITERATIONS if most is None else min(most, CHECKED_ITERATIONS),
            max_seconds=CHECKED_SECONDS,
        )
        started, spent = perf_counter(), self.seconds
        failure = self._attempt(solver_calls.check_bounds, configuration, budget, CHECKED_SEEDS, seconds=0).failure
        self.seconds = spent + perf_counter() - started  # checking is far slower than the runs that it reports
        return failure if failure and failure.error.startswith("IndexError") else None

    def _attempt(
        self, call: BatchCall, c: Configuration, budget: Budget, seeds: Sequence[int], seconds: float = np.inf
    ) -> Attempt:
        if not self.alive:
            return Attempt()
        params = self._solver.arguments(c.parameters)
        batch = Batch(c.n, params, budget, SPARE_SEED + np.array(seeds), len(seeds), seconds, self._instances[c])
        attempt = Supervisor(self._worker, batch, new_live(), PATIENCE_SECONDS).attempt(call, self._solver.key)
        self.seconds += CALL_SECONDS + attempt.result(c.n).seconds.sum()
        if attempt.failure:
            self.seconds += attempt.failure.seconds
        if attempt.hung:
            forgo_warm_up(self._worker)
        return attempt


@contextmanager
def prober(subject: Subject, fresh: bool = False) -> Iterator[Prober]:
    programs = subject.solver.programs(next(iter(subject.instances.values())))
    with borrow(programs, fresh=fresh) as worker:
        yield Prober(subject, worker)


def operator_out_of_bounds(subject: Subject, configurations: Sequence[Configuration]) -> Failure | None:
    """The first failure in short runs for which Numba checks every index, if an index was its cause."""
    programs = subject.solver.programs(subject.instances[configurations[0]])
    with borrow(programs, fresh=True) as worker:
        worker.call(check_indices, give_up=never)
        probes = Prober(subject, worker)
        try:
            failures = (probes.first_failure(c, CHECKED_OPERATOR_BUDGET, CHECKED_SEEDS[:2]) for c in configurations)
            return next((failure for failure in failures if failure and failure.error.startswith("IndexError")), None)
        finally:
            worker.retire()  # its checks would slow real runs


def _sighting(result: BatchResult, k: int) -> Sighting:
    def metric(name: str) -> float:
        return float(np.nan_to_num(result.metrics[name][k])) if name in result.metrics else 0

    rows = result.traces[:, 0] == result.seeds[k]
    trace, costs = result.traces[rows, 1:], result.trace_costs[rows]
    solution = result.solutions[np.count_nonzero(result.status[:k] == SOLVED)] if result.status[k] == SOLVED else []
    counts = np.array([getattr(result, name)[k] for name in COUNTS], np.float64)
    return Sighting(
        status=int(result.status[k]),
        iterations=int(result.iterations[k]),
        evaluations=int(result.evaluations[k]),
        improvements=len(set(costs.tolist())),
        counted=metric(OWN_EVALUATIONS) > 0,
        threads=int(metric(THREADS)),
        path=(counts.tobytes(), trace.tobytes(), costs.tobytes(), bytes(np.asarray(solution)), metric(PATH)),
        draws=metric(DRAWS),
    )
