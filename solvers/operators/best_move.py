"""Scans a candidate's whole neighbourhood for its cheapest neighbour."""

from typing import Any, NamedTuple

import numpy as np

from ..native import Cells, Kernel, kernel
from ..native.primitives import rarely
from ..runtime.run import Run, interrupted
from .draws import below
from .walk import Walk

NO_MOVE = -1
MOST_TIES = 4096
"""How many equally good moves are listed before one is drawn to stand for them all."""


class Scanner(NamedTuple):
    best_move: Kernel
    """A kernel with the arguments and the result of `best_move`."""
    scratch: Any


def new_scanner() -> Scanner:
    return Scanner(best_move, np.zeros(MOST_TIES, np.int64))


@kernel
def best_move(run: Run, walk: Walk, ties: Cells, cost: Any, level: bool) -> tuple[int, int, Any]:
    """The position, partner and resulting cost of one of the best moves, each as likely as the next.

    The position is NO_MOVE if the scan was interrupted, or if no move lowers the cost or, where `level`, keeps it.
    """
    least, listed, earlier, chosen = cost, 0, 0, 0
    partners = walk.values - 1
    for position in range(run.n):
        # Swaps take each later position, and moves each other value.
        for index in range(position if walk.permuted else 0, partners):
            if interrupted(run, walk.work):
                return NO_MOVE, 0, cost
            partner = index + (walk.permuted or index >= walk.genes[position])
            after = walk.cost_after(run, walk, cost, position, partner)
            run.evaluations += 1
            if rarely(after < least):
                least, listed, earlier = after, 0, 0
            ties[listed] = position << 32 | partner
            listed += after == least
            if rarely(listed == MOST_TIES):
                chosen, listed, earlier = _draw_tie(run, ties, listed, earlier, chosen), 0, earlier + listed
    if listed + earlier == 0 or (least == cost and not level):
        return NO_MOVE, 0, cost
    chosen = _draw_tie(run, ties, listed, earlier, chosen)
    return chosen >> 32, chosen & 0xFFFFFFFF, least


@kernel
def _draw_tie(run: Run, ties: Cells, listed: int, earlier: int, chosen: int) -> int:
    """One of the listed moves, or else `chosen`, which stands for the `earlier` ones."""
    drawn = below(run, listed + earlier)
    return ties[drawn] if drawn < listed else chosen
