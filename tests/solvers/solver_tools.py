"""Short ways to run a solver, for tests and benchmarks."""

import math
from itertools import combinations, count

import numpy as np

from queensweep import solvers
from queensweep.solvers import Batch, Budget, Instance, PerQueen
from queensweep.solvers.problems.steps import measure_steps

GAS = ("steady-ga", "generational-ga")
WITH_POPULATION = (*GAS, "ga")
CLIMBERS = ("row-climb", "steepest", "swap-search", "first-choice")


def at_size(value, n):
    return int(value.factor * n) if isinstance(value, PerQueen) else value


def batch_for(solver, n, seeds, traced=0, seconds=float("inf"), instance=None, **settings):
    """`seeds` is a count or the seeds themselves; `settings` holds parameters and budgets."""
    budget = {name: settings.pop(name) for name in Budget._fields if name in settings}
    budget = budget or {name: at_size(value, n) for name, value in solver.default_budget.items()}
    params = {parameter.name: at_size(parameter.default, n) for parameter in solver.parameters_for(instance)}
    assert set(settings) <= set(params)
    seeds = np.arange(seeds) if isinstance(seeds, int) else np.array(seeds, np.int64)
    return Batch(n, params | settings, Budget(**budget), seeds, traced, seconds, instance)


def run(solver, n, seeds, live=None, **settings):
    solver = solvers.get(solver) if isinstance(solver, str) else solver
    return solver.run(batch_for(solver, n, seeds, **settings), live)


def instance_of(problem, n, **settings):
    """Of a built-in problem, by its name."""
    problem = solvers.get_problem(problem)
    return Instance(problem, n, {parameter.name: parameter.default for parameter in problem.parameters} | settings)


def own_instance(problem):
    """A `Problem` as a user's, whose cost the kernels call back."""
    return Instance(Given(problem), problem.space.n, {})


class Given:
    name, source, cost_name, picture, parameters = "given", "", "cost", "values", ()
    versions = count()

    def __init__(self, problem):
        self.problem, self.version = problem, str(next(self.versions))

    def objection(self, n, params):
        return None

    def space(self, n, params):
        return self.problem.space

    def target(self, n, params):
        return self.problem.target

    def cost_steps(self, n, params):
        return measure_steps(self.problem)

    def build(self, n, params):
        return self.problem


def run_on(solver, instance, seeds, **settings):
    return run(solver, instance.n, seeds, instance=instance, **settings)


def run_every_kernel():
    """Each solver on queens, and between them the kernels of every other problem."""
    runs = [run(name, 8, 1) for name in solvers.NAMES]
    instances = [instance_of(problem, 40) for problem in solvers.PROBLEMS] + [instance_of("tsp", 1001)]
    runs += [run_on("first-choice", instance, 1, max_iterations=9) for instance in instances]
    runs += [run_on(name, instance_of("onemax", 40), 1, max_iterations=9) for name in ("ga", "one-plus-one")]
    runs += [run_on("steepest", instance_of("costas", 10), 1)]
    return sum(len(batch.seeds) for batch in runs)


def trace_rows(batch):
    """Rows of seed, iteration, evaluations and best cost."""
    return np.column_stack([batch.traces, batch.trace_costs])


def outcomes(batch):
    """A row for each run, of everything that its seed decides but its board."""
    return np.column_stack([batch.status, batch.iterations, batch.evaluations, batch.restarts, batch.best_cost])


def assert_mean(sample, expected, error=0.0):
    assert abs(sample.mean() - expected) <= 4 * math.sqrt(sample.var() / len(sample) + error**2)


def attacking_pairs(board):
    queens = enumerate(int(column) for column in board)
    return sum(a == b or abs(a - b) == j - i for (i, a), (j, b) in combinations(queens, 2))
