"""The general solvers on the problems beside queens, against figures from problems.c and from theory."""

import math
from itertools import combinations

import numpy as np
import pytest
from solver_tools import assert_mean, batch_for, instance_of, run_on

from queensweep import solvers
from queensweep.solvers.contract import CAPPED, SOLVED, STUCK
from queensweep.solvers.problems import colouring
from queensweep.solvers.problems.instances.instance_file import InstanceFile

ANNEALING = {"temperature": 1.0, "cooling": 0.995, "min_temperature": 0.3}
MITCHELL = {"population": 128, "selection": "roulette", "elites": 0, "mutations": 0.32}

# Problem, solver, n, settings, our runs; then the reference's mean iterations and its standard error, 0 if exact.
REFERENCE = [
    ("onemax", "one-plus-one", 100, {}, 10_000, 1069.54, 0),
    ("onemax", "first-choice", 100, {}, 20_000, 449.42, 0),
    ("onemax", "ga", 100, {}, 1000, 71.72, 0.21),
    ("leading-ones", "one-plus-one", 100, {}, 1000, 8573.40, 0),
    ("leading-ones", "one-plus-one", 100, {"mutations": 1.5936}, 1000, 7720.82, 0),
    ("leading-ones", "first-choice", 100, {}, 4000, 5000, 0),
    ("royal-road", "first-choice", 64, {}, 4000, 6587, 22),
    ("royal-road", "ga", 64, MITCHELL, 200, 486, 8),
    ("trap", "ga", 30, {"population": 400, "max_iterations": 500}, 300, 137.6, 2.5),
    ("four-peaks", "ga", 40, {}, 1000, 108.1, 1.1),
    ("four-peaks", "first-choice", 40, {"patience": 2000}, 5000, 1128, 17),
    ("costas", "annealing", 10, ANNEALING, 1000, 5413, 259),
    ("costas", "steepest", 11, {}, 2000, 32.5, 0.7),
    ("costas", "ga", 9, {}, 3000, 4.62, 0.11),
    ("all-interval", "first-choice", 12, {}, 1000, 15649, 233),
    ("all-interval", "one-plus-one", 10, {}, 3000, 2509, 35),
    ("colouring", "annealing", 25, ANNEALING, 5000, 1299, 10),
    ("colouring", "steepest", 25, {}, 5000, 92.6, 0.6),
]


