"""The spaces on which tuners are compared, and one way for all of them to run a setting."""

from typing import NamedTuple

import numpy as np

from queensweep import solvers
from queensweep.solvers import Budget, Instance
from queensweep.solvers.contract import SOLVED, Batch
from queensweep.sweeps.tuning.scores import TrialRuns

JUDGING_EFFORT = 3_000_000


class Range(NamedTuple):
    low: float
    high: float
    log: bool = False

    @property
    def whole(self):
        return isinstance(self.low, int)


class Case(NamedTuple):
    solver: str
    problem: str
    n: int
    budget: int
    """The evaluations of a run."""
    effort: int
    """Ours. Each rival gets twice as much."""
    space: dict
    """A `Range` or a tuple of choices. `chill` stands for 1 - cooling, so that every tuner has it on a log scale."""
    problem_values: dict = {}  # noqa: RUF012

    @property
    def instance(self):
        problem = solvers.get_problem(self.problem)
        return Instance(problem, self.n, {p.name: p.default for p in problem.parameters} | self.problem_values)


class Runner:
    """Calls the solver's kernel directly, and counts the evaluations."""

    def __init__(self, case):
        self.case, self.instance, self.solver, self.spent = case, case.instance, solvers.get(case.solver), 0
        self.defaults = {p.name: p.default for p in self.solver.parameters_for(self.instance)}
        self.has_target = self.instance.target is not None

    def params(self, setting):
        params = self.defaults | setting
        if "chill" in params:
            params["cooling"] = 1 - params.pop("chill")
        return params

    def is_valid(self, setting):
        params = self.params(setting)
        fits = params.get("tournament", 0) <= params.get("population", 0) or self.case.solver == "ga"
        return fits and not self.solver.objection(self.instance, params)

    def run(self, setting, seeds, cut=None):
        budget = Budget(max_evaluations=cut or self.case.budget)
        batch = Batch(self.case.n, self.params(setting), budget, np.array(seeds, np.int64), instance=self.instance)
        result = self.solver.run(batch)
        self.spent += int(result.evaluations.sum())
        return TrialRuns(result.evaluations, result.status == SOLVED, result.best_cost)

    def judge(self, setting):
        """The ERT, or with no target the mean best cost, on seeds from 0, which no search uses."""
        parts, stop = [], self.spent + max(JUDGING_EFFORT, 60 * self.case.budget)
        while self.spent < stop:
            parts.append(self.run(setting, range(20 * len(parts), 20 * len(parts) + 20)))
        evaluations, solved, costs = map(np.concatenate, zip(*parts, strict=True))
        if not self.has_target:
            return costs.mean()
        return evaluations.sum() / solved.sum() if solved.any() else np.inf


CASES = {
    "steady-ga": Case(
        "steady-ga",
        "queens",
        n=32,
        budget=30_000,
        effort=10_000_000,
        space={
            "population": Range(2, 500, log=True),
            "tournament": Range(2, 50, log=True),
            "mutation_rate": Range(0.0, 1.0),
            "crossover": ("cut-fill", "merge", "pmx", "order", "cycle", "none"),
            "mutation": ("swap", "insert", "inversion", "scramble"),
        },
    ),
    "annealing": Case(
        "annealing",
        "queens",
        n=32,
        budget=20_000,
        effort=2_000_000,
        space={
            "neighbourhood": ("move", "swap"),
            "temperature": Range(0.01, 10.0, log=True),
            "chill": Range(1e-6, 0.1, log=True),
            "min_temperature": Range(0.01, 1.0, log=True),
        },
    ),
    "annealing-tsp": Case(
        "annealing",
        "tsp",
        n=50,
        budget=20_000,
        effort=5_000_000,
        space={
            "neighbourhood": ("reverse", "swap"),
            "temperature": Range(1.0, 1000.0, log=True),
            "chill": Range(1e-6, 0.1, log=True),
            "min_temperature": Range(0.1, 100.0, log=True),
        },
    ),
    "ga-trap": Case(
        "ga",
        "trap",
        n=30,
        budget=50_000,
        effort=5_000_000,
        space={
            "population": Range(10, 1000, log=True),
            "selection": ("tournament", "roulette", "rank", "truncation"),
            "tournament": Range(2, 20, log=True),
            "crossover": ("one-point", "two-point", "uniform"),
            "crossover_rate": Range(0.0, 1.0),
            "mutations": Range(0.05, 5.0, log=True),
        },
    ),
    "leading-ones": Case(
        "one-plus-one",
        "leading-ones",
        n=100,
        budget=100_000,
        effort=5_000_000,
        space={"mutations": Range(0.1, 10.0, log=True)},
    ),
}
