"""A DEAP algorithm as a solver: queensweep run --solver examples/deap_ga.py:deap_ga --n 8,12 --seeds 50

DEAP draws from `random`, which is seeded for each run, so the runs are reproducible as they stand.
"""

import random
from typing import Annotated

from deap import algorithms, base, creator, tools

creator.create("Cost", base.Fitness, weights=(-1.0,))
creator.create("Board", list, fitness=creator.Cost)


def deap_ga(
    search,
    population: Annotated[int, (2, None)] = 100,
    tournament: Annotated[int, (1, None)] = 3,
    crossover_rate: Annotated[float, (0, 1)] = 0.5,
    mutation_rate: Annotated[float, (0, 1)] = 0.8,
):
    """DEAP's simple generational GA, with partially matched crossover and shuffled genes."""
    n = search.n
    toolbox = base.Toolbox()
    toolbox.register("mate", tools.cxPartialyMatched)
    toolbox.register("mutate", tools.mutShuffleIndexes, indpb=1 / n)

    members = [creator.Board(random.sample(range(n), n)) for _ in range(population)]
    while True:
        for member in members:
            if not member.fitness.valid:
                member.fitness.values = (search.cost(member),)
        if not search.step():
            return
        parents = tools.selTournament(members, population, tournament)
        members = algorithms.varAnd(parents, toolbox, crossover_rate, mutation_rate)
