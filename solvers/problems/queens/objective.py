"""N-Queens for the solvers that keep a population of permutations."""

from ...operators.population import Objective, Population, new_population
from .board import narrowest, new_board, permutation_cost


def queens_population(n: int, size: int, spare_slots: int = 0) -> Population:
    usual_costs = 2 * n + 32  # a random permutation costs about 2n / 3
    return new_population(n, narrowest(n), Objective(permutation_cost, new_board(n), usual_costs), size, spare_slots)