def queens_graph():
    """The squares of a 5 by 5 board, joined where a queen could go from one to the other."""
    steps = {(a, b): (b // 5 - a // 5, abs(b % 5 - a % 5)) for a, b in combinations(range(25), 2)}
    edges = [f"e {a + 1} {b + 1}" for (a, b), (down, across) in steps.items() if 0 in (down, across, down - across)]
    return InstanceFile("queens.col", "\n".join([f"p edge 25 {len(edges)}", *edges]).encode())


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: f"{row[0]}-{row[1]}")
def test_reference_values(row):
    problem, name, n, settings, runs, iterations, error = row
    instance = instance_of(problem, n, **({"file": queens_graph(), "colours": 5} if problem == "colouring" else {}))
    batch = run_on(name, instance, runs, **settings)
    assert_mean(batch.iterations, iterations, error)
    assert len(batch.solutions) == np.sum(batch.status == SOLVED) >= 0.99 * runs
    assert not instance.costs(batch.solutions).any()


@pytest.mark.parametrize(
    ("problem", "n", "name", "settings"),
    [
        ("costas", 32, "annealing", {}),
        ("costas", 33, "annealing", {}),
        ("all-interval", 64, "first-choice", {}),
        ("all-interval", 65, "first-choice", {}),
        ("tsp", 2, "annealing", {}),
        ("tsp", 3, "annealing", {}),
        ("tsp", 20, "annealing", {}),
        ("tsp", 1001, "annealing", {}),
        ("tsp", 3, "one-plus-one", {}),
        ("tsp", 20, "one-plus-one", {"mutations": 3.0}),
        ("onemax", 129, "one-plus-one", {"mutations": 1000.0}),
        ("onemax", 64, "ga", {"crossover": "uniform", "population": 7}),
        ("leading-ones", 130, "one-plus-one", {}),
        ("royal-road", 128, "first-choice", {}),
        ("trap", 130, "first-choice", {"patience": 30}),
        ("four-peaks", 150, "first-choice", {"patience": 5000}),
        ("colouring", 300, "annealing", {}),
        ("colouring", 30, "steepest", {"sideways": 3}),
        ("colouring", 40, "one-plus-one", {"mutations": 3.0}),
        ("costas", 33, "one-plus-one", {}),
        ("all-interval", 64, "one-plus-one", {"mutations": 3.0}),
    ],
)
def test_with_no_target_each_run_keeps_the_candidate_that_had_its_best_cost(problem, n, name, settings):
    instance = instance_of(problem, n, target=None)
    batch = run_on(name, instance, 4, max_evaluations=30_000, **settings)
    assert batch.status.tolist() == [CAPPED] * 4
    assert np.array_equal(instance.costs(batch.solutions), batch.best_cost)


def test_a_graph_with_too_many_colours_to_tally_is_costed_alike(monkeypatch):
    instance = instance_of("colouring", 60, colours=4, degree=12.0, target=None)
    tallied = run_on("annealing", instance, 3, max_iterations=3000)
    monkeypatch.setattr(colouring, "MOST_TALLIES", 0)
    assert np.array_equal(run_on("annealing", instance, 3, max_iterations=3000).boards, tallied.boards)


@pytest.mark.parametrize("n", [2, 3, 4, 30])
def test_steepest_takes_the_best_reversal_of_a_tour(n):
    instance = instance_of("tsp", n)
    start, moved = (run_on("steepest", instance, 1, max_iterations=moves, max_restarts=0) for moves in (0, 1))
    tours = np.tile(start.boards[0].astype(int), (math.comb(n, 2), 1))
    for tour, (low, high) in zip(tours, combinations(range(n), 2), strict=True):
        tour[low : high + 1] = tour[low : high + 1][::-1].copy()
    assert moved.best_cost[0] == min(start.best_cost[0], instance.costs(tours).min())


def test_a_run_ends_at_the_first_cost_within_its_target():
    batch = run_on("first-choice", instance_of("onemax", 100, target=10.5), 20)
    assert (set(batch.status), set(batch.best_cost)) == ({SOLVED}, {10})


def test_a_million_bits_take_time_in_proportion_even_with_no_target():
    instance = instance_of("onemax", 10**6, target=None)
    batch = run_on("one-plus-one", instance, 1, max_iterations=10**6)
    assert instance.costs(batch.solutions) == batch.best_cost < 400_000


def test_steepest_ends_where_every_start_is_a_dead_end():
    solver, instance = solvers.get("steepest"), instance_of("colouring", 10, degree=0.0, target=-1.0)
    batch = batch_for(solver, 10, 1, instance=instance, max_iterations=7)
    result = solver.run(batch)
    assert (result.status[0], result.iterations[0], result.restarts[0]) == (CAPPED, 0, 7)
    assert (
        result.evaluations[0]
        == 8 * (1 + 20)
        <= solver.traits(10, batch.params, batch.budget, instance).most_evaluations
    )
    assert run_on(solver, instance, 1, max_iterations=7, max_restarts=3).status[0] == STUCK


def test_steepest_draws_evenly_among_the_ties_of_many_stretches():
    instance = instance_of("colouring", 5000, degree=0.0, target=-1.0)
    before, after = (
        [run_on("steepest", instance, [seed], sideways=1, max_iterations=moves).boards[0] for seed in range(200)]
        for moves in (0, 1)
    )
    assert_mean(np.nonzero(np.subtract(before, after))[1], 4999 / 2)


def defaults(name, instance):
    return {parameter.name: parameter.default for parameter in solvers.get(name).parameters_for(instance)}


def test_defaults_follow_the_problem_and_queens_keep_theirs():
    queens, bits, tour = instance_of("queens", 50), instance_of("onemax", 100), instance_of("tsp", 50)
    assert all(solvers.get(name).parameters_for(queens) == solvers.get(name).parameters for name in solvers.NAMES)
    assert [defaults("ga", instance)["crossover"] for instance in (bits, tour)] == ["one-point", "order"]
    assert [defaults("steepest", i).get("neighbourhood") for i in (queens, bits, tour)] == [None, "move", "reverse"]
    floor = round(1 / math.log(202), 2)
    expected = {"neighbourhood": "move", "temperature": 0.5, "cooling": 0.9998, "min_temperature": floor}
    assert defaults("annealing", bits) == expected
    assert 50 < defaults("annealing", tour)["temperature"] < 500


@pytest.mark.parametrize(
    ("name", "problem", "settings", "words"),
    [
        ("row-climb", "tsp", {}, "queens alone"),
        ("steady-ga", "onemax", {}, "takes permutations, and onemax has bits"),
        ("annealing", "onemax", {"neighbourhood": "swap"}, "neighbourhood is move, not swap"),
        ("ga", "tsp", {"crossover": "uniform"}, "not uniform"),
        ("ga", "tsp", {"elites": 100}, "fewer elites"),
    ],
)
def test_what_cannot_work_is_objected_to_and_never_run(name, problem, settings, words):
    solver, instance = solvers.get(name), instance_of(problem, 10)
    batch = batch_for(solver, 10, 1, instance=instance, **settings)
    assert words in solver.objection(instance, batch.params)
    with pytest.raises(ValueError, match=words):
        solver.run(batch)


def test_traits_say_what_is_searched_and_counted():
    def traits(name, instance, **settings):
        batch = batch_for(solvers.get(name), instance.n, 0, instance=instance, **settings)
        found = solvers.get(name).traits(instance.n, batch.params, batch.budget, instance)
        return found.space, found.counts, found.target, found.instance_name

    queens, graph = instance_of("queens", 8), instance_of("colouring", 25, file=queens_graph(), target=None)
    assert traits("annealing", queens) == ("integers", "changes", 0, "")
    assert traits("annealing", queens, neighbourhood="reverse") == ("permutations", "candidates", 0, "")
    assert traits("ga", queens) == ("permutations", "candidates", 0, "")
    assert traits("steepest", graph) == ("integers", "changes", None, "queens.col")
