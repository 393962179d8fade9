"""`ga` has the distribution of a twin in plain Python, for the operators that no reference value covers."""

import math
import random
import statistics

import numpy as np
import pytest
from solver_tools import assert_mean, attacking_pairs, batch_for, instance_of

from queensweep import solvers

GENERATIONS, RUNS = 4, 600


def select(rng, costs, params):
    size = len(costs)
    ranked = sorted(range(size), key=costs.__getitem__)
    if params["selection"] == "tournament":
        return min(rng.choices(range(size), k=params["tournament"]), key=costs.__getitem__)
    if params["selection"] == "rank":
        return rng.choices(ranked, range(size, 0, -1))[0]
    if params["selection"] == "truncation":
        return rng.choice(ranked[: math.ceil(size / 2)])
    mean = statistics.fmean(costs)
    sd = math.dist(costs, [mean] * size) / math.sqrt(size)
    return rng.choices(range(size), [max(0, min(1.5, 1 + (mean - cost) / (2 * sd))) if sd else 1 for cost in costs])[0]


def exchanged_positions(rng, n, crossover):
    if crossover == "one-point":
        return range(rng.randrange(1, n), n)
    if crossover == "two-point":
        low, high = sorted(rng.sample(range(n), 2))
        return range(low, high + 1)
    return [position for position in range(n) if crossover == "uniform" and rng.random() < 0.5]


def mutate(rng, genes, params):
    n = len(genes)
    if params["mutation"] == "genes":
        return [1 - gene if rng.random() < params["mutations"] / n else gene for gene in genes]
    chance = rng.random()
    while chance > math.exp(-params["mutations"]):  # Knuth's Poisson draw
        low, high = sorted(rng.sample(range(n), 2))
        genes[low : high + 1] = reversed(genes[low : high + 1])
        chance *= rng.random()
    return genes


def twin_costs(rng, start, cost, params):
    """The costs of the last generation."""
    members = [start(rng) for _ in range(params["population"])]
    for _ in range(GENERATIONS):
        costs = list(map(cost, members))
        children = sorted(members, key=cost)[: params["elites"]]
        while len(children) < len(members):
            one, other = (list(members[select(rng, costs, params)]) for _ in range(2))
            if rng.random() < params["crossover_rate"]:
                for position in exchanged_positions(rng, len(one), params["crossover"]):
                    one[position], other[position] = other[position], one[position]
            children += [mutate(rng, one, params), mutate(rng, other, params)]
        members = children[: len(members)]
    return list(map(cost, members))


@pytest.mark.parametrize(
    "settings",
    [
        {"selection": "rank", "crossover": "two-point", "elites": 0},
        {"selection": "truncation", "crossover": "uniform", "elites": 3, "crossover_rate": 1.0},
        {"selection": "roulette", "elites": 0, "mutations": 0.0},
        {"tournament": 4, "elites": 2, "mutations": 4.0},
        {"mutation": "inversion", "crossover": "none", "mutations": 0.4, "tournament": 3},
    ],
    ids=str,
)
def test_the_last_generation_costs_what_the_twins_does(settings):
    if "mutation" in settings:
        instance, start, cost = instance_of("queens", 12), lambda rng: rng.sample(range(12), 12), attacking_pairs
    else:
        instance, start, cost = instance_of("onemax", 30), lambda rng: rng.choices((0, 1), k=30), lambda x: x.count(0)
    solver, rng = solvers.get("ga"), random.Random(0)
    batch = batch_for(solver, instance.n, 1, instance=instance, population=7, max_iterations=GENERATIONS, **settings)
    ours = np.array([instance.costs(solver.run(batch._replace(seeds=np.array([k]))).boards) for k in range(RUNS)])
    theirs = np.array([twin_costs(rng, start, cost, batch.params) for _ in range(RUNS)])
    for statistic in (np.min, np.mean, np.std):
        expected = statistic(theirs, axis=1)
        assert_mean(statistic(ours, axis=1), expected.mean(), expected.std() / math.sqrt(RUNS))
