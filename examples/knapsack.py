"""A problem of one's own, with real and negative costs and no target.

queensweep run --problem examples/knapsack.py:knapsack --solver ga,annealing --n 50 --set instance=0..4 \
    --max-evaluations 20000
"""

from typing import Annotated

import numba
import numpy as np

from queensweep.solvers import Bits, Problem

PENALTY = 100
"""For each unit of weight too many. No item is worth over 10 for each unit, so overloading soon stops paying."""


def knapsack(n, tightness: Annotated[float, (0, 1), "the share of all weight that fits"] = 0.5, instance: int = 0):
    """Pack the most valuable of n items. Costs are minimised, so a packing costs minus its value."""
    weights, values = np.random.default_rng((instance, n)).uniform(1, 10, (2, n))
    room = tightness * weights.sum()

    @numba.njit  # without this line the cost is plain Python, which is slower but may do anything
    def cost(packed):
        weight = value = 0.0
        for item in range(n):
            weight += packed[item] * weights[item]
            value += packed[item] * values[item]
        return PENALTY * max(0.0, weight - room) - value

    return Problem(Bits(n), cost, target=None)
