"""A user's cost function, called from the built-in solvers' kernels."""

import math
import runpy
from pathlib import Path

import numba
import numpy as np
import pytest
from solver_tools import batch_for, instance_of, outcomes, own_instance, run_on, trace_rows

from queensweep import solvers
from queensweep.solvers import Bits, Integers, Problem
from queensweep.solvers.contract import SOLVED, STOP, TIMEOUT, new_live
from queensweep.solvers.native import calling


def run_cost(cost, seeds=3, target=None, **settings):
    return run_on(
        "first-choice", own_instance(Problem(Bits(10), cost, target)), seeds, **settings or {"max_iterations": 200}
    )


@pytest.mark.parametrize(
    ("name", "problem", "n"),
    [
        ("first-choice", "four-peaks", 20),
        ("ga", "trap", 20),
        ("one-plus-one", "tsp", 12),
        ("steepest", "colouring", 12),
    ],
)
def test_a_checker_as_the_cost_gives_the_very_runs_of_the_kernel(name, problem, n):
    instance, solver = instance_of(problem, n, target=None), solvers.get(name)
    batch = batch_for(solver, n, 3, traced=3, instance=instance, max_evaluations=1500)
    ours, theirs = solver.run(batch), solver.run(batch._replace(instance=own_instance(instance.built)))
    for read in (outcomes, trace_rows, lambda result: result.solutions, lambda result: result.boards):
        assert np.array_equal(read(ours), read(theirs))


def test_plain_and_compiled_costs_give_the_same_runs_from_one_compilation():
    def cost(x):
        return 0.5 - np.sum(x * np.arange(1, 11)) / 7

    plain = run_cost(cost, target=-7)
    loaded = len(calling._loaded)
    compiled = run_cost(numba.njit(cost), target=-7)
    run_on("first-choice", own_instance(Problem(Integers(300, 300), np.sum)), 1, max_iterations=1)
    assert len(calling._loaded) == loaded
    assert np.array_equal(outcomes(plain), outcomes(compiled))
    assert plain.status.tolist() == [SOLVED] * 3
    assert plain.best_cost.tolist() == list(map(cost, plain.solutions))


def raises(x):
    if x.sum() == 10:
        raise KeyError("all ones")
    return -x.sum()


def not_finite(x):
    return math.nan if x.sum() == 10 else -x.sum()


def alters(x):
    if x.sum() == 10:
        x[3] = 0
    return -x.sum()


def returns_nothing(x):
    return None


@pytest.mark.parametrize("wrap", [lambda cost: cost, numba.njit], ids=["plain", "compiled"])
@pytest.mark.parametrize(
    ("cost", "words"),
    [
        (raises, "KeyError: 'all ones'"),
        (not_finite, "returned nan"),
        (alters, "altered"),
        (returns_nothing, "no number"),
    ],
)
def test_a_faulty_cost_fails_its_run_with_the_cause(wrap, cost, words):
    batch = run_cost(wrap(cost), [4, 5])
    assert (len(batch.seeds), batch.failure.seed) == (0, 4)
    assert words in batch.failure.error
    assert (batch.failure.evaluations > 0) == (cost is not returns_nothing)


def test_a_failure_shows_the_users_line():
    assert 'raise KeyError("all ones")' in run_cost(raises).failure.traceback


@pytest.mark.parametrize("value", [math.inf, -math.inf, "1", 1j, np.ones(2), 10**400])
def test_what_is_no_finite_number_is_no_cost(value):
    assert run_cost(lambda x: value).failure


@pytest.mark.parametrize("value", [True, np.float32(1), np.array(1), np.uint8(1)])
def test_any_kind_of_number_is_a_cost(value):
    assert run_cost(lambda x: value).best_cost.tolist() == [1] * 3


@pytest.mark.parametrize("keep", [lambda x: x, lambda x: x[2:]], ids=["array", "view"])
def test_a_cost_may_keep_its_argument(keep):
    kept = []
    run_cost(lambda x: kept.append((keep(x), keep(x).copy())) or x.sum())
    assert len(kept) == 3 * 201
    assert all(held.dtype == np.int64 and np.array_equal(held, copy) for held, copy in kept)


def test_a_stop_is_heeded_after_the_very_call_during_which_it_came():
    live, calls = new_live(), []

    def cost(x):
        calls.append(x.sum())
        live[STOP] = len(calls) >= 5
        return 1

    assert len(run_cost(cost, live=live, max_iterations=1000).seeds) == 0
    assert len(calls) == 5
    assert run_cost(np.sum, max_seconds=0.01).status.tolist() == [TIMEOUT] * 3


def test_temperatures_are_in_proportion_to_the_costs():
    def temperatures(scale):
        instance = own_instance(Problem(Bits(30), lambda x: scale * x.sum()))
        return [parameter.default for parameter in solvers.get("annealing").parameters_for(instance)[1:]]

    first, cooling, floor = temperatures(1)
    assert temperatures(-1e-15) == pytest.approx([first * 1e-15, cooling, floor * 1e-15], abs=0)


def test_a_users_general_solver_takes_any_problem_and_is_checked_on_it():
    solver = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "compiled_solver.py"))["general"]
    instance = instance_of("four-peaks", 20, target=None)
    batch = solver.run_checked(batch_for(solver, 20, 3, instance=instance, max_iterations=300))
    assert batch.failure is None
    assert np.array_equal(instance.costs(batch.solutions), batch.best_cost)
