"""What `ga` adds to a user's cost function, plain or compiled: python own_problems.py

The sides take turns, and each keeps its best. Times are processor time for one evaluation.
"""

import random
import time

import numba
import numpy as np
from measuring import heading, main, row, scratch

from queensweep import sweeps
from queensweep.solvers import Bits, Problem

N, EVALUATIONS, TURNS = 50, 100_000, 5
WEIGHTS, VALUES = np.random.default_rng(0).uniform(1, 10, (2, N))


def packing_cost(x):
    return 100 * max(0.0, WEIGHTS @ x - 130.0) - VALUES @ x


@numba.njit
def compiled_cost(x):
    weight = value = 0.0
    for k in range(len(x)):
        weight += WEIGHTS[k] * x[k]
        value += VALUES[k] * x[k]
    return 100 * max(0.0, weight - 130.0) - value


def plain(n):
    return Problem(Bits(n), packing_cost, target=None)


def compiled(n):
    return Problem(Bits(n), compiled_cost, target=None)


def in_ga(problem):
    with scratch() as out:
        solver = {"name": "ga", "crossover_rate": 1.0}  # a child that is only a copy would not be costed again
        sweep = {"solver": solver, "problem": problem, "n": N, "seeds": 2, "max_evaluations": EVALUATIONS}
        runs = sweeps.run(sweep, out=out, engine="local", workers=1, progress=False)
    return runs["cpu_seconds"].sum() / runs["evaluations"].sum()


def call_each(cost, candidates):
    total = 0.0
    for candidate in candidates:
        total += cost(candidate)
    return total


call_each_compiled = numba.njit(call_each)


def alone(loop, cost):
    candidates = np.random.default_rng(1).integers(2, size=(100, N))
    candidates = list(candidates) * 100 if loop is call_each else np.tile(candidates, (100, 1))
    loop(cost, candidates)
    started = time.thread_time()
    loop(cost, candidates)
    return (time.thread_time() - started) / len(candidates)


def one_point(first, second):
    """DEAP's own exchanges two slices, which goes wrong on arrays."""
    cut = random.randrange(1, N)
    first[cut:], second[cut:] = second[cut:].copy(), first[cut:].copy()
    return first, second


def in_deap():
    """The same algorithm, but for `ga`'s one elite."""
    from deap import algorithms, base, creator, tools

    if not hasattr(creator, "Packing"):
        creator.create("Cost", base.Fitness, weights=(-1.0,))
        creator.create("Packing", np.ndarray, fitness=creator.Cost)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda x: (packing_cost(x),))
    toolbox.register("select", tools.selTournament, tournsize=2)
    toolbox.register("mate", one_point)
    toolbox.register("mutate", tools.mutFlipBit, indpb=1 / N)
    members = [creator.Packing(random.choices((0, 1), k=N)) for _ in range(100)]
    started = time.thread_time()
    _, log = algorithms.eaSimple(members, toolbox, cxpb=1.0, mutpb=1.0, ngen=50, verbose=False)
    return (time.thread_time() - started) / sum(log.select("nevals"))


def costs():
    sides = {
        "the plain cost alone": lambda: alone(call_each, packing_cost),
        "`ga` on it": lambda: in_ga(f"{__file__}:plain"),
        "DEAP on it": in_deap,
        "the compiled cost alone": lambda: alone(call_each_compiled, compiled_cost),
        "`ga` on that": lambda: in_ga(f"{__file__}:compiled"),
        "`ga` on `trap`, which is about its own work": lambda: in_ga({"name": "trap", "block": 5}),
    }
    best = np.min([[side() for side in sides.values()] for _ in range(TURNS)], axis=0)
    heading(f"A knapsack of {N} items", "", "ns an evaluation")
    for name, seconds in zip(sides, best, strict=True):
        row(name, f"{seconds * 1e9:,.0f}")


if __name__ == "__main__":
    main({"costs": costs})
