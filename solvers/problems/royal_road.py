"""The Royal Road function R1: a block of bits counts only once it is all ones."""

import numpy as np
from numpy.typing import NDArray

from ..contract import ProblemParams
from .blocks import BlockProblem, block_parameter
from .built_in import TARGET, Checker


class RoyalRoad(BlockProblem):
    name = "royal-road"
    source = "Complete blocks of ones, with no hint on the way (Mitchell, Holland and Forrest, 1994)"
    cost_name = "bits in unfinished blocks"
    parameters = (block_parameter(8), TARGET)

    def checker(self, n: int, params: ProblemParams) -> Checker:
        block = params["block"]
        return lambda bits: n - block * bits.reshape(*bits.shape[:-1], -1, block).all(axis=-1).sum(axis=-1)

    def block_costs(self, block: int) -> NDArray[np.int32]:
        return np.array([block] * block + [0], np.int32)


problem = RoyalRoad()
