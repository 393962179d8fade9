"""A solver that runs in a worker under supervision, because it, its problem or an operator is a user's."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...solvers.contract import DETERMINISTIC, SEEDED, STOP, Batch, BatchResult, Instance, Solver, Traits, new_live
from ...solvers.parameters import Budget, Parameter, Value
from ..errors import BadInput
from .freezing.program import Program
from .freezing.signature import SolverDescription, describe_compiled, describe_solver
from .freezing.snapshot import clash
from .in_worker import solver_calls
from .in_worker.worker import Raised
from .loading import load_code, version_of
from .problem import OwnProblem
from .supervision import PATIENCE_SECONDS, Attempt, Supervisor
from .workers import Worker, ask, borrow, never

SEARCH_VERSION = 1
"""Goes up whenever `Search` changes the results for a seed, and with it the version of every user's solver."""
SPARE_SEED = 2**40
"""The first seed of runs that are not stored. With a sweep's own seeds they might fill a cache for its runs."""
WARM_UP = Budget(max_iterations=3, max_evaluations=200, max_seconds=0.25)

_never_warmed: set[Hashable] = set()
"""Where a warm-up would only cost a worker: the programs that hang, and the configurations that crash."""


@dataclass(frozen=True, kw_only=True)
class SupervisedSolver(SolverDescription):
    program: Program | None = field(repr=False, compare=False)
    """None for a built-in solver."""
    operators: Sequence[Program] = field(default=(), repr=False, compare=False)
    """The user's functions that a built-in solver calls. `literals` names each by its key."""
    jitted_operator: bool = False
    """Whether any of them is under `numba.njit`, which checks no index."""

    def __hash__(self) -> int:
        return hash((self.name, self.version))

    @property
    def key(self) -> str:
        """What a worker knows it by."""
        return self.program.key if self.program else self.name

    def programs(self, instance: Instance | None) -> list[Program]:
        """All the user's code that a worker needs to run it on this instance."""
        problem = own_problem(instance)
        return [program for program in (problem and problem.program, self.program, *self.operators) if program]

    def parameters_for(self, instance: Instance | None) -> tuple[Parameter, ...]:
        return self._ask("parameters_for", instance) if self.compiled else self.parameters

    def objection(self, instance: Instance | None, params: Mapping[str, Value]) -> str | None:
        if reason := clash([program.snapshot for program in self.programs(instance)]):
            raise BadInput(reason)
        return self._ask("objection", instance, params=dict(params)) if self.compiled else None

    def traits(self, n: int, params: Mapping[str, Value], budget: Budget, instance: Instance | None = None) -> Traits:
        """What is known without running it. The trial finds the rest."""
        if self.compiled:
            return self._ask("traits", instance, n=n, params=dict(params), budget=budget)
        seeding = DETERMINISTIC if self.deterministic else SEEDED
        return Traits(most_evaluations=budget.max_evaluations, seeding=seeding)

    def prepare(self, n: int, params: Mapping[str, Value], instance: Instance | None = None) -> None:
        """Have a worker ready. Whatever goes wrong here goes wrong again in `run`, which reports it."""
        with borrow(self.programs(instance)) as worker:
            self.prepare_in(worker, n, params, instance)

    def prepare_in(self, worker: Worker, n: int, params: Mapping[str, Value], instance: Instance | None) -> None:
        if not worker.load(never):
            worker.call(solver_calls.prepare, self.key, n, self.arguments(params), instance, give_up=never)

    def run(self, batch: Batch, live: NDArray[np.int64] | None = None) -> BatchResult:
        """Run a batch, up to its first failure or hang."""
        batch, live = batch._replace(params=self.arguments(batch.params)), new_live() if live is None else live
        attempt = self._attempt(batch, live)
        if attempt.failure and attempt.exhausted and not self.compiled:
            # Earlier runs may have used up the worker, so a seed is blamed only for what it does in a fresh one.
            seed = attempt.failure.seed
            alone = batch._replace(seeds=np.array([seed]), traced=int(seed in batch.seeds[: batch.traced]))
            retry = self._attempt(alone, live, fresh=True)
            points = [point for point in attempt.points if point[0] != seed]
            attempt = Attempt(attempt.runs + retry.runs, points + retry.points, retry.failure)
        return attempt.result(batch.n)

    def _ask(self, method: str, instance: Instance | None, **arguments: object) -> Any:
        """What a compiled solver's own method returns."""
        reply = ask(self.programs(instance), solver_calls.call_method, self.key, method, instance, arguments)
        if isinstance(reply, Raised):
            raise BadInput(f"{self.name}: {reply}")
        return reply

    def _attempt(self, batch: Batch, live: NDArray[np.int64], fresh: bool = False) -> Attempt:
        while len(batch.seeds) and not live[STOP]:
            with borrow(self.programs(batch.instance), lambda: bool(live[STOP]), fresh) as worker:
                if self._warm_up(worker, batch, live):
                    return Supervisor(worker, batch, live).attempt(solver_calls.run, self.key)
        return Attempt()

    def _warm_up(self, worker: Worker, batch: Batch, live: NDArray[np.int64]) -> bool:
        """Pay for the first calls of the user's Python code outside any stored run. False if that ended the worker."""
        if self.compiled and not (self.operators or own_problem(batch.instance)):
            return True
        configuration = self.key, batch.n, batch.instance, *batch.params.items()
        if configuration in worker.warmed or _never_warmed & {worker.keys, configuration}:
            return True
        short = Batch(batch.n, batch.params, WARM_UP, np.array([SPARE_SEED]), instance=batch.instance)
        attempt = Supervisor(worker, short, live, PATIENCE_SECONDS).attempt(solver_calls.warm_up, self.key)
        worker.warmed.add(configuration)
        survived = worker.alive and worker.loaded
        if attempt.hung:
            forgo_warm_up(worker)
        elif not survived and len(worker.warmed) == 1 and not live[STOP]:  # so no earlier run can be the cause
            _never_warmed.add(configuration)
        return survived


def forgo_warm_up(worker: Worker) -> None:
    """This worker hung, so no other with the same programs is warmed up."""
    _never_warmed.add(worker.keys)


def own_problem(instance: Instance | None) -> OwnProblem | None:
    return instance.problem if instance and isinstance(instance.problem, OwnProblem) else None


def supervised(solver: Solver, instance: Instance | None) -> Solver:
    """The solver as it must be run on this instance: in a worker, if either of them is a user's.

    A solver that was loaded from a user's code sees to that itself.
    """
    if isinstance(solver, SolverDescription) or not own_problem(instance):
        return solver
    return SupervisedSolver(**vars(describe_compiled(solver)), program=None)


def load(reference: object, base: Path) -> SupervisedSolver:
    """Freeze the solver named `file.py:function` or `module:function`, relative to `base`, or given as an object."""
    program, description = load_code(reference, base, describe_solver)
    version = version_of(SEARCH_VERSION, program.digest(), description.version, description.literals)
    return SupervisedSolver(**vars(replace(description, version=version)), program=program)
