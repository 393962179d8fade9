"""The order of a GA's population, step by step."""

import dataclasses
from itertools import pairwise

import numpy as np
import pytest
from solver_tools import GAS, batch_for, outcomes, own_instance, run, run_on

from queensweep import solvers


def population(name, n, iterations, **settings):
    return [tuple(board) for board in run(name, n, [3], max_iterations=iterations, **settings).boards.tolist()]


@pytest.mark.parametrize("name", GAS)
@pytest.mark.parametrize("size", [4, 5, 7, 127, 128, 257, 5000, 70_000])
def test_a_population_is_permutations_in_order_of_cost(name, size):
    settings = {"tournament": size} if name == "steady-ga" else {}
    boards = run(name, 20, 2, population=size, max_iterations=6, **settings).boards
    assert np.array_equal(np.sort(boards), np.tile(np.arange(20), (size, 1)))
    costs = [solvers.cost(board) for board in boards[:: 1 + size // 1000]]
    assert costs == sorted(costs)


@pytest.mark.parametrize("size", [2, 3, 12])
def test_steady_ga_drops_its_two_last_and_puts_children_behind_their_equals(size):
    steps = [population("steady-ga", 30, k, population=size, tournament=2) for k in range(80)]
    for before, after in pairwise(steps):
        children = after.copy()
        for survivor in before[:-2]:
            children.remove(survivor)
        assert after == sorted(before[:-2] + children, key=solvers.cost)


@pytest.mark.parametrize("size", [4, 7, 13, 18])
def test_generational_ga_overwrites_the_ranks_from_the_middle_and_sorts_stably(size):
    settings = {"population": size, "crossover": "none", "gene_mutation_rate": 0.0}
    expected, children = population("generational-ga", 30, 0, **settings), size // 4 * 2
    for generation in range(1, 4):
        expected[size // 2 : size // 2 + children] = expected[:children]
        expected.sort(key=solvers.cost)
        assert population("generational-ga", 30, generation, **settings) == expected


@pytest.mark.parametrize(("rate", "size", "n", "mutations"), [(0.0, 100, 8, 0), (0.005, 100, 8, 4), (0.29, 11, 10, 30)])
def test_mutations_per_generation_are_counted_in_decimal(rate, size, n, mutations):
    solver, allocated = solvers.get("generational-ga"), []
    spy = dataclasses.replace(solver, boards=allocated.append)
    run(spy, n, 1, population=size, gene_mutation_rate=rate, max_iterations=0)
    assert allocated[0].mutations == mutations


@pytest.mark.parametrize("last_bucket", [0, 9])
def test_costs_beyond_the_last_bucket_keep_their_order(last_bucket):
    solver = solvers.get("steady-ga")

    def allocate(landscape, params):
        landscape.usual_costs = last_bucket
        return solver.allocate(landscape, params)

    batch = batch_for(solver, 20, 20, population=30, max_iterations=40)
    roomy, cramped = solver.run(batch), dataclasses.replace(solver, allocate=allocate).run(batch)
    assert np.array_equal(outcomes(roomy), outcomes(cramped))
    assert np.array_equal(roomy.boards, cramped.boards)


@pytest.mark.parametrize("name", GAS)
@pytest.mark.parametrize(("scale", "shift"), [(1, 10**6), (0.37, -5.5), (1e200, 0)])
@pytest.mark.parametrize("size", [5, 16, 37])
def test_large_real_and_negative_costs_are_ordered_as_small_whole_ones_are(name, scale, shift, size):
    problem = solvers.Problem(solvers.Permutation(12), lambda board: scale * solvers.cost(board) + shift, target=shift)
    settings = {"population": size, "max_iterations": 40}
    plain, scaled = run(name, 12, 5, **settings), run_on(name, own_instance(problem), 5, **settings)
    assert np.array_equal(plain.iterations, scaled.iterations)
    assert np.array_equal(scale * plain.best_cost + shift, scaled.best_cost)
    assert np.array_equal(plain.boards, scaled.boards)
