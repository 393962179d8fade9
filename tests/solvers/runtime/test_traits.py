"""What a solver says of itself: what it counts, the most that a run can spend, and whether seeds matter."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solver_tools import batch_for, run

from queensweep import solvers
from queensweep.solvers import toolkit as tk
from queensweep.solvers.contract import DETERMINISTIC, SEEDED, STUCK, Traits

every_solver = pytest.mark.parametrize("name", solvers.NAMES)

VALUES = {
    "population": st.integers(5, 12),
    "max_restarts": st.none() | st.integers(0, 4),
    "restart_after": st.none() | st.integers(0, 3),
    "sideways": st.integers(0, 5),
    "patience": st.integers(1, 30),
    "accept_equal": st.booleans(),
    "neighbourhood": st.sampled_from(["move", "swap"]),
}
BUDGETS = {"max_iterations": st.integers(0, 5) | st.integers(0, 200), "max_evaluations": st.integers(1, 2000)}


def traits(solver, n, **chosen):
    solver = solvers.get(solver) if isinstance(solver, str) else solver
    batch = batch_for(solver, n, 0, **chosen)
    return solver.traits(n, batch.params, batch.budget)


@every_solver
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from([1, 4, 5, 6, 8, 13, 30]), st.fixed_dictionaries({}, optional=BUDGETS).filter(bool), st.data())
def test_no_run_spends_more_than_the_bound(name, n, budget, data):
    chosen = {p.name: data.draw(VALUES[p.name]) for p in solvers.get(name).parameters if p.name in VALUES} | budget
    assert run(name, n, 100, **chosen).evaluations.max() <= traits(name, n, **chosen).most_evaluations


@every_solver
@pytest.mark.parametrize("budget", [{"max_iterations": 100}, {"max_evaluations": 1001}])
def test_some_run_comes_near_the_bound(name, budget):
    share = run(name, 30, 300, **budget).evaluations.max() / traits(name, 30, **budget).most_evaluations
    assert share >= 0.9


@pytest.mark.parametrize("n", [4, 5, 6, 8, 16, 50])
def test_climbs_of_steepest_are_as_long_as_its_bound_assumes(n):
    climbs = run("steepest", n, 2000, max_restarts=0)
    assert np.mean(climbs.iterations[climbs.status == STUCK]) > 1.1 * n / 4


@every_solver
def test_time_alone_bounds_nothing(name):
    assert traits(name, 8, max_seconds=1.0).most_evaluations is None


def test_a_limit_on_restarts_bounds_a_run_whatever_its_budget():
    assert traits("steepest", 8, max_restarts=0).most_evaluations == 1 + 28 * 56
    assert traits("row-climb", 8, max_restarts=1, restart_after=2, max_seconds=1.0).most_evaluations == 2 + 6 * 64


@tk.kernel
def search(run, params, board):
    tk.start_permuted(run, board)


def test_a_users_solver_counts_for_itself_and_is_bounded_by_what_it_says():
    solver = tk.CompiledSolver(name="mine", search=search, counts="candidates")
    assert traits(solver, 8) == Traits("own", compiled=True, most_evaluations=None, seeding=SEEDED)
    assert traits(solver, 8, max_evaluations=50).most_evaluations == 50
    solver = dataclasses.replace(solver, most_evaluations=lambda n, params, budget: n * budget.max_iterations)
    assert traits(solver, 8, max_iterations=3).most_evaluations == 24


def test_a_solver_can_be_declared_deterministic():
    assert traits(tk.CompiledSolver(name="mine", search=search, deterministic=True), 8).seeding == DETERMINISTIC
    function = solvers.deterministic(lambda search: 7)
    assert (function.deterministic, function(None)) == (True, 7)
