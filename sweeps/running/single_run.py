"""One run, the very one that a sweep stores for its configuration and seed, with its boards."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...solvers import Batch, BatchResult, Budget, Solver
from ...solvers.contract import COUNTS, STATUSES, STOP, new_live
from ...solvers.problems.queens.checker import are_solutions
from ..errors import BadInput, SweepError
from ..planning import grammar
from ..planning.plan import Configuration, Plan, make_plan
from ..planning.seeds import SEED
from ..planning.sweep import Sweep
from ..plugins import find_solver
from .batches import closing_own_workers

FRAMES = 60
POLL_SECONDS = 0.1


@dataclass(frozen=True)
class SingleRun:
    configuration: Configuration
    seed: int
    status: str
    iterations: int
    evaluations: int
    restarts: int
    best_cost: int
    seconds: float
    metrics: dict[str, float]
    boards: NDArray[np.integer]
    """The final state, a board per row: a population, best first, or one board; none if it was killed."""
    trace: NDArray[np.int64]
    """Rows of (iteration, evaluations, best_cost)."""

    @property
    def solved(self) -> bool:
        return self.status == "solved"

    @property
    def board(self) -> NDArray[np.integer]:
        """`board[row]` is the column of that row's queen."""
        if not len(self.boards):
            raise SweepError("there is no board to show: the run costed none, or was killed for hanging")
        return self.boards[0]


@dataclass(frozen=True)
class PlannedRun:
    """A run that has been checked, but not yet made."""

    solver: Solver
    configuration: Configuration
    seed: int

    @classmethod
    def of(cls, plan: Plan, seed: object) -> "PlannedRun":
        if len(plan.requests) > 1:
            count = len(plan.requests)
            raise BadInput(f"solve makes one run, but these values make {count:,} configurations; `run` sweeps them")
        seeds: list[Any] = grammar.parse(grammar.Given(seed, "seed"), SEED)
        if len(seeds) > 1:
            raise BadInput(f"seed: {seed!r} names {len(seeds):,} seeds; solve takes one")
        grammar.resolve(seeds[0], 1, SEED, "seed")
        return cls(plan.blocks[0].solver, next(iter(plan.requests)), seeds[0])

    def run(self) -> SingleRun:
        with closing_own_workers():
            result = self._result(self.configuration.budget)
        if not are_solutions(result.solutions, self.configuration.n).all():
            raise SweepError(f"{self.solver.name} claimed a solution that is not one")
        return SingleRun(
            self.configuration,
            self.seed,
            STATUSES[result.status[0]],
            **{name: getattr(result, name)[0].item() for name in (*COUNTS, "seconds")},
            metrics={name: float(values[0]) for name, values in result.metrics.items() if not np.isnan(values[0])},
            boards=np.empty((0, self.configuration.n), int) if result.boards is None else result.boards,
            trace=result.traces[:, 1:],
        )

    def replay(self, run: SingleRun) -> Iterator[tuple[int, NDArray[np.integer]]]:
        """The leading board at evenly spaced iterations, found by repeating the run under smaller budgets."""
        with closing_own_workers():
            for iteration in np.unique(np.linspace(0, run.iterations, FRAMES).round().astype(int))[:-1].tolist():
                result = self._result(self.configuration.budget._replace(max_iterations=iteration))
                if result.boards is not None and len(result.boards):
                    yield iteration, result.boards[0]
        yield run.iterations, run.board

    def _result(self, budget: Budget) -> BatchResult:
        """The run is made on another thread, because this one would not hear Ctrl-C from inside a kernel."""
        c, live, pool = self.configuration, new_live(), ThreadPoolExecutor(1)
        try:
            batch = Batch(c.n, c.parameters, budget, np.array([self.seed]), traced=1)
            running = pool.submit(self.solver.run, batch, live)
            while not running.done():  # on Windows, Ctrl-C cannot interrupt a wait that has no end
                wait([running], POLL_SECONDS)
            result = running.result()
        finally:
            live[STOP] = 1
            pool.shutdown(wait=False)
        if result.failure:
            raise SweepError(f"seed {self.seed} of {c} failed:\n{result.failure.traceback or result.failure.error}")
        return result


def solve(solver: object, /, n: int = 8, seed: int = 0, **parameters: object) -> SingleRun:
    """One run of a solver, given by name or as a function. `parameters` are its own, and the three budgets."""
    sweep = Sweep(solver=[{"name": solver, **parameters}], n=n, origin="solve")
    return PlannedRun.of(make_plan(sweep, find_solver=find_solver), seed).run()
