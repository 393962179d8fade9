"""How N-Queens differs from the other problems for a general solver: it has both spaces, and more is known of it."""

import numpy as np

from ...contract import Instance
from ...operators.best_move import Scanner
from ...operators.population import Population
from ...operators.walk import Walk
from ..landscape import BuiltInLandscape
from . import board
from .definition import cost_unmoving, problem
from .steepest_scan import new_row_scanner


class BoardLandscape(BuiltInLandscape):
    def __init__(self, n: int) -> None:
        super().__init__(Instance(problem, n, {}), problem)
        self.neighbourhoods = ("move", "swap", "reverse")
        self.usual_costs = 2 * n + 32  # a random permutation costs about 2n / 3
        self.most_improvements = board.highest_cost(n)
        self.shortest_climb = n / 4

    def cost_steps(self) -> None:
        return None

    def new_population(self, size: int, spare_slots: int = 0) -> Population:
        return super().new_population(size, spare_slots)._replace(cost=cost_unmoving)

    def new_walk(self, moving: bool = True) -> Walk:
        walk = super().new_walk(moving)
        return walk if moving else walk._replace(cost=cost_unmoving)

    def new_scanner(self, walk: Walk) -> Scanner:
        return new_row_scanner(self.n)

    def _walk_genes(self, data: board.Board) -> np.ndarray:
        return data.queens

    def _gene_type(self) -> type:
        return board.narrowest(self.n)
