"""Scans a candidate's whole neighbourhood for its cheapest neighbour.

The moves lie in lines. On a permutation, a line pairs one position with each later one. On a string, the first line
gives each position the first of its other values, the second line the second, and so on. A line is costed a stretch at
a time, by a loop that does nothing else, so that the compiler can turn it into vector instructions.
"""

from typing import Any, NamedTuple

from ..native import Cells, Kernel, kernel
from ..native.primitives import STACK_CELLS, stack_cells
from ..runtime.run import WORK_PER_POLL, Run, interrupted
from .draws import below
from .walk import LocalMoves, Walk

NO_MOVE = -1


class Scanner(NamedTuple):
    best_move: Kernel
    """A kernel with the arguments and the result of `best_move`."""
    scratch: Any


class Lines(NamedTuple):
    move_at: Kernel
    """`move_at(walk, line, index)`: a position and its partner."""
    cost_after: Kernel
    at_once: int
    """How many moves are costed between two chances to be interrupted. The result does not depend on it."""


def new_scanner(walk: Walk, moves: LocalMoves | None) -> Scanner:
    cost_after = moves.cost_after_ordered if moves and moves.cost_after_ordered else walk.cost_after
    at_once = max(1, WORK_PER_POLL // walk.work)
    return Scanner(best_move, Lines(_pair_at if walk.permuted else _value_at, cost_after, at_once))


@kernel
def _pair_at(walk: Walk, line: int, index: int) -> tuple[int, int]:
    return line, index


@kernel
def _value_at(walk: Walk, line: int, index: int) -> tuple[int, int]:
    return index, line + (line >= walk.genes[index])


@kernel
def best_move(run: Run, walk: Walk, lines: Lines, cost: Any, level: bool) -> tuple[int, int, Any]:
    """The position, partner and resulting cost of one of the best moves, each as likely as the next.

    The position is NO_MOVE if the scan was interrupted, or if no move lowers the cost or, where `level`, keeps it.
    """
    costs = stack_cells(cost)
    least, ties, chosen = cost, 0, (NO_MOVE, 0)
    for line in range(walk.values - 1):
        first = line + 1 if walk.permuted else 0
        while first < run.n:
            count, costed, lowest = min(STACK_CELLS, run.n - first), 0, cost
            while costed < count:
                until = min(costed + lines.at_once, count)
                if interrupted(run, (until - costed) * walk.work):
                    return NO_MOVE, 0, cost
                for offset in range(costed, until):
                    position, partner = lines.move_at(walk, line, first + offset)
                    costs[offset] = lines.cost_after(run, walk, cost, position, partner)
                    lowest = min(lowest, costs[offset])
                run.evaluations += until - costed
                costed = until
            if lowest <= least and (level or lowest < cost):
                found = _count_equal(costs, count, lowest)
                least, ties = lowest, found if lowest < least else ties + found
                # One of this stretch's ties replaces the earlier choice as often as their share of all the ties.
                drawn = below(run, ties)
                if drawn < found:
                    chosen = lines.move_at(walk, line, first + _find_equal(costs, lowest, drawn))
            first += count
    return chosen[0], chosen[1], least


@kernel
def _count_equal(costs: Cells, count: int, cost: Any) -> int:
    found = 0
    for offset in range(count):
        found += costs[offset] == cost
    return found


@kernel
def _find_equal(costs: Cells, cost: Any, skipped: int) -> int:
    """Where `cost` next occurs, once it has occurred `skipped` times."""
    offset = -1
    while skipped >= 0:
        offset += 1
        skipped -= costs[offset] == cost
    return offset
