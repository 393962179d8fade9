"""One run, the very one that a sweep stores for its configuration and seed, with its candidates."""

import math
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...analysis.text.candidates import Drawing
from ...solvers import Batch, BatchResult, Budget, Instance, Integers, Solver
from ...solvers.contract import COUNTS, STATUSES, STOP, new_live, same_cost
from .. import plugins
from ..errors import BadInput, SweepError
from ..planning import grammar
from ..planning.plan import Configuration, Plan
from ..planning.seeds import SEED
from ..planning.sweep import Sweep
from .batches import closing_own_workers
from .checking import without_false_claims

Candidate = NDArray[np.integer]

FRAMES = 60
POLL_SECONDS = 0.1
WATCHING_SLOWDOWN, WATCHING_SECONDS = 10, 5.0
"""A watched run's time limit is this many times its own, and this much more. It serves only to end code that hangs."""


@dataclass(frozen=True)
class SingleRun:
    configuration: Configuration
    seed: int
    status: str
    iterations: int
    evaluations: int
    restarts: int
    best_cost: float
    """NaN if the run costed nothing."""
    seconds: float
    metrics: dict[str, float]
    boards: NDArray[np.integer] = field(repr=False)
    """The final state, a candidate per row: a population, best first, or one candidate; none if it was killed."""
    trace: NDArray[np.float64] = field(repr=False)
    """Rows of (iteration, evaluations, best_cost)."""
    solution: Candidate | None
    """The best candidate as a sweep stores it: only if the run is solved, or its problem has no target."""
    planned: "PlannedRun" = field(repr=False)

    @property
    def solved(self) -> bool:
        return self.status == "solved"

    @property
    def board(self) -> Candidate:
        """The leading candidate of the final state. On queens, `board[row]` is the column of that row's queen."""
        if not len(self.boards):
            raise SweepError("there is no candidate to show: the run costed none, or was killed for hanging")
        return self.boards[0]

    @cached_property
    def best(self) -> Candidate | None:
        """A candidate of the run's best cost. If the run left it behind, the run is repeated to find it again.

        None if that fails, as it may for a solver that does not repeat.
        """
        if self.solution is not None:
            return self.solution
        if not len(self.boards):
            return None
        with closing_own_workers():
            if same_cost(self.planned.instance.costs(self.boards[:1])[0], self.best_cost):
                return self.board
            return self.planned.best_of(self)


@dataclass(frozen=True)
class PlannedRun:
    """A run that has been checked, but not yet made."""

    solver: Solver
    instance: Instance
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
        (configuration,) = plan.requests
        return cls(plan.solvers[configuration.solver], plan.instance(configuration), configuration, seeds[0])

    def run(self) -> SingleRun:
        with closing_own_workers():
            result = self._result(self.configuration.budget)
        return SingleRun(
            self.configuration,
            self.seed,
            STATUSES[result.status[0]],
            **{name: getattr(result, name)[0].item() for name in (*COUNTS, "seconds")},
            metrics={name: float(values[0]) for name, values in result.metrics.items() if not np.isnan(values[0])},
            boards=self._final_state(result),
            trace=np.column_stack([result.traces[:, 1:].astype(float), result.trace_costs]),
            solution=result.solutions[0] if len(result.solutions) else None,
            planned=self,
        )

    def replay(self, run: SingleRun) -> Iterator[tuple[int, Candidate]]:
        """The leading candidate at evenly spaced iterations, found by repeating the run under smaller budgets."""
        with closing_own_workers():
            for iteration in np.unique(np.linspace(0, run.iterations, FRAMES).round().astype(int))[:-1].tolist():
                state = self._final_state(self._result(self.configuration.budget._replace(max_iterations=iteration)))
                if len(state):
                    yield iteration, state[0]
        yield run.iterations, run.board

    def history(self) -> list[dict[str, float]]:
        """The rows of `sweeps.history`.

        Watching slows a run, so one that has a time limit is first made unwatched, to find where it ends.
        """
        budget = self.configuration.budget
        if budget.max_seconds is not None:
            return self.history_of(self.run())
        return self._result(budget, watched=True).history or []

    def history_of(self, run: SingleRun) -> list[dict[str, float]]:
        """The history of a run that has been made. If that timed out, its counts take the place of its time limit."""
        budget = self.configuration.budget
        if run.status == "timeout":
            if math.isnan(run.best_cost):
                return []
            budget = budget._replace(max_iterations=run.iterations or None, max_evaluations=run.evaluations or None)
        if budget.max_seconds is not None:
            budget = budget._replace(max_seconds=WATCHING_SLOWDOWN * budget.max_seconds + WATCHING_SECONDS)
        return self._result(budget, watched=True).history or []

    def best_of(self, run: SingleRun) -> Candidate | None:
        """Repeats a run with its best cost as the target, so that it stops at its best candidate and keeps that."""
        budget = Budget(max_iterations=run.iterations + 1)
        result = replace(self, instance=_with_target(self.instance, run.best_cost))._result(budget)
        found = len(result.solutions) and same_cost(result.best_cost[0], run.best_cost)
        return result.solutions[0] if found else None

    def _final_state(self, result: BatchResult) -> NDArray[np.integer]:
        return np.empty((0, self.configuration.n), int) if result.boards is None else result.boards

    def _result(self, budget: Budget, watched: bool = False) -> BatchResult:
        """The run is made on another thread, because this one would not hear Ctrl-C from inside a kernel."""
        c, live, pool = self.configuration, new_live(), ThreadPoolExecutor(1)
        batch = Batch(
            c.n, c.parameters, budget, np.array([self.seed]), traced=1, instance=self.instance, watched=watched
        )
        try:
            running = pool.submit(plugins.supervised(self.solver, self.instance).run, batch, live)
            while not running.done():  # on Windows, Ctrl-C cannot interrupt a wait that has no end
                wait([running], POLL_SECONDS)
            result = running.result()
        finally:
            live[STOP] = 1
            pool.shutdown(wait=False)
        failures = [result.failure] if result.failure else without_false_claims(result, self.instance)[1]
        if failures:
            raise SweepError(f"seed {self.seed} of {c} failed:\n{failures[0].traceback or failures[0].error}")
        return result


