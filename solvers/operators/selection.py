"""Ways to select a parent from a generation. Each first surveys the generation's costs, and then draws many times."""

import math
from typing import NamedTuple

import numpy as np

from ..native import Cells, kernel
from ..native.primitives import select
from ..runtime.run import Run
from .draws import below, other_than, uniform
from .order import Ranks, cost_range, new_ranks, reset_ranks, sort_ranks

SELECTIONS = ("tournament", "roulette", "rank", "truncation")
TOURNAMENT, ROULETTE, RANK, TRUNCATION = range(4)
GREATEST_WEIGHT = 1.5
"""Sigma scaling's cap, which keeps one good member from taking over."""


class Selector(NamedTuple):
    kind: int
    tournament: int
    elites: int
    """How many ranks, from the first, must be known whatever the kind."""
    ranks: Ranks
    weights: Cells


def new_selector(size: int, kind: int, tournament: int, elites: int) -> Selector:
    return Selector(kind, tournament, elites, new_ranks(size), np.zeros(size))


@kernel
def cheapest(costs: Cells, size: int) -> int:
    """The first member that has the least cost."""
    lowest, member = cost_range(costs, size)[0], 0
    while costs[member] != lowest:
        member += 1
    return member


@kernel
def survey(selector: Selector, costs: Cells) -> None:
    ranks = selector.ranks
    if selector.kind in (RANK, TRUNCATION) or selector.elites > 1:
        reset_ranks(ranks)
        sort_ranks(ranks, costs)
    else:
        ranks.members[0] = cheapest(costs, ranks.size)
    if selector.kind == ROULETTE:
        scale_by_sigma(costs, selector.weights, ranks.size)


@kernel
def scale_by_sigma(costs: Cells, weights: Cells, size: int) -> None:
    """A member's weight is 1 + (mean - cost) / (2 sd), within 0 to GREATEST_WEIGHT; 1 if all costs are equal."""
    lowest, highest = cost_range(costs, size)
    # Costs are first brought within 0 to 1, by their halves, so that no sum or square can overflow.
    spread, total, squares = highest / 2 - lowest / 2, 0.0, 0.0
    for member in range(size):
        weights[member] = share = (costs[member] / 2 - lowest / 2) / spread if spread > 0 else 0.0
        total, squares = total + share, squares + share * share
    mean = total / size
    slope = 0.5 / math.sqrt(squares / size - mean * mean) if spread > 0 else 0.0
    for member in range(size):
        weights[member] = max(0.0, min(GREATEST_WEIGHT, 1 + (mean - weights[member]) * slope))


@kernel
def select_parent(run: Run, selector: Selector, costs: Cells) -> int:
    size, ranked = selector.ranks.size, selector.ranks.members
    if selector.kind == TOURNAMENT:
        winner = below(run, size)
        for _ in range(selector.tournament - 1):
            rival = below(run, size)
            winner = select(costs[rival] < costs[winner], rival, winner)
        return winner
    if selector.kind == ROULETTE:  # by rejection, which takes under two tries on average
        while True:
            member = below(run, size)
            if GREATEST_WEIGHT * uniform(run) < selector.weights[member]:
                return member
    if selector.kind == RANK:  # of two distinct numbers in 0..size, the lesser is r with weight size - r
        first = below(run, size + 1)
        return ranked[min(first, other_than(run, size + 1, first))]
    return ranked[below(run, (size + 1) // 2)]
