"""Measures the scale of a problem's costs, for the defaults that depend on it."""

import math
import statistics
from contextlib import suppress
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..contract import PERMUTATIONS, CostSteps, Problem, Space
from .instances.fixed_draws import FixedDraws

MOVES = 64
"""The length of the random walk along which costs are sampled."""


def measure_steps(problem: Problem, neighbourhood: str | None = None) -> CostSteps:
    """The median and the least change in cost along a random walk, the same walk every time; 1 if none changes it."""
    space, draws = problem.space, FixedDraws("steps")
    candidate = draws.permutation(space.n) if space.kind == PERMUTATIONS else draws.below(space.k, space.n)
    costs = []
    for _ in range(MOVES + 1):
        costs.append(math.nan)
        with suppress(Exception):  # a cost that fails is for the runs to report, each with its own cause
            costs[-1] = float(problem.cost(candidate.copy()))
        _move(candidate, space, neighbourhood or space.neighbourhoods[0], draws)
    changes = [abs(after - before) for before, after in pairwise(costs)]
    # A change that is tiny beside the costs themselves is only their rounding error.
    noise = 1e-12 * max((abs(cost) for cost in costs if math.isfinite(cost)), default=0)
    steps = [change for change in changes if noise < change < math.inf] or [1.0]
    return CostSteps(statistics.median_low(steps), min(steps))


def _move(candidate: NDArray[np.int64], space: Space, neighbourhood: str, draws: FixedDraws) -> None:
    position, shift = draws.below(space.n, 1)[0], 1 + draws.below(max(1, space.k - 1), 1)[0]
    if neighbourhood == "move":
        candidate[position] = (candidate[position] + shift) % space.k
        return
    low, high = sorted((position, (position + shift) % space.n))
    if neighbourhood == "swap":
        candidate[[low, high]] = candidate[[high, low]]
    else:
        candidate[low : high + 1] = candidate[low : high + 1][::-1].copy()
