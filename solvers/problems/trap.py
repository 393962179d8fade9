"""Deceptive traps: a block is best when all ones, yet each one makes any other block worse."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..contract import ProblemParams
from .blocks import BlockProblem, block_parameter
from .built_in import TARGET, Candidates, Checker


class Trap(BlockProblem):
    name = "trap"
    source = "Complete blocks of ones, where every step towards one looks worse (Deb and Goldberg, 1993)"
    cost_name = "trap cost"
    parameters = (block_parameter(5), TARGET)

    def checker(self, n: int, params: ProblemParams) -> Checker:
        block = params["block"]

        def cost(bits: Candidates) -> Any:
            ones = bits.reshape(*bits.shape[:-1], -1, block).sum(axis=-1)
            return ((ones + 1) * (ones < block)).sum(axis=-1)

        return cost

    def block_costs(self, block: int) -> NDArray[np.int32]:
        return np.array([*range(1, block + 1), 0], np.int32)


problem = Trap()