@dataclass(frozen=True, eq=False)
class _AimedInstance(Instance):
    """An instance with another target, for a problem that has no parameter to set one."""

    aim: float

    @property
    def target(self) -> float:
        return self.aim


def _with_target(instance: Instance, target: float) -> Instance:
    if "target" in instance.params:
        return replace(instance, params={**instance.params, "target": target})
    return _AimedInstance(instance.problem, instance.n, instance.params, target)


def drawing_of(instance: Instance, candidate: Candidate) -> Drawing:
    """What `candidate_text` and `plot_candidate` need to draw a candidate, with its cost by the problem's checker."""
    return drawings_of(instance, np.asarray(candidate)[None])[0]


def drawings_of(instance: Instance, candidates: NDArray[np.integer]) -> list[Drawing]:
    space, target, geometry = instance.space, instance.target, instance.geometry
    return [
        Drawing(
            instance.problem.picture,
            candidate,
            cost,
            geometry.coordinates,
            geometry.edges,
            colours=space.k if isinstance(space, Integers) else None,
            cost_name=instance.problem.cost_name,
            solved=target is not None and cost <= target,
        )
        for candidate, cost in zip(candidates, instance.costs(candidates).tolist(), strict=True)
    ]


def solve(
    solver: object, /, n: int | None = None, seed: int = 0, *, problem: object = "queens", **parameters: object
) -> SingleRun:
    """One run of a solver on a problem, each given by name or as a function.

    `parameters` are the solver's, the problem's and the three budgets. `problem` may also be a block that holds its own
    parameters, such as `{"name": "trap", "block": 4}`. `n` is 8 unless a file or the problem says otherwise.
    """
    return PlannedRun.of(plan_of_call("solve", solver, n, Sweep.seeds, problem, parameters), seed).run()


def plan_of_call(
    caller: str, solver: object, n: object, seeds: object, problem: object, parameters: dict[str, object]
) -> Plan:
    """The plan for the arguments of `solve` or `history`."""
    if not isinstance(problem, Mapping):
        problem = {"name": problem, **_take_problem_parameters(caller, solver, problem, parameters)}
    block = {"name": solver, **parameters}
    return plugins.make_own_plan(Sweep(solver=[block], problem=[problem], n=n, seeds=seeds, origin=caller))


def _take_problem_parameters(
    caller: str, solver: object, problem: object, parameters: dict[str, object]
) -> dict[str, object]:
    """Remove the problem's parameters from `parameters`, and return them."""
    theirs = [one.name for one in plugins.find_problem(problem, Path(), caller).parameters if one.name in parameters]
    if theirs:
        for one in plugins.find_solver(solver, Path(), caller).parameters:
            if one.name in theirs:
                raise BadInput(
                    f"{caller}: both the solver and the problem have a parameter {one.name!r}; "
                    f'give the problem as a block, as in problem={{"name": ..., "{one.name}": ...}}'
                )
    return {name: parameters.pop(name) for name in theirs}
