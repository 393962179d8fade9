"""A genetic algorithm calls a user's operator, plain or compiled, and checks what comes back."""

import numba
import numpy as np
import pytest

from queensweep import solvers
from queensweep.solvers import Batch, Budget
from queensweep.solvers.problems.jitted_operator import compile_operator


def run(name="ga", seeds=(0, 1, 2), **values):
    solver = solvers.get(name)
    params = {p.name: p.default for p in solver.parameters} | {"population": 8} | values
    return solver.run(Batch(20, params, Budget(max_iterations=15), np.array(seeds), traced=len(seeds)))


def rotate(first, second, rng):
    return np.roll(second, int(rng.random() * 3))


def swap(child, rng):
    i = int(rng.random() * len(child))
    child[i], child[0] = child[0], child[i]


def better_of_two(costs, rng):
    one, other = int(rng.random() * len(costs)), int(rng.random() * len(costs))
    return one if costs[one] < costs[other] else other


OPERATORS = {"crossover": rotate, "mutation": swap, "selection": better_of_two}


def test_compiled_operators_give_the_same_runs_as_plain_ones():
    jitted = {role: numba.njit(function) for role, function in OPERATORS.items()}
    plain, compiled = run(**OPERATORS), run(**jitted)
    assert all(compile_operator(role, function) for role, function in jitted.items())
    assert len(plain.seeds) == 3
    np.testing.assert_array_equal(plain.traces, compiled.traces)
    np.testing.assert_array_equal(plain.boards, compiled.boards)


@pytest.mark.parametrize("name", ["steady-ga", "generational-ga"])
def test_a_run_depends_on_its_seed_alone(name):
    last, alone, other = (run(name, seeds, crossover=rotate, mutation=swap) for seeds in ([0, 1], [1], [0]))
    np.testing.assert_array_equal(last.boards, alone.boards)
    assert not np.array_equal(alone.boards, other.boards)


def test_a_crossover_that_copies_gives_the_run_of_no_crossover():
    own = run("steady-ga", crossover=lambda first, second, rng: first, mutation=swap)
    built_in = run("steady-ga", crossover="none", mutation=swap)
    np.testing.assert_array_equal(own.boards, built_in.boards)


def refuse(first, second, rng):
    if rng.random() < 0.05:
        raise ValueError("no child today")
    return first


@pytest.mark.parametrize(
    ("role", "function", "cause"),
    [
        ("crossover", lambda first, second, rng: first * 0, "child outside the space: it holds 0 more than once"),
        ("crossover", lambda first, second, rng: first + 1, "is 20, out of range"),
        ("crossover", lambda first, second, rng: first[1:], "has length 19"),
        ("crossover", lambda first, second, rng: first / 2, "not a whole number"),
        ("crossover", lambda first, second, rng: None, "not of type NoneType"),
        ("crossover", numba.njit(refuse), "ValueError: no child today"),
        ("mutation", lambda child, rng: child.fill(-1), "the mutation made a child outside the space"),
        ("mutation", lambda child, rng: rng.permutation(child), "must change the child in place"),
        ("selection", lambda costs, rng: len(costs), "returned 8, but a member's index is from 0 to 7"),
        ("selection", lambda costs, rng: -1, "returned -1"),
        ("selection", numba.njit(lambda costs, rng: costs[0] * 0), "returned 0.0"),
    ],
)
def test_a_fault_fails_the_run_with_its_cause(role, function, cause):
    assert cause in run(**OPERATORS | {role: function}).failure.error
