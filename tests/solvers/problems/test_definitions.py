"""The checkers on worked examples, the spaces, and random instances."""

import hashlib
import math
import pickle
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare
from solver_tools import instance_of, run_on

from queensweep import solvers
from queensweep.solvers import Bits, Integers, Permutation, Problem
from queensweep.solvers.problems.instances.instance_file import InstanceFile
from queensweep.solvers.problems.instances.planted_graphs import planted_edges


def cities_file(kind, points):
    head = [f"DIMENSION: {len(points)}", f"EDGE_WEIGHT_TYPE: {kind}", "NODE_COORD_SECTION"]
    lines = [f"{city} {x} {y}" for city, (x, y) in enumerate(points, start=1)]
    return InstanceFile("cities.tsp", "\n".join(["TYPE: TSP", *head, *lines]).encode())


@pytest.mark.parametrize(
    ("problem", "settings", "candidate", "cost"),
    [
        ("queens", {}, "1302", 0),
        ("queens", {}, "0023", 4),
        ("costas", {}, "0132", 0),
        ("costas", {}, "0123", 3),
        ("all-interval", {}, "04132", 0),
        ("all-interval", {}, "10234", 2),
        ("onemax", {}, "10100", 3),
        ("leading-ones", {}, "11011", 3),
        ("royal-road", {"block": 2}, "110100", 4),
        ("trap", {"block": 3}, "111000110", 4),
        ("four-peaks", {"threshold": 0.2}, "1111111000", 0),
        ("four-peaks", {"threshold": 0.2}, "1111111100", 9),
        ("four-peaks", {"threshold": 0.07}, "1" * 92 + "0" * 8, 0),
        ("tsp", {"file": cities_file("EUC_2D", [(0, 0), (3, 0), (3, 4), (0, 4)])}, "0213", 18),
        ("colouring", {"file": InstanceFile("g.col", b"p edge 3 2\ne 1 2\ne 2 3\n")}, "110", 1),
    ],
)
def test_worked_examples(problem, settings, candidate, cost):
    instance = pickle.loads(pickle.dumps(instance_of(problem, len(candidate), **settings)))
    genes = np.array(list(map(int, candidate)))
    assert instance.problem.objection(instance.n, instance.params) is None
    assert instance.built.cost(genes) == cost
    assert np.array_equal(instance.costs(np.array([genes, genes + 100, genes])), [cost, np.nan, cost], equal_nan=True)


@pytest.mark.parametrize(
    ("problem", "n", "settings", "words"),
    [
        ("onemax", 1, {}, "from 2"),
        ("costas", 2001, {}, "to 2,000"),
        ("trap", 12, {}, "block 5 divides"),
        ("four-peaks", 3, {}, "needs 4 bits"),
        ("colouring", 10**6, {"degree": 100.0}, "edges"),
        ("tsp", 2, {"file": cities_file("ATT", [(0, 0), (1, 1)]), "instance": 1}, "with a file"),
    ],
)
def test_an_instance_that_cannot_be_run_says_why(problem, n, settings, words):
    instance = instance_of(problem, n, **settings)
    assert words in instance.problem.objection(n, instance.params)


@pytest.mark.parametrize("kind", ["EUC_2D", "CEIL_2D", "ATT"])
def test_distances_that_the_kernel_computes_are_the_readers(kind):
    points = np.random.default_rng(0).integers(40, size=(1100, 2)) / 2  # many distances are whole, or end in a half
    instance = instance_of("tsp", 1100, file=cities_file(kind, points))
    batch = run_on("annealing", instance, 2, max_iterations=5000)
    assert np.array_equal(instance.costs(batch.solutions), batch.best_cost)


def test_random_instances_are_those_of_this_version():
    cities, graph = instance_of("tsp", 50, instance=3).geometry, instance_of("colouring", 50, instance=3).geometry
    digest = hashlib.sha256(str((cities.coordinates.tolist(), graph.edges.tolist())).encode()).hexdigest()[:16]
    assert (digest, solvers.get_problem("tsp").version, solvers.get_problem("colouring").version) == (
        "11adcd9b1ead4459",
        "1",
        "1",
    )


@pytest.mark.parametrize(("n", "colours", "degree", "edges"), [(31, 3, 4.1, 63), (7, 2, 100, 12), (5, 9, 3, 7)])
def test_a_random_graph_has_its_edges_and_a_colouring(n, colours, degree, edges):
    instance = instance_of("colouring", n, colours=colours, degree=degree)
    found = instance.geometry.edges
    assert len(np.unique(found, axis=0)) == len(found) == edges
    assert np.all(found[:, 0] < found[:, 1])
    assert len(run_on("annealing", instance, 1).solutions) == 1


@pytest.mark.parametrize("degree", [1, 3])
def test_every_pair_of_vertices_is_as_likely_an_edge_as_the_next(degree):
    counts = Counter(tuple(edge) for instance in range(500) for edge in planted_edges(6, 3, degree, instance).tolist())
    assert len(counts) == 15
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("space", [Bits(4), Integers(4, 3), Permutation(4)], ids=str)
def test_a_space_holds_its_own_candidates_and_no_others(space):
    inside = space.random(np.random.default_rng(0))
    assert space.holds([inside, inside - 9, inside + space.k]).tolist() == [True, False, False]
    assert not space.holds([inside[1:]]).any()
    assert space.holds([[0, 0, 1, 1]])[0] == (space != Permutation(4))


@pytest.mark.parametrize(
    "make",
    [lambda: Bits(0), lambda: Integers(3, 2.5), lambda: Problem(5, sum), lambda: Problem(Bits(3), sum, math.nan)],
)
def test_a_malformed_problem_is_refused(make):
    with pytest.raises((TypeError, ValueError), match="not"):
        make()
