"""What the problems share whose cost is a sum over consecutive blocks of bits, each judged by its count of ones."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..contract import Bits, ProblemParams, Space
from ..native import Cells, kernel
from ..operators.walk import LocalMoves, Walk, set_gene
from ..parameters import Parameter
from ..runtime.run import Run
from .bit_counts import count_ones
from .built_in import BuiltInProblem, CostKernel


def block_parameter(default: int) -> Parameter:
    return Parameter("block", int, default, "the bits in each block; it must divide n", low=1)


class Blocks(NamedTuple):
    length: int
    how_many: int
    costs: Cells
    """The cost of a block, by its count of ones."""
    owners: Cells
    """The block of each position, which saves a division."""
    ones: Cells
    """The count of ones in each block of the candidate that was last costed."""


@kernel
def total(run: Run, blocks: Blocks, genes: Cells) -> int:
    cost = 0
    for block in range(blocks.how_many):
        blocks.ones[block] = ones = count_ones(genes[block * blocks.length :], blocks.length)
        cost += blocks.costs[ones]
    return cost


@kernel
def after_flip(run: Run, walk: Walk, cost: int, position: int, bit: int) -> int:
    blocks = walk.data
    ones = blocks.ones[blocks.owners[position]]
    return cost - blocks.costs[ones] + blocks.costs[ones + 2 * bit - 1]


@kernel
def flip(run: Run, walk: Walk, position: int, bit: int) -> None:
    walk.data.ones[walk.data.owners[position]] += 2 * bit - 1
    set_gene(run, walk, position, bit)


class BlockProblem(BuiltInProblem):
    picture = "bits"
    local_moves = (LocalMoves("move", after_flip, flip),)

    @abstractmethod
    def block_costs(self, block: int) -> NDArray[np.int32]:
        """For the kernel: the cost of a block with 0, 1, ..., `block` ones."""

    def space(self, n: int, params: ProblemParams) -> Space:
        return Bits(n)

    def objection(self, n: int, params: ProblemParams) -> str | None:
        if n % params["block"]:
            return f"{self.name} needs an n that block {params['block']} divides, not {n:,}"
        return super().objection(n, params)

    def cost_kernel(self, n: int, params: ProblemParams) -> CostKernel:
        length = params["block"]
        owners, ones = np.arange(n, dtype=np.int32) // length, np.zeros(n // length, np.int32)
        return total, Blocks(length, n // length, self.block_costs(length), owners, ones)
