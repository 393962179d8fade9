"""The solvers against figures from independent programs, and against exact ones."""

import math

import numpy as np
import pytest
from solver_tools import assert_mean, run

from queensweep.solvers.contract import SOLVED

# Solver, n, settings, our runs; then the reference's runs, share solved, mean iterations and its standard error.
REFERENCE = [
    ("steady-ga", 8, {}, 50_000, 1_000_000, 1.0, 72.17, 0.08),
    ("steady-ga", 12, {}, 4_000, 20_000, 0.986, 970, 11),
    ("steady-ga", 32, {}, 600, 4_000, 0.745, 5369, 50),
    ("generational-ga", 8, {"gene_mutation_rate": 0.0, "max_iterations": 9}, 40_000, 200_000, 0.832, 3.907, 0.007),
    ("generational-ga", 12, {"max_iterations": 1000}, 1_000, 5_000, 0.834, 290.6, 5.2),
    ("row-climb", 8, {}, 200_000, 1_000_000, 1.0, 11.039, 0.010),
    ("row-climb", 100, {}, 5_000, 20_000, 1.0, 38.12, 0.25),
    ("steepest", 8, {"max_restarts": 0}, 500_000, 1_000_000, 0.14, 3.202, 0.001),
    ("steepest", 8, {"max_restarts": 0, "sideways": 100}, 200_000, 1_000_000, 0.9434, 21.47, 0.02),
    ("min-conflicts", 100, {}, 50_000, 50_000, 1.0, 54.33, 0.16),
    ("min-conflicts", 1000, {}, 5_000, 5_000, 1.0, 53.6, 0.4),
    ("swap-search", 8, {}, 20_000, None, 1.0, 126, 2),
    ("swap-search", 1000, {}, 5_000, None, 1.0, 1312, 11),
    ("first-choice", 32, {}, 5_000, 5_000, 1.0, 10750, 113),
    ("first-choice", 32, {"neighbourhood": "swap"}, 5_000, 5_000, 1.0, 1377, 13),
    ("annealing", 32, {}, 5_000, None, 1.0, 10701, 150),
    ("annealing", 32, {"neighbourhood": "swap"}, 5_000, None, 1.0, 1519, 17),
]


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: f"{row[0]}-{row[1]}-{row[2]}")
def test_reference_values(row):
    name, n, settings, runs, their_runs, solved, iterations, error = row
    batch = run(name, n, runs, **settings)
    assert_mean(batch.iterations, iterations, error)
    assert_mean(batch.status == SOLVED, solved, math.sqrt(solved * (1 - solved) / their_runs) if solved < 1 else 0)


def test_row_climb_restarts_as_often_as_the_reference():
    assert_mean(run("row-climb", 8, 200_000).restarts, 3.525, 0.004)


def test_a_first_population_holds_a_solution_as_often_as_counting_says():
    assert_mean(run("steady-ga", 8, 100_000, max_iterations=0).status == SOLVED, 1 - (1 - 92 / 40320) ** 100)


@pytest.mark.parametrize(("n", "solutions"), [(4, 2), (5, 10), (6, 4), (7, 40), (8, 92)])
def test_random_search_finds_every_solution_at_the_exact_rate(n, solutions):
    batch = run("random-search", n, 20_000)
    assert_mean(batch.evaluations, math.factorial(n) / solutions)
    assert len(np.unique(batch.solutions, axis=0)) == solutions


@pytest.mark.parametrize(("n", "published"), [(100, 91), (1000, 979), (10_000, 9969)])
def test_swap_search_places_as_many_queens_as_sosic_and_gu(n, published):
    placed = run("swap-search", n, 300).metrics["placed"]
    assert_mean(placed, published, placed.std() / math.sqrt(10))
